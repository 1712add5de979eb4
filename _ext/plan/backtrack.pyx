"""Makes a pass of goals, by removing each obstacle that the fuser meets and walking again."""

cimport cython

from ..graph.layout cimport magnitude, size_of
from ..graph.nodes cimport Read, Storage
from ..kernels.api cimport kOpaque
from .boxes cimport FACTOR, SEAM, align, cut, factor
from .fuse cimport MUST_DIVIDE, MUST_STORE
from .storing cimport consider_reuse, store
from .structure cimport Plan, next_serial
from .tuning cimport MAX_SINKS, tuning


@cython.final
cdef class Backtracker:
    def __cinit__(self):
        self.fuser = Fuser()

    cdef int fuse_alone(self, Goal* goal) except -1:
        """Gives a goal a pass of its own, in as few regions as its reshapes and joins allow."""
        cdef Fuser fuser = self.fuser
        fuser.policy.is_cut = fuser.policy.is_settled = False
        consider_reuse(&fuser.policy, <Storage>goal.root, goal.is_whole)
        self.cuts = self.seams = 0
        self.todo.clear()
        fuser.boxes.assign(1, goal.whole)
        open_pass(fuser.draft.plan, &goal.alone)
        while True:
            if self.fuse_uncut():
                fuser.commit()
            elif self.may_cut(goal):
                self.cut_box(goal)
            else:
                store(&fuser.policy, <Storage>fuser.culprits[0])
                fuser.policy.is_outdated |= fuser.policy.is_cut
                continue
            if self.todo.empty():
                break
            fuser.boxes.assign(1, self.todo.back())
            self.todo.pop_back()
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
                for box in range(fuser.boxes.size()):
                    factor(fuser.boxes[box], fuser.division.axis, fuser.division.inner)
            else:
                return False
        return True

    cdef bint may_cut(self, Goal* goal) noexcept:
        """False if it is better, or necessary, to store the node that needs the fuser's box cut."""
        cdef Fuser fuser = self.fuser
        cdef int64_t size = size_of(goal.whole.shape)
        cdef int64_t most = max(tuning.most_cuts, size if size <= tuning.few_elements else 0)
        if goal.is_fold and not fuser.boxes[0].out.strides[fuser.division.axis]:
            return False  # The parts of one total cannot be added.
        if goal.is_whole and fuser.culprits[0] == goal.root:
            return True
        if fuser.division.kind != SEAM:
            self.cuts += 1
            return self.cuts <= most
        self.seams += 1
        most = max(most, tuning.most_seams) + tuning.seams_per_piece * fuser.starts.size()
        return self.seams <= most

    cdef int cut_box(self, Goal* goal) except -1:
        """Pieces that interleave, or share steps, are fused together. Others wait their turn."""
        cdef Fuser fuser = self.fuser
        cdef Box* box = &fuser.boxes[0]
        cdef int axis = fuser.division.axis
        cdef bint is_woven = True, are_alike = fuser.division.kind == SEAM and not goal.is_fold
        fuser.policy.is_cut = True
        if not goal.first_cut:
            goal.first_cut = fuser.culprits[0]
        for other in range(box.shape.size()):
            is_woven &= magnitude(box.out.strides[axis]) <= magnitude(box.out.strides[other])
        cut(box[0], fuser.division, self.pieces)
        is_woven &= self.pieces[0].shape.size() < box.shape.size()
        are_alike &= self.pieces.size() <= MAX_SINKS and goal.element.type != kOpaque
        for piece in range(1, self.pieces.size() if are_alike else 0):
            are_alike &= self.pieces[piece].shape == self.pieces[0].shape
        if are_alike and (is_woven or has_pending_piece(<Storage>fuser.culprits[0])):
            fuser.boxes = self.pieces
            if self.fuse_uncut():
                if is_woven or fuser.draft.is_shared:
                    return fuser.commit()
                fuser.draft.discard()
        self.todo.insert(self.todo.end(), self.pieces.rbegin(), self.pieces.rend())
        return 0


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
