cpdef run_in_numpy(function, tuple args, dict kwargs=*, writes=*, str name=*)
