# NumPy's own inner loops, from the public tables of its C API.

cdef extern from "numpy/ufuncobject.h":
    ctypedef struct PyUFuncObject:
        int nargs, ntypes
        void** functions
        void** data
        const char* types


cdef int find_ufunc_loop(cnp.ufunc ufunc, dtypes) except -2:
    cdef PyUFuncObject* table = <PyUFuncObject*>ufunc
    cdef int index, arg
    cdef const char* types
    for index in range(table.ntypes):
        types = table.types + index * table.nargs
        for arg in range(table.nargs):
            if types[arg] != (<cnp.dtype?>dtypes[arg]).type_num:
                break
        else:
            return index if table.functions[index] else -1
    return -1


def has_loop(ufunc, dtypes):
    return len(dtypes) <= MAX_LOOP_ARGS and find_ufunc_loop(ufunc, dtypes) >= 0
