"""The index algebra: composing a view with the layout beneath it, and dividing a box until every
view over it is plainly strided. A function that fails says how the box must be divided first.
"""

from libc.stdint cimport INT64_MAX

from ..graph.layout cimport ceil_divide, magnitude, size_of


cdef void collapse(Ints& shape, Ints** layouts, int count) noexcept:
    """Drops unit axes, and merges neighbours that follow one another in every layout."""
    cdef int axis, k, kept = 0
    cdef bint continues
    for axis in range(shape.size()):
        if shape[axis] == 1:
            continue
        continues = kept > 0
        for k in range(count if continues else 0):
            continues &= layouts[k][0][kept - 1] == layouts[k][0][axis] * shape[axis]
        if continues:
            shape[kept - 1] *= shape[axis]
        else:
            shape[kept] = shape[axis]
            kept += 1
        for k in range(count):
            layouts[k][0][kept - 1] = layouts[k][0][axis]
    shape.resize(kept)
    for k in range(count):
        layouts[k].resize(kept)


cdef inline void unravel(int64_t position, Ints& dims, Ints& index) noexcept:
    cdef int axis = dims.size() - 1
    index.fill(dims.size(), 0)
    while axis and position >= dims[axis]:
        index[axis] = position % dims[axis]
        position //= dims[axis]
        axis -= 1
    index[axis] = position


