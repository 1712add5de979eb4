"""Remembers what the early rounds of a plan found out, so that the next like it needs only one.

A round can learn that a value is better stored only after some regions have fused it, and then
all is walked again. A *lesson* lists the values that were marked by the start of the last round.
It is advice: any pending value may be stored, so a mistaken lesson could cost only time.
"""

cimport cython
from libc.stdint cimport uint64_t

from ..graph.layout cimport Ints
from ..graph.nodes cimport Read, View, count_of
from ..graph.operations cimport PATCH, Operation
from .cache cimport Entry, lessons
from .storing cimport Marks, marks_of, store

cdef enum:
    MOST_READS = 1 << 13  # A plan may touch little of a larger graph, as of a join of many pieces.


@cython.final
@cython.no_gc
cdef class Lesson(Entry):
    cdef vector[int] stored


@cython.final
cdef class Student:
    cdef bint recall(self, Plan plan) except -1:
        """Marks what was stored for a graph like this one, if there has been one."""
        cdef View root = <View>plan.roots[0]
        self.nodes.clear()
        self.stored.clear()
        # Most plans take one round. The tag spares them the outline.
        self.tag.assign(1, -mixed(mixed(plan.roots.size(), root.storage.depth), count_of(root)))
        if lessons.get(self.tag) is None or not self.draw_outline(plan):
            return False
        cdef Lesson lesson = <Lesson>lessons.get(self.outline)
        if lesson is None:
            return False
        for number in lesson.stored:
            store(self.policy, <Storage>self.nodes[number])
        return True

    cdef int take_note(self, Plan plan) except -1:
        """Before each round but the first."""
        self.stored.clear()
        if self.nodes.empty():
            self.draw_outline(plan)
        for number in range(0 if self.outline.empty() else self.nodes.size()):
            if marks_of(self.policy, <Storage>self.nodes[number]).is_stored:
                self.stored.push_back(number)
        return 0

    cdef int remember(self, Plan plan) except -1:
        if self.stored.empty():
            return 0
        cdef Lesson lesson = Lesson()
        lesson.stored, lesson.size = self.stored, self.stored.size() * sizeof(int)
        lessons.put(self.outline, lesson, plan.references)
        if lessons.get(self.tag) is None:
            lessons.put(self.tag, Entry(), plan.references)
        return 0

    cdef bint draw_outline(self, Plan plan) except -1:
        """A word for each root and each pending value. Where memory lies is no part of it."""
        cdef Storage node
        cdef View view
        cdef size_t done = 0, reads = 0
        cdef uint64_t word
        self.outline.clear()
        for index in range(plan.roots.size()):
            view = <View>plan.roots[index]
            word = with_view(self.number_of(view.storage), view)
            if plan.targets[index]:
                word = with_view(word, <View>plan.targets[index])
            self.outline.push_back(word)
        while done < self.nodes.size():
            node = <Storage>self.nodes[done]
            done, reads = done + 1, reads + len(node.reads)
            if reads > MOST_READS:
                self.outline.clear()
                return False
            word = with_all(word_for(node.operation), node.layout.shape)
            word = mixed(word, 2 * node.read_view_count + (node.fused_into != 0))
            for read in node.reads:
                view = (<Read>read).view
                word = with_view(mixed(word, self.number_of(view.storage)), view)
            self.outline.push_back(word)
        return True

    cdef int64_t number_of(self, Storage node) except -1:
        """From 1, or 0 for memory. It lists a value that is new."""
        if not node.is_pending:
            return 0
        cdef Marks* marks = marks_of(self.policy, node)
        if not marks.in_outline:
            self.nodes.push_back(<PyObject*>node)
            marks.in_outline = self.nodes.size()
        return marks.in_outline


cdef inline uint64_t mixed(uint64_t word, uint64_t value) noexcept:
    return ((word << 23 | word >> 41) ^ value) * <uint64_t>0x9E3779B97F4A7C15


cdef inline uint64_t with_all(uint64_t word, Ints& values) noexcept:
    for value in values:
        word = mixed(word, value)
    return word


cdef inline uint64_t with_view(uint64_t word, View view) noexcept:
    word = mixed(word, view.layout.offset if view.storage.is_pending else view.element.size)
    return with_all(with_all(word, view.layout.shape), view.layout.strides)


cdef inline uint64_t word_for(Operation operation) noexcept:
    cdef uint64_t word = mixed(mixed(<int>operation.kind, operation.cost), operation.result.size)
    if operation.kind == PATCH:
        word = with_all(with_all(word, operation.window.starts), operation.window.counts)
        return with_all(word, operation.window.steps)
    return mixed(word, operation.axis)
