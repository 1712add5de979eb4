# Captures the graph behind a view at one moment, with a key that names its structure.

cdef inline int add_layout(vector[int64_t]& key, cnp.ndarray layout) except -1:
    key.push_back(layout.ndim)
    for axis in range(layout.ndim):
        key.push_back(layout.shape[axis])
        key.push_back(layout.strides[axis])
    return 0


cdef inline int add_view(vector[int64_t]& key, View view) except -1:
    cdef int64_t itemsize = cnp.PyDataType_ELSIZE(view.dtype)
    add_layout(key, view.layout)
    key.push_back(view.storage.place)
    key.push_back(offset_of(view.layout))
    key.push_back(view.dtype.type_num << 8 | view.dtype.byteorder)
    key.push_back(itemsize)
    return 0


@cython.final
@cython.no_gc
cdef class Trace:
    """Other threads may compute or redirect parts of the graph; what is held here stays valid."""

    cdef readonly View root
    cdef readonly list storages
    cdef readonly list inputs  # For each storage, the views that it reads; None if it is memory.
    cdef readonly list reused  # The pending storages that another evaluation has computed before.
    cdef readonly bytes key, addresses
    cdef readonly list changed  # Each view whose fingerprint differs, and the offsets where.
    cdef readonly list overlapping  # The source views whose address range meets the output's.
    cdef list reads, closable

    def __cinit__(self, View root not None, View out not None, int64_t configuration):
        cdef bint was_collecting = PyGC_Disable()
        try:
            while not self.capture(root, out, configuration):
                continue
        finally:
            if was_collecting:
                PyGC_Enable()

    cdef bint capture(self, View root, View out, int64_t configuration) except -1:
        cdef vector[int64_t] key
        cdef vector[uintptr_t] addresses
        cdef Span written = addresses_of(out)
        cdef Storage storage
        cdef Read read
        cdef bint is_reused
        self.root = root
        self.inputs, self.reads, self.reused, self.overlapping = [], [], [], []
        self.changed, self.closable = [], []
        self.storages = upstream_of(root.storage)
        for storage in self.storages + [out.storage]:
            if storage.lender is not None:
                require_open(storage)
                self.closable.append(storage)
        key.reserve(128)
        key.push_back(configuration)
        for storage in self.storages:
            addresses.push_back(<uintptr_t>storage.data)
            if storage.array is not None:
                self.inputs.append(None)
                key.push_back(-1 - <int64_t>(<uintptr_t>storage.data % 8))
                continue
            key.push_back(storage.operation_serial)
            key.push_back(len(storage.reads))
            is_reused = storage.fused_into != 0 and storage.fused_into != root.storage.serial
            key.push_back(is_reused)
            if is_reused:
                self.reused.append(storage)
            add_layout(key, storage.layout)
            views = []
            for read in storage.reads:
                views.append(read.view)
                self.reads.append(read)
                add_view(key, read.view)
                self.check(read.view, written, out, key)
                offsets = changes_to(read)
                if offsets is not None:
                    if read.previous or read.next:
                        # Later reads may rightly see the change, so this one must be told apart.
                        read.redirect(read.view, wrap(read.view.as_array()))
                        return False
                    self.changed.append((read.view, offsets))
            self.inputs.append(views)
        add_view(key, root)
        self.check(root, written, out, key)
        add_layout(key, out.layout)
        key.push_back(<uintptr_t>out.storage.data % 8)
        self.key = PyBytes_FromStringAndSize(<char*>key.data(), key.size() * sizeof(int64_t))
        self.addresses = PyBytes_FromStringAndSize(
            <char*>addresses.data(), addresses.size() * sizeof(uintptr_t)
        )
        return True

    def keep_open(self):
        """Until these are released, another thread cannot close the memory under a pass."""
        cdef Storage storage
        for storage in self.closable:
            require_open(storage)
        return [memoryview(storage.lender) for storage in self.closable]

    cdef int check(self, View view, Span written, View out, vector[int64_t]& key) except -1:
        cdef bint overlaps = (
            view.storage.array is not None
            and out.storage.array is not None
            and overlap(addresses_of(view), written)
        )
        key.push_back(overlaps)
        if overlaps:
            self.overlapping.append(view)
        return 0

    def mark_fused(self, places):
        for place in places:
            (<Storage>self.storages[place]).fused_into = self.root.storage.serial

    def was_redirected(self):
        """Whether a write on another thread has since moved a source that this trace reads."""
        cdef Py_ssize_t at = 0
        for views in self.inputs:
            if views is not None:
                for view in <list>views:
                    if (<Read>self.reads[at]).view is not view:
                        return True
                    at += 1
        return False

    def reads_near(self, View written):
        """Whether the address range of some source meets that of `written`."""
        cdef Span span = addresses_of(written)
        cdef Storage storage
        for storage, views in zip(self.storages, self.inputs):
            if views is None and overlap(addresses_in(storage, storage.span), span):
                return True
        return False
