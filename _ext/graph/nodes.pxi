# Storages, views of them, and the reads that link a pending value to its inputs.

cdef uint64_t last_serial = 0


@cython.final
@cython.no_gc
cdef class Storage:
    cdef readonly cnp.ndarray array
    cdef readonly cnp.dtype dtype
    cdef readonly object operation, origin
    cdef readonly tuple reads
    cdef readonly int depth
    cdef cnp.ndarray layout
    cdef char* data
    cdef int64_t size, operation_serial
    cdef public object unwrapped  # What it cost to read an ndarray on its own line, for `explain`.
    cdef PyObject* owner  # Of its memory: the last of the array's bases.
    cdef int64_t owner_bytes
    cdef object lender  # An owner that can take the addresses in `needed` away.
    cdef Span needed
    cdef bint is_held
    cdef readonly bint is_opted_in  # Whether the user has agreed that it is read late.
    cdef readonly bint reads_unwrapped  # Whether it reads reachable memory that is not so.
    cdef bint is_wrapped
    cdef bint is_exposed  # Whether arrays outside the graph can reach its memory.
    cdef Span span
    cdef int size_class  # Its shelf in the index of read memory, or 0.
    cdef PyObject* first_reader
    cdef Py_ssize_t view_count, read_view_count
    cdef uint64_t serial
    cdef uint64_t fused_into  # The last evaluation to compute it without keeping it.
    cdef uint64_t visit
    cdef int64_t place

    def __dealloc__(self):
        unindex(self)
        disown(self.reads)

    @property
    def shape(self):
        return tuple_of(self.layout.ndim, self.layout.shape)

    def whole(self):
        return make_view(self, self.layout, self.dtype)

    def publish(self, cnp.ndarray array):
        """Makes `array` the computed value, unless another thread was first."""
        if self.array is None:
            self.data = <char*>cnp.PyArray_DATA(array)
            self.array = array
            self.depth = 0
            find_owner(self)
            hold(self)
            disown(self.reads)
            self.reads = ()

    @property
    def readers(self):
        return reads_of(self)

    @property
    def is_needed(self):
        return self.view_count > 0

    def splice(self, Read read not None, View original not None, tuple pieces):
        """Reads several pieces of a join in place of one. False if another thread was first."""
        reads = tuple([read_of(piece, self) for piece in pieces])
        cdef bint was_collecting = PyGC_Disable()
        try:
            if read.reader != <PyObject*>self or read.view is not original:
                return False
            at = self.reads.index(read)
            self.reads = self.reads[:at] + reads + self.reads[at + 1:]
            read.reader = NULL
            # A trace that holds the old read must see that it is out of date.
            return read.redirect(original, self.whole())
        finally:
            if was_collecting:
                PyGC_Enable()

    def expose(self):
        self.is_exposed = True
        reindex(self)


@cython.final
@cython.no_gc
cdef class View:
    cdef readonly Storage storage
    cdef readonly cnp.ndarray layout
    cdef readonly cnp.dtype dtype
    cdef Py_ssize_t read_count
    cdef View last_copy

    def __dealloc__(self):
        if self.storage is not None:
            self.storage.view_count -= 1

    @property
    def shape(self):
        return tuple_of(self.layout.ndim, self.layout.shape)

    @property
    def strides(self):
        return tuple_of(self.layout.ndim, self.layout.strides)

    @property
    def offset(self):
        return offset_of(self.layout)

    @property
    def span(self):
        cdef Span span = span_of(self.layout, cnp.PyDataType_ELSIZE(self.dtype))
        return span.low, span.high

    @property
    def address(self):
        return <uintptr_t>self.storage.data + offset_of(self.layout)

    @property
    def ndim(self):
        return self.layout.ndim

    @property
    def size(self):
        return cnp.PyArray_SIZE(self.layout)

    @property
    def distinct_bytes(self):
        return distinct_bytes(self)

    @property
    def writeable(self):
        return cnp.PyArray_ISWRITEABLE(self.layout)

    @property
    def is_pending(self):
        return self.storage.array is None

    @property
    def is_wrapped(self):
        return self.storage.is_wrapped

    @property
    def is_whole(self):
        cdef int64_t itemsize = cnp.PyDataType_ELSIZE(self.dtype)
        return (
            not self.storage.is_wrapped
            and cnp.PyArray_SIZE(self.layout) * itemsize == self.storage.size
            and is_dense(self.layout, itemsize, False)
        )

    def is_contiguous(self, str order="C"):
        return is_dense(self.layout, cnp.PyDataType_ELSIZE(self.dtype), order == "F")

    def with_layout(self, cnp.ndarray layout not None):
        cdef Span span = span_of(layout, cnp.PyDataType_ELSIZE(self.dtype))
        bytes_in(layout.ndim, layout.shape, self.dtype)
        if cnp.PyArray_SIZE(layout) == 0:
            writeable = cnp.PyArray_ISWRITEABLE(layout)
            layout = make_array(
                NO_BYTES, layout.ndim, layout.shape, layout.strides, ORIGIN, writeable
            )
        elif span.low < self.storage.span.low or span.high > self.storage.span.high:
            raise ValueError("the view reaches outside its array")
        return make_view(self.storage, layout, self.dtype)

    def strided(self, tuple shape, tuple strides, int64_t offset, bint writeable):
        cdef cnp.npy_intp extents[MAX_AXES]
        cdef cnp.npy_intp steps[MAX_AXES]
        cdef int ndim = unpack(shape, extents)
        if unpack(strides, steps) != ndim:
            raise ValueError(f"shape {shape} and strides {strides} differ in length")
        return self.with_layout(
            make_array(NO_BYTES, ndim, extents, steps, ORIGIN + offset, writeable)
        )

    def field(self, cnp.dtype dtype not None, int64_t offset):
        return make_view(self.storage, self.layout, dtype).strided(
            self.shape, self.strides, self.offset + offset, self.writeable
        )

    def as_array(self, bint writeable=True):
        if self.storage.array is None:
            raise ValueError("a pending value has no memory yet")
        require_open(self.storage)
        cdef cnp.ndarray layout = self.layout
        cdef cnp.ndarray array = make_array(
            self.dtype, layout.ndim, layout.shape, layout.strides,
            <uintptr_t>self.storage.data + offset_of(layout),
            writeable and cnp.PyArray_ISWRITEABLE(layout),
        )
        cnp.set_array_base(array, self.storage.array)
        return array


