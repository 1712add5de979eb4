"""The lifetimes of a plan and its parts, which `structure.pxd` defines."""

cimport cython
from cpython.ref cimport Py_INCREF, Py_XDECREF

from .cache cimport release_all

cdef size_t MOST_RECYCLED_PLACES = 4096

cdef Plan spare = None
cdef uint64_t last_serial = 0


@cython.final
@cython.no_gc
cdef class Program(Entry):
    def __dealloc__(self):
        release_all(self.references)


@cython.final
@cython.no_gc
cdef class Schedule(Entry):
    def __dealloc__(self):
        cdef MovePlan* move
        for move in self.moves:
            del move


@cython.final
@cython.no_gc
cdef class Plan:
    """Other threads may compute or redirect parts of the graph; what is held here stays valid."""

    def __dealloc__(self):
        self.clear()

    cdef int keep(self, thing) except -1:
        self.references.push_back(<PyObject*>thing)
        Py_INCREF(thing)
        return 0

    cdef void release_uses(self, Pass* done) noexcept:
        """Frees the values that only this pass needed."""
        while done.uses.end > done.uses.first:
            done.uses.end -= 1
            Py_XDECREF(self.uses[done.uses.end].read)
            Py_XDECREF(self.uses[done.uses.end].view)

    cdef void clear(self) noexcept:
        for index in range(self.passes.size() if self.holds_uses else 0):
            self.release_uses(&self.passes[index])
        self.holds_uses, self.passes_done, self.progress = False, 0, None
        self.ignores_signals = self.is_checked = False
        self.tallies = NULL
        self.bins = 0
        self.passes.clear()
        self.parts.clear()
        self.places.clear()
        self.boxes.clear()
        self.immediates.clear()
        self.uses.clear()
        self.covered.clear()
        self.witnesses.clear()
        self.roots.clear()
        self.targets.clear()
        self.selections.clear()
        release_all(self.references)


cdef Plan new_plan():
    """An empty plan. A used one has its memory already, which is most of a small one's cost."""
    global spare
    plan, spare = spare, None
    return Plan.__new__(Plan) if plan is None else plan


cdef void recycle(Plan plan) noexcept:
    global spare
    plan.clear()
    if plan.places.capacity() <= MOST_RECYCLED_PLACES:
        spare = plan


cdef uint64_t next_serial() noexcept:
    """A number under which a stage can leave marks."""
    global last_serial
    last_serial += 1
    return last_serial
