cdef extern from "tensor/callers.h" namespace "lt":
    cdef enum Caller:
        kNumpyCore, kNumpyRandom, kTorch

    Caller compiled_caller() except +