cdef inline View make_view(Storage storage, cnp.ndarray layout, cnp.dtype dtype):
    cdef View view = View.__new__(View)
    view.storage = storage
    storage.view_count += 1
    view.layout = layout
    view.dtype = dtype
    return view


@cython.final
@cython.no_gc
cdef class Read:
    cdef readonly View view
    cdef PyObject* reader  # The pending storage that it belongs to, if there still is one.
    cdef PyObject* previous  # Its neighbours among the storage's readers.
    cdef PyObject* next
    cdef readonly bint is_unwrapped
    cdef bint is_hashed
    cdef uint64_t digest
    cdef int sample_count
    cdef uint32_t samples[MOST_SAMPLES]

    def __dealloc__(self):
        unlink(self)

    @property
    def belongs_to(self):
        return <Storage>self.reader if self.reader else None

    @property
    def is_stale(self):
        require_open(self.view.storage)
        return changes_to(self) is not None

    cpdef bint redirect(self, View original, View copy) except -1:
        """Reads a copy from now on. The fingerprint stays, so a stale source stays stale.

        False if another thread was first. Its copy stands: this one may hold that thread's write.
        """
        if self.view is not original:
            return False
        unlink(self)
        self.view = copy
        link(self)
        if copy.storage.array is None:
            self.sample_count, self.is_hashed = 0, False
        return True


cdef Read read_of(View view, Storage reader):
    cdef Read read = Read.__new__(Read)
    cdef bint is_watched = is_reachable(view.storage) and cnp.PyArray_SIZE(view.layout) > 0
    require_open(view.storage)
    if is_watched and distinct_bytes(view) <= small_view_bytes:
        view, is_watched = small_copy(view), False
    read.view = view
    link(read)
    if is_watched:
        take_fingerprint(read)
        read.is_unwrapped = not view.storage.is_opted_in
    read.reader = <PyObject*>reader
    return read


cdef void disown(tuple reads) noexcept:
    if reads is not None:
        for read in reads:
            (<Read>read).reader = NULL


cdef Storage new_storage(cnp.ndarray layout, cnp.dtype dtype):
    global last_serial
    cdef Storage storage = Storage.__new__(Storage)
    storage.size = bytes_in(layout.ndim, layout.shape, dtype)
    storage.span = span_of(layout, cnp.PyDataType_ELSIZE(dtype))
    storage.layout = layout
    storage.dtype = dtype
    storage.reads = ()
    last_serial += 1
    storage.serial = last_serial
    return storage


cdef View view_of_array(cnp.ndarray array):
    cdef bint writeable = cnp.PyArray_ISWRITEABLE(array)
    cdef Storage storage = new_storage(
        make_array(NO_BYTES, array.ndim, array.shape, array.strides, ORIGIN, writeable),
        array.descr,
    )
    storage.array = array
    storage.data = <char*>cnp.PyArray_DATA(array)
    storage.is_wrapped = True
    find_owner(storage)
    return make_view(storage, storage.layout, storage.dtype)


def constant(cnp.ndarray array not None):
    return view_of_array(array)


def adopt(cnp.ndarray array not None, origin=None):
    cdef View view = view_of_array(array)
    view.storage.is_exposed = True
    view.storage.origin = origin
    return view


def wrap(cnp.ndarray array not None, origin=None):
    cdef View view = adopt(array, origin)
    view.storage.is_opted_in = True
    return view


def pending(operation, tuple inputs, tuple shape):
    cdef cnp.npy_intp extents[MAX_AXES]
    cdef int ndim = broadcast_shapes(inputs, extents) if shape is None else unpack(shape, extents)
    cdef cnp.dtype dtype = operation.dtype
    cdef View view
    cdef Read read
    bytes_in(ndim, extents, dtype)
    cdef Storage storage = new_storage(dense_layout(ndim, extents, dtype), dtype)
    storage.operation = operation
    storage.operation_serial = operation.serial
    storage.reads = tuple([read_of(view, storage) for view in inputs])
    for read in storage.reads:
        storage.depth = max(storage.depth, read.view.storage.depth + 1)
        storage.reads_unwrapped |= read.is_unwrapped
    return make_view(storage, storage.layout, dtype)
