"""The planner's bounded caches. They give up single entries, so there is no cliff."""

cimport cython
from cpython.ref cimport Py_INCREF, Py_XDECREF
from libc.string cimport memcmp

from .tuning cimport tuning

cdef enum:
    WAYS = 4
    SETS = 1024


@cython.no_gc
cdef class Entry:
    pass


cdef inline uint64_t hash_of(vector[int64_t]& key) noexcept:
    """The products do not wait for one another."""
    cdef uint64_t digest = 0, factor = <uint64_t>0x9E3779B97F4A7C15, word
    for index in range(key.size()):
        word = key[index]
        digest = (digest << 5 | digest >> 59) + (word ^ word >> 32) * factor
        factor += <uint64_t>0x3C6EF372FE94F82A
    return digest


@cython.final
cdef class Cache:
    """A key has a few places, and takes that of the entry which has gone unused the longest."""

    def __cinit__(self):
        self.ways.resize(WAYS * SETS)

    cdef Entry get(self, vector[int64_t]& key):
        cdef uint64_t digest = hash_of(key)
        cdef Way* ways = &self.ways[(digest >> 40) % SETS * WAYS]
        cdef vector[int64_t]* known
        for way in range(WAYS):
            if ways[way].hash == digest and ways[way].entry:
                known = &(<Entry>ways[way].entry).key
                if known.size() == key.size() and not memcmp(
                    known.data(), key.data(), key.size() * sizeof(int64_t)
                ):
                    self.clock += 1
                    ways[way].last_used = self.clock
                    return <Entry>ways[way].entry
        return None

    cdef int put(self, vector[int64_t]& key, Entry entry, vector[PyObject*]& evicted) except -1:
        """Freeing an entry can run any code, so the caller gets to release those evicted."""
        cdef uint64_t digest = hash_of(key)
        cdef Way* ways = &self.ways[(digest >> 40) % SETS * WAYS]
        cdef Way* oldest = ways
        entry.key = key
        entry.size += key.size() * sizeof(int64_t)
        for way in range(1, WAYS):
            if ways[way].last_used < oldest.last_used:
                oldest = &ways[way]
        self.evict(oldest, evicted)
        while self.size and self.size + entry.size > tuning.cache_bytes:
            self.hand = (self.hand + 1) % self.ways.size()
            self.evict(&self.ways[self.hand], evicted)
        Py_INCREF(entry)
        self.clock += 1
        self.size += entry.size
        oldest[0] = Way(digest, self.clock, <PyObject*>entry)
        return 0

    cdef int evict(self, Way* way, vector[PyObject*]& evicted) except -1:
        if way.entry:
            evicted.push_back(way.entry)
            self.size -= (<Entry>way.entry).size
            (<Entry>way.entry).is_evicted = True
            way[0] = Way(0, 0, NULL)
        return 0


programs, schedules, lessons = Cache(), Cache(), Cache()


cdef void release_all(vector[PyObject*]& objects) noexcept:
    cdef PyObject* last
    while not objects.empty():
        last = objects.back()
        objects.pop_back()
        Py_XDECREF(last)


def clear():
    cdef vector[PyObject*] evicted
    cdef Cache cache
    for cache in (programs, schedules, lessons):
        for way in range(cache.ways.size()):
            cache.evict(&cache.ways[way], evicted)
    release_all(evicted)


def bytes_held():
    return programs.size + schedules.size + lessons.size