cdef inline int64_t run_length(Ints& origin, Ints& step, Ints& dims) noexcept:
    """How many indices, `step` apart, stay within `dims`."""
    cdef int64_t steps = INT64_MAX - 1, room
    for axis in range(dims.size()):
        if step[axis]:
            room = dims[axis] - 1 - origin[axis] if step[axis] > 0 else origin[axis]
            steps = min(steps, room if step[axis] == 1 else room // magnitude(step[axis]))
    return steps + 1


cdef inline bint cut_at(int axis, int64_t point, Division& division) noexcept:
    division.kind, division.axis = CUT, axis
    division.points.fill(1, point)
    return False


cdef bint find_step(
    int axis, int64_t extent, Affine& flat, Ints& origin, Ints& dims, Ints& step, Division& division
) noexcept:
    """What one step along an axis of the box adds to each index."""
    cdef int64_t stride = flat.strides[axis], run, period = INT64_MAX
    cdef Ints mixed
    unravel(magnitude(stride), dims, step)
    for dim in range(dims.size() if stride < 0 else 0):
        step[dim] = -step[dim]
    run = run_length(origin, step, dims)
    if run >= extent:
        return True
    # An anti-diagonal goes forward on one axis and back on another.
    unravel(flat.offset + stride, dims, mixed)
    for dim in range(dims.size()):
        mixed[dim] -= origin[dim]
        if step[dim]:
            period = min(period, ceil_divide(dims[dim], magnitude(step[dim])))
    if run_length(origin, mixed, dims) >= extent:
        (&step)[0] = mixed
        return True
    if run == period and extent % run == 0:
        division.kind, division.axis, division.inner = FACTOR, axis, run
        return False
    return cut_at(axis, extent - extent % run if run == period else run, division)


cdef bint unflatten_aligned(
    Ints& shape, Affine& flat, Ints& dims, Ints& weights, Affine& result
) noexcept:
    """The usual case: each of the box's axes runs forward along one of the array's, in order."""
    cdef int dim, axis = shape.size() - 1
    cdef int64_t pitch = 1, rest = flat.offset, index, stride, step
    result.strides.fill(shape.size(), 0)
    result.offset = 0
    for dim in reversed(range(dims.size())):
        if rest >= dims[dim]:
            index, rest = rest % dims[dim], rest // dims[dim]
        else:
            index, rest = rest, 0
        result.offset += index * weights[dim]
        while axis >= 0 and (stride := flat.strides[axis]) < pitch * dims[dim]:
            step = 1 if stride == pitch else stride // pitch
            index += step * (shape[axis] - 1)
            if stride < 0 or step * pitch != stride or index >= dims[dim]:
                return False
            result.strides[axis] = step * weights[dim]
            axis -= 1
        pitch *= dims[dim]
    return axis < 0


cdef bint unflatten(
    Ints& shape, Affine& flat, Ints& dims, Ints& weights, Affine& result, Division& division
) noexcept:
    """Turns positions in a C-ordered array of shape `dims` into a weighted sum of their indices.

    That holds only while no index runs off its axis and carries into the next.
    """
    return unflatten_aligned(shape, flat, dims, weights, result) or unflatten_any(
        shape, flat, dims, weights, result, division
    )


cdef bint unflatten_any(
    Ints& shape, Affine& flat, Ints& dims, Ints& weights, Affine& result, Division& division
) noexcept:
    cdef Ints origin, step, low, high, shortest
    cdef int axis, dim
    unravel(flat.offset, dims, origin)
    low.assign(origin)
    high.assign(origin)
    shortest.fill(dims.size(), -1)  # For each index, the shortest axis that moves it.
    result.strides.fill(shape.size(), 0)
    for axis in range(shape.size()):
        if flat.strides[axis] == 0 or shape[axis] == 1:
            continue
        if not find_step(axis, shape[axis], flat, origin, dims, step, division):
            return False
        for dim in range(dims.size()):
            result.strides[axis] += step[dim] * weights[dim]
            low[dim] += min(step[dim], 0) * (shape[axis] - 1)
            high[dim] += max(step[dim], 0) * (shape[axis] - 1)
            if step[dim] and (shortest[dim] < 0 or shape[axis] < shape[shortest[dim]]):
                shortest[dim] = axis
    result.offset = 0
    for dim in range(dims.size()):
        if low[dim] < 0 or high[dim] >= dims[dim]:
            return cut_at(shortest[dim], shape[shortest[dim]] // 2, division)
        result.offset += origin[dim] * weights[dim]
    return True


cdef bint compose(
    Ints& shape, Affine& flat, Ints& whole, Layout& layout, Affine& result, Division& division
) noexcept:
    """Takes positions in a C-ordered array of shape `whole` to a layout that is broadcast to it."""
    cdef Ints dims, weights
    cdef int axis, lead = whole.size() - layout.shape.size()
    cdef int64_t dim = 1, weight = 0, stride  # Of the last run of axes, which is not yet listed.
    for axis in range(whole.size() if layout.shape.size() else 0):
        if whole[axis] == 1:
            continue
        stride = 0 if axis < lead or layout.shape[axis - lead] == 1 else layout.strides[axis - lead]
        if dim != 1 and weight != stride * whole[axis]:
            dims.push_back(dim)
            weights.push_back(weight)
            dim = 1
        dim, weight = dim * whole[axis], stride
    if dims.size():
        dims.push_back(dim)
        weights.push_back(weight)
        if not unflatten(shape, flat, dims, weights, result, division):
            return False
    else:  # Dense, or a scalar.
        result.strides.resize(shape.size())
        for axis in range(shape.size()):
            result.strides[axis] = flat.strides[axis] * weight
        result.offset = flat.offset * weight
    result.offset += layout.offset
    return True


cdef void factor(Box& box, int axis, int64_t inner) noexcept:
    """Sees one axis as two."""
    box.shape[axis] //= inner
    box.shape.insert(axis + 1, inner)
    box.root.strides.insert(axis, box.root.strides[axis] * inner)
    box.out.strides.insert(axis, box.out.strides[axis] * inner)


cdef int cut(Box& box, Division& division, vector[Box]& pieces) except -1:
    """Lists the boxes between the points. One of length 1 loses the axis."""
    cdef int axis = division.axis, count = division.points.size()
    cdef int64_t start, stop = 0
    cdef Box* piece
    pieces.assign(count + 1, box)
    for number in range(count + 1):
        start, stop = stop, box.shape[axis]
        if number < count:
            stop = division.points[number]
        piece = &pieces[number]
        piece.shape[axis] = stop - start
        piece.root.offset += start * box.root.strides[axis]
        piece.out.offset += start * box.out.strides[axis]
        if stop - start == 1:
            piece.shape.erase(axis)
            piece.root.strides.erase(axis)
            piece.out.strides.erase(axis)
    return 0


cdef bint align(vector[Box]& boxes) noexcept:
    """Factors boxes of one size until they have one shape. False if there is no such shape."""
    cdef int axis, done = 0  # Counted from the fastest.
    cdef int64_t least
    for k in range(boxes.size()):
        if size_of(boxes[k].shape) != size_of(boxes[0].shape):
            return False
    while done < boxes[0].shape.size():
        least = INT64_MAX
        for k in range(boxes.size()):
            least = min(least, boxes[k].shape[boxes[k].shape.size() - 1 - done])
        for k in range(boxes.size()):
            axis = boxes[k].shape.size() - 1 - done
            if boxes[k].shape[axis] % least:
                return False
            if boxes[k].shape[axis] > least:
                factor(boxes[k], axis, least)
        done += 1
    return True
