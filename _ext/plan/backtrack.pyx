"""Makes a pass of goals, by removing each obstacle that the fuser meets and walking again."""

cimport cython

from ..graph.layout cimport Layout, distinct_in, magnitude, size_of
from ..graph.nodes cimport Home, Read, Storage, View
from ..kernels.api cimport kOpaque
from .boxes cimport CUT, FACTOR, SEAM, align, cut, factor
from .fuse cimport MUST_DIVIDE, MUST_STORE
from .storing cimport consider_reuse, store
from .structure cimport Plan, next_serial
from .tuning cimport (
    EFFORT_PER_PIECE, ELEMENTS_PER_EFFORT, MAX_SINKS, SMALL_JOIN, WALK_EFFORT, tuning,
)


@cython.final
cdef class Backtracker:
    def __cinit__(self):
        self.fuser = Fuser()

    cdef int fuse_alone(self, Goal* goal) except -1:
        """Gives a goal a pass of its own, in as few regions as its reshapes and joins allow."""
        cdef Fuser fuser = self.fuser
        fuser.policy.is_cut, fuser.policy.is_settled = goal.scanned != 0, False
        consider_reuse(&fuser.policy, <Storage>goal.root, goal.is_whole)
        self.cuts, self.seams, self.layers, self.effort_before = 0, 0, 1, fuser.effort
        self.todo.assign(1, goal.whole)
        cdef bint has_own_axes = False
        open_pass(fuser.draft.plan, &goal.alone)
        while not self.todo.empty():
            first = self.todo.size() - 1 - self.todo.back().followers
            fuser.boxes.clear()
            while self.todo.size() > first:
                fuser.boxes.push_back(self.todo.back())
                self.todo.pop_back()
            if self.fuse_uncut():
                self.commit(goal)
            elif not has_own_axes and self.is_misfactored(goal):
                has_own_axes = True
                self.start_from_own_axes(goal)
            elif fuser.obstacle == MUST_DIVIDE and self.may_cut(goal):
                self.cut_boxes(goal)
            else:
                if fuser.boxes.size() == 1:
                    store(&fuser.policy, <Storage>fuser.culprits[0])
                    fuser.policy.is_outdated |= fuser.policy.is_cut
                self.put_off(fuser.boxes, False)
        close_pass(fuser.draft.plan, &goal.alone)
        return 0

    cdef bint fuse_together(self, Ints& goals, bint must_share, Pass* made) except -1:
        """Makes one pass of goals, if that needs no cut and nothing more stored."""
        cdef Fuser fuser = self.fuser
        cdef Pass together
        fuser.policy.is_cut, fuser.policy.is_settled = False, True
        fuser.policy.round = next_serial()
        fuser.boxes.clear()
        for goal in goals:
            fuser.boxes.push_back(fuser.goals[goal].whole)
        open_pass(fuser.draft.plan, &together)
        if not (align(fuser.boxes) and self.fuse_uncut()):
            return False
        if must_share and not fuser.draft.is_shared:
            fuser.draft.discard()
            return False
        fuser.commit()
        close_pass(fuser.draft.plan, &together)
        made[0] = together
        return True

    cdef bint fuse_uncut(self) except -1:
        """Walks the fuser's boxes until they are fused. False if they must be cut or kept apart."""
        cdef Fuser fuser = self.fuser
        while not fuser.fuse():
            fuser.draft.discard()
            if fuser.obstacle == MUST_STORE and not fuser.policy.is_settled:
                for culprit in fuser.culprits:
                    store(&fuser.policy, <Storage>culprit)
            elif fuser.obstacle == MUST_DIVIDE and fuser.division.kind == FACTOR:
                if divides_scan(fuser):
                    return False
                for box in range(fuser.boxes.size()):
                    factor(fuser.boxes[box], fuser.division.axis, fuser.division.inner)
            else:
                return False
        return True

    cdef bint is_misfactored(self, Goal* goal) noexcept:
        """Whether the axes that one input needs have left the goal's own shape to be cut."""
        return (
            self.fuser.obstacle == MUST_DIVIDE and self.fuser.division.kind == CUT
            and self.fuser.culprits[0] == goal.root == goal.target and not goal.is_fold
        )

    cdef int start_from_own_axes(self, Goal* goal) except -1:
        """The cuts then fall on that input, which can be stored."""
        cdef Layout* own = &(<Storage>goal.root).layout
        self.todo.assign(1, goal.whole)
        cdef Box* box = &self.todo[0]
        box.shape.assign(own.shape)
        box.root.strides.assign(own.strides)
        for axis in reversed(range(own.shape.size())):
            if own.shape[axis] == 1:
                box.shape.erase(axis)
                box.root.strides.erase(axis)
        box.out.strides.assign(box.root.strides)
        open_pass(self.fuser.draft.plan, &goal.alone)
        return 0

    cdef int commit(self, Goal* goal) except -1:
        """Of a region that its array holds already, only one element is written."""
        cdef Fuser fuser = self.fuser
        cdef Box* box = &fuser.boxes[0]
        cdef Home home = (<Storage>goal.target).home if goal.root == goal.target else None
        if (
            home is not None and fuser.boxes.size() == 1 and box.shape.size()
            and not fuser.draft.steps
            and (<View>fuser.draft.plan.uses.back().view).storage is home.blank
        ):
            fuser.draft.discard()
            box.shape.resize(0)
            box.root.strides.resize(0)
            box.out.strides.resize(0)
            return self.put_off(fuser.boxes, False)
        fuser.effort += 2 * WALK_EFFORT  # For its schedule, and its run.
        return fuser.commit()

    cdef int put_off(self, vector[Box]& boxes, bint are_woven) except -1:
        """The list is taken from its end."""
        for number in reversed(range(boxes.size())):
            self.todo.push_back(boxes[number])
            self.todo.back().followers = boxes.size() - 1 if are_woven and not number else 0
        return 0

    cdef bint may_cut(self, Goal* goal) noexcept:
        """False if it is better to store the node that needs the fuser's boxes cut."""
        cdef Fuser fuser = self.fuser
        cdef int64_t size = size_of(goal.whole.shape), pieces = fuser.starts.size()
        cdef int64_t most = max(tuning.most_cuts, size if size <= tuning.few_elements else 0)
        cdef int64_t totals = distinct_in(goal.whole.shape, goal.whole.out.strides)
        cdef bint is_spent = fuser.effort - self.effort_before > (
            tuning.least_effort + size // ELEMENTS_PER_EFFORT + EFFORT_PER_PIECE * pieces
        )
        if divides_scan(fuser):
            return False
        if goal.is_whole and fuser.culprits[0] == goal.root:
            # The axes of another array may not suit it, as those of its own memory do.
            goal.is_whole = goal.root == goal.target or not is_spent
            return goal.is_whole
        if is_spent:
            return False
        if goal.is_fold and not fuser.boxes[0].out.strides[fuser.division.axis]:
            if (self.layers + fuser.division.points.size()) * totals > size // 4:
                return False  # The partial totals would be nearly as large.
            if (<Storage>fuser.culprits[0]).size <= SMALL_JOIN:
                return False
        if fuser.division.kind != SEAM:
            self.cuts += 1
            return self.cuts <= most
        self.seams += 1
        return self.seams <= max(most, tuning.most_seams) + tuning.seams_per_piece * pieces

    cdef int cut_boxes(self, Goal* goal) except -1:
        """Boxes that are woven together are cut alike, and stay so."""
        cdef Fuser fuser = self.fuser
        cdef vector[Box] woven
        cdef vector[vector[Box]] cuts = vector[vector[Box]](fuser.boxes.size())
        fuser.policy.is_cut = True
        if not goal.first_cut:
            goal.first_cut = fuser.culprits[0]
        if fuser.boxes.size() == 1:
            return self.cut_box(goal)
        for box in range(fuser.boxes.size()):
            cut(fuser.boxes[box], fuser.division, cuts[box])
        for piece in reversed(range(cuts[0].size())):
            woven.clear()
            for box in range(cuts.size()):
                woven.push_back(cuts[box][piece])
            self.put_off(woven, True)
        return 0

    cdef int cut_box(self, Goal* goal) except -1:
        """Pieces that interleave, or share steps, are fused together. Others wait their turn."""
        cdef Fuser fuser = self.fuser
        cdef Box* box = &fuser.boxes[0]
        cdef int axis = fuser.division.axis
        cdef bint is_woven = True, are_alike = fuser.division.kind == SEAM
        are_alike &= not (goal.is_fold or goal.scanned)
        for other in range(box.shape.size()):
            is_woven &= magnitude(box.out.strides[axis]) <= magnitude(box.out.strides[other])
        cut(box[0], fuser.division, self.pieces)
        for piece in range(1, self.pieces.size() if goal.is_fold else 0):
            if not box.out.strides[axis]:
                self.pieces[piece].layer, self.layers = self.layers, self.layers + 1
        is_woven &= self.pieces[0].shape.size() < box.shape.size()
        are_alike &= self.pieces.size() <= MAX_SINKS and goal.element.type != kOpaque
        for piece in range(1, self.pieces.size() if are_alike else 0):
            are_alike &= self.pieces[piece].shape == self.pieces[0].shape
        if are_alike and not is_woven and has_pending_piece(<Storage>fuser.culprits[0]):
            fuser.boxes = self.pieces
            if self.fuse_uncut():
                if fuser.draft.is_shared:
                    return self.commit(goal)
                fuser.draft.discard()
        return self.put_off(self.pieces, are_alike and is_woven)


cdef inline bint divides_scan(Fuser fuser) noexcept:
    cdef int64_t scanned = fuser.goals[fuser.boxes[0].goal].scanned
    return scanned and fuser.boxes[0].out.strides[fuser.division.axis] == scanned


cdef inline void open_pass(Plan plan, Pass* made) noexcept:
    made.parts.first, made.uses.first = plan.parts.size(), plan.uses.size()
    made.covered.first = plan.covered.size()


cdef inline void close_pass(Plan plan, Pass* made) noexcept:
    made.parts.end, made.uses.end = plan.parts.size(), plan.uses.size()
    made.covered.end = plan.covered.size()


cdef bint has_pending_piece(Storage join) noexcept:
    for read in join.reads:
        if (<Read>read).view.storage.is_pending:
            return True
    return False
