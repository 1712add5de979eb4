cdef extern from "front/callers.h" namespace "lt":
    cdef enum Caller:
        kNumpyCore, kNumpyRandom, kTorch

    Caller compiled_caller() except +
