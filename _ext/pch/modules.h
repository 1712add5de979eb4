// Compiled once, for all the Cython modules. Reading it takes longer than compiling most of them.
#define PY_SSIZE_T_CLEAN
#include <Python.h>
// Python's header comes first.
#include <math.h>
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>
#include <numpy/ufuncobject.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <ios>
#include <map>
#include <mutex>
#include <numeric>
#include <stdexcept>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <vector>
