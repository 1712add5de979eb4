"""Puts the goals in the order in which they run, and has those that read alike share a pass."""

cimport cython

from ..graph.layout cimport size_of
from ..graph.nodes cimport Storage
from ..kernels.api cimport kOpaque
from .fuse cimport Goal
from .storing cimport consider_reuse, is_reused, marks_of
from .structure cimport Part, Place, Plan, Range, operands_in, places_of, shape_of, sources_in

cdef enum:
    GROUPS_TRIED = 4


@cython.final
cdef class Grouper:
    def __cinit__(self, Backtracker backtracker):
        self.backtracker, self.fuser = backtracker, backtracker.fuser

    cdef int group_goals(self, vector[int]& needs) except -1:
        """Places each goal after those that it reads, which are its range of `needs`."""
        cdef Range reads
        cdef Seat* seat
        self.groups.clear()
        self.path.clear()
        self.seats.assign(self.fuser.goals.size(), Seat(False, 0, 0))
        for first in range(self.seats.size()):
            self.path.push_back(first)
            while not self.path.empty():
                goal = <int>self.path.back()
                seat, reads = &self.seats[goal], self.fuser.goals[goal].needs
                if reads.first + seat.needs_seen < reads.end:
                    self.path.push_back(needs[reads.first + seat.needs_seen])
                    seat.needs_seen += 1
                    continue
                self.path.pop_back()
                if not seat.is_taken:
                    seat.group, seat.is_taken = self.place(goal, needs), True
        if self.groups.size() < self.seats.size():
            self.drop_inner_goals(needs)
        return 0

    cdef int place(self, int goal, vector[int]& needs) except -1:
        """Adds a goal to one of the last few groups, or to a new one, and returns which."""
        cdef int count = self.groups.size(), earliest = max(0, count - GROUPS_TRIED), number
        cdef Group* group
        for need in range(self.fuser.goals[goal].needs.first, self.fuser.goals[goal].needs.end):
            earliest = max(earliest, self.seats[needs[need]].group)
        for number in reversed(range(earliest, count)):
            if self.may_join(number, goal):
                group = &self.groups[number]
                group.members.push_back(goal)
                if self.backtracker.fuse_together(group.members, True, &group.together):
                    return number
                group.members.resize(group.members.size() - 1)
        self.groups.resize(count + 1)
        self.groups[count].members.push_back(goal)
        self.groups[count].together = self.fuser.goals[goal].alone
        return count

    cdef bint may_join(self, int group, int goal) noexcept:
        """A quick look: one region each, of one size, and an operand in common."""
        if not (self.can_share(self.groups[group].members[0]) and self.can_share(goal)):
            return False
        cdef Plan plan = self.fuser.draft.plan
        cdef Part* a = &plan.parts[self.groups[group].together.parts.first]
        cdef Part* b = &plan.parts[self.fuser.goals[goal].alone.parts.first]
        cdef Place* first = places_of(plan, a)
        cdef Place* second = places_of(plan, b)
        if size_of(shape_of(plan, a)[0]) != size_of(shape_of(plan, b)[0]):
            return False
        for i in range(operands_in(a)):
            for k in range(sources_in(b)):
                if first[i].storage == second[k].storage:
                    if first[i].at.offset == second[k].at.offset:
                        return True
        return False

    cdef bint can_share(self, int number) noexcept:
        """Not a write to the user's memory, which has to wait for the checks on its overlap."""
        cdef Goal* goal = &self.fuser.goals[number]
        return (
            not (goal.first_cut or goal.scanned)
            and goal.element.type != kOpaque
            and (goal.root == goal.target or self.fuser.draft.plan.roots.size() > 1)
        )

    cdef int drop_inner_goals(self, vector[int]& needs) except -1:
        """A value that only its own pass reads has no need to be stored after all."""
        cdef vector[char] is_needed = vector[char](self.seats.size())
        cdef Group fewer
        cdef Goal* goal = &self.fuser.goals[0]
        consider_reuse(&self.fuser.policy, <Storage>goal.root, goal.is_whole)
        for number in range(self.seats.size()):
            goal = &self.fuser.goals[number]
            is_needed[number] |= (
                goal.is_asked or goal.is_fold or is_reused(&self.fuser.policy, <Storage>goal.root)
            )
            for need in range(goal.needs.first, goal.needs.end):
                if self.seats[needs[need]].group != self.seats[number].group:
                    is_needed[needs[need]] = True
        for group in range(self.groups.size()):
            fewer.members.resize(0)
            for member in self.groups[group].members:
                if is_needed[member]:
                    fewer.members.push_back(member)
                else:
                    inner = <Storage>self.fuser.goals[member].root
                    marks_of(&self.fuser.policy, inner).is_stored = False
            if fewer.members.size() not in (0, self.groups[group].members.size()):
                if self.backtracker.fuse_together(fewer.members, False, &fewer.together):
                    self.groups[group] = fewer
        return 0
