# The instruction set and the thread count in use.

cdef extern from *:
    """
    static int thread_limit = 1;
    #define LT_EXPORT extern "C" __attribute__((visibility("default")))
    LT_EXPORT int lazytensor_get_num_threads(void) { return thread_limit; }
    LT_EXPORT void lazytensor_set_num_threads(int count) { thread_limit = count < 1 ? 1 : count; }
    """
    int lazytensor_get_num_threads()
    void lazytensor_set_num_threads(int)

cdef vector[Kernels] runnable = runnable_kernel_sets()
if runnable.empty():
    raise ImportError("lazytensor needs an x86-64 CPU with SSE4.2")
cdef Kernels current = runnable.back()


def available_isas():
    return [runnable[i].name.decode() for i in range(runnable.size())]


def isa():
    return current.name.decode()


def use_isa(name):
    global current
    current = runnable[available_isas().index(name)]


def get_num_threads():
    return lazytensor_get_num_threads()


def set_num_threads(int count):
    lazytensor_set_num_threads(count)


def configuration():
    """Everything set here that a plan depends on, as one cheap key."""
    return current.vector_bytes + 64 * current.name[0] + 16384 * lazytensor_get_num_threads()
