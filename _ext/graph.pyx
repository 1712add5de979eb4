"""The graph of pending values. It is compiled because on small arrays it is the whole cost."""

cimport cython
cimport numpy as cnp
from cpython.buffer cimport (
    PyBUF_SIMPLE, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer,
)
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.ref cimport Py_INCREF, PyObject
from cython.operator cimport dereference, preincrement
from libc.stdint cimport int64_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcmp, memcpy
from libcpp.set cimport set as ordered_set
from libcpp.pair cimport pair
from libcpp.vector cimport vector

import mmap

import numpy as np

cnp.import_array()


# Before Python 3.12, making a list can start a collection, whose finalizers can change the graph
# or let another thread do so. Walks that must see one state of it turn the collector off.
cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()


include "graph/layout.pxi"
include "graph/nodes.pxi"
include "graph/ownership.pxi"
include "graph/watching.pxi"
include "graph/readers.pxi"
include "graph/holding.pxi"
include "graph/growth.pxi"
include "graph/trace.pxi"
