"""Storages, views of them, and the reads that link a pending value to its inputs."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_GET_ITEM
from cython.operator cimport dereference
from libc.string cimport memcpy, memset
from libcpp.unordered_map cimport unordered_map

from .address_index cimport enter, leave
from .elements cimport element_of
from .layout cimport (
    FARTHEST, checked_bytes, checked_span, contains, copy_layout, make_dense, shifted, tuple_of,
    unpack,
)
from .lock cimport allow_weak_pointers, if_alive, locked
from .mappings cimport is_file, mapping_of
from .ownership cimport find_owner, hold, is_shared, let_go, still_lends
from .recycling cimport Spares, owned

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    PyObject PyArray_Type
    object PyArray_NewFromDescr(void*, cnp.dtype, int, void*, void*, void*, int, void*)


cdef extern from *:
    """
    struct Freeing { int is_under_way; PyObject* put_off; };
    static thread_local Freeing freeing_on_this_thread;
    """
    cdef struct Freeing:
        bint is_under_way
        PyObject* put_off  # Dead reads that still hold their views, linked by `next`.

    Freeing freeing_on_this_thread


cdef enum:
    SHALLOW = 16  # A deeper graph is not freed by recursion, since the stack may be small.

SMALL_VIEW_BYTES = SMALL_VIEW

cdef cnp.dtype NO_BYTES = np.dtype([])
cdef uintptr_t ORIGIN = <uintptr_t>1 << 62  # A phantom's pointer at offset 0.
cdef uint64_t last_serial = 0
cdef PyObject* first_waiting = NULL
cdef int64_t waiting_count = 0
cdef Spares spare_storages, spare_views, spare_reads
cdef unordered_map[uintptr_t, uintptr_t] registered  # Storages, by their arrays. It holds neither.


class StaleSourceError(RuntimeError):
    """A source was written directly, or closed, after an operation on it had been recorded."""

    __module__ = "lazytensor"


cdef class Home:
    """An array that is already in use, and that a pending value will be computed into."""

    cdef void close(self) noexcept:
        pass


@cython.final
@cython.no_gc
cdef class Storage:
    """Memory, or a pending value that will become C-ordered memory once it is computed."""

    def __cinit__(self):
        self.reads = ()
        allow_weak_pointers(self)

    @property
    def shape(self):
        return tuple_of(self.layout.shape)

    @property
    def readers(self):
        return reads_of(self)

    @property
    def mapping(self):
        return None if self.is_frozen else mapping_of(self.lender)

    @property
    def is_mapped_file(self):
        return self.lender is not None and is_file(self.lender)

    cpdef View whole(self):
        cdef View view = new_view(self, self.dtype, self.element)
        copy_layout(view.layout, self.layout)
        view.writeable = self.is_pending or not (
            self.is_frozen or self.is_wrapped and not cnp.PyArray_ISWRITEABLE(self.array)
        )
        return view

    cdef int publish(self, cnp.ndarray array) except -1:
        """Makes `array` the computed value, unless another thread was first."""
        cdef PyObject* read = self.first_reader
        if not self.is_pending:
            return 0
        cdef Home home = self.home
        cdef cnp.ndarray unfilled = None if home is None else <cnp.ndarray>if_alive(home.array)
        if unfilled is not None and array is not unfilled:
            memcpy(cnp.PyArray_DATA(unfilled), cnp.PyArray_DATA(array), self.size)
            array = unfilled
        give_memory(self, array)
        self.is_pending, self.depth = False, 0
        stop_waiting(self)
        if unfilled is not None:
            register(self)
        while read:
            protect(read)
            read = (<Read>read).next
        disown(self.reads)
        _inputs, self.reads = self.reads, ()  # Freeing them can run any code, so that comes last.
        if home is not None:
            home.close()
        return 0

    cdef bint is_closed(self) noexcept:
        return self.lender is not None and not still_lends(self.lender, self.lent)

    cdef int require_open(self) except -1:
        if self.is_closed():
            raise StaleSourceError(
                f"the {type(self.lender).__name__} that a tensor reads has been closed or resized; "
                "before that happens, take t.copy() of each tensor that is still needed"
            )
        return 0

    cdef bint is_reachable(self) except -1:
        """Whether anything outside the graph could write to this memory."""
        return self.is_exposed and is_shared(<PyObject*>self.array, self.ownership.owner)

    def check_open(self):
        self.require_open()

    def expose(self):
        self.is_exposed = True

    def note_origin(self, call):
        self.origin = call


@cython.final
@cython.no_gc
cdef class View:
    """Strided elements of a storage. It does not change once it has been made."""

    @property
    def shape(self):
        return tuple_of(self.layout.shape)

    @property
    def strides(self):
        return tuple_of(self.layout.strides)

    @property
    def offset(self):
        return self.layout.offset

    @property
    def span(self):
        cdef Span span = shifted(addresses_of(self), -<int64_t><uintptr_t>self.storage.data)
        return span.low, span.high

    @property
    def address(self):
        return <uintptr_t>address_of(self)

    @property
    def ndim(self):
        return self.layout.shape.size()

    @property
    def size(self):
        return count_of(self)

    @property
    def distinct_bytes(self):
        return distinct_bytes(self)

    @property
    def is_pending(self):
        return self.storage.is_pending

    @property
    def is_wrapped(self):
        return self.storage.is_wrapped

    @property
    def is_whole(self):
        return is_whole(self)

    @property
    def phantom(self):
        return self.make_phantom()

    def is_contiguous(self, str order="C"):
        return is_dense(self.layout, self.element.size, order == "F")

    cdef cnp.ndarray make_phantom(self):
        cdef char* data = <char*>(ORIGIN + self.layout.offset)
        return make_array(NO_BYTES, self.layout.shape, self.layout.strides, data, self.writeable)

    cpdef View with_phantom(self, cnp.ndarray phantom):
        cdef View view = blank_like(self)
        take_layout(view.layout, phantom)
        view.layout.offset = <int64_t>(<uintptr_t>cnp.PyArray_DATA(phantom) - ORIGIN)
        view.writeable = cnp.PyArray_ISWRITEABLE(phantom)
        return within_bounds(view)

    def strided(self, tuple shape, tuple strides, int64_t offset, bint writeable):
        cdef View view = blank_like(self)
        if len(shape) != len(strides) or min(shape, default=0) < 0:
            raise ValueError(f"shape {shape} and strides {strides} do not make a view")
        unpack(shape, view.layout.shape)
        unpack(strides, view.layout.strides)
        view.layout.offset, view.writeable = offset, writeable
        return within_bounds(view)

    def field(self, cnp.dtype dtype not None, int64_t offset):
        cdef View view = copy_of_view(self)
        view.dtype, view.element = dtype, element_of(dtype)
        view.layout.offset += offset
        return within_bounds(view)

    cpdef cnp.ndarray as_array(self, bint writeable=True):
        cdef Storage storage = self.storage
        if storage.is_pending:
            raise ValueError("a pending value has no memory yet")
        storage.require_open()
        cdef cnp.ndarray array = make_array(
            self.dtype, self.layout.shape, self.layout.strides, address_of(self),
            writeable and self.writeable,
        )
        cnp.set_array_base(array, <object>storage if storage.is_frozen else <object>storage.array)
        return array


cdef class Watch:
    """Tells whether the elements of a view have changed since it was made. This one says so."""

    cdef bint has_changed(self, View view) except -1:
        return True


@cython.final
@cython.no_gc
cdef class Read:
    """One input of a pending value."""

    def __cinit__(self):
        allow_weak_pointers(self)

    @property
    def belongs_to(self):
        return reader_of(self)

    @property
    def is_stale(self):
        self.view.storage.require_open()
        return self.has_changed()

    cdef bint has_changed(self) except -1:
        cdef View view = self.view  # Held, as another thread may redirect the read meanwhile.
        cdef Watch watch = self.watch
        return watch is not None and watch.has_changed(view)

    cpdef bint redirect(self, View original, View copy) except -1:
        """Reads a copy from now on. A stale source stays stale, unless the copy is pending.

        False if another thread was first. Its copy stands: this one may hold that thread's write.
        """
        is_stale = self.view is original and not copy.storage.is_pending and self.has_changed()
        cdef Watch watch = Watch() if is_stale else None
        if self.view is not original:
            return False
        unlink(self)
        self.view, self.watch, self.needs_watch = copy, watch, False
        link(self)
        return True


cdef cnp.ndarray make_array(
    cnp.dtype dtype, Ints& shape, Ints& strides, char* data, bint writeable
):
    cdef int flags = cnp.NPY_ARRAY_WRITEABLE if writeable else 0
    Py_INCREF(dtype)
    return <cnp.ndarray>PyArray_NewFromDescr(
        &PyArray_Type, dtype, shape.size(), <cnp.npy_intp*>shape.begin(),
        <cnp.npy_intp*>strides.begin(), data, flags, NULL,
    )


cdef inline void take_layout(Layout& layout, cnp.ndarray array) noexcept:
    layout.shape.resize(array.ndim)
    layout.strides.resize(array.ndim)
    for axis in range(array.ndim):
        layout.shape[axis], layout.strides[axis] = array.shape[axis], array.strides[axis]


cdef View within_bounds(View view):
    cdef Span span
    checked_bytes(view.layout.shape, view.element.size, view.dtype)
    checked_span(view.layout, view.element.size, &span)
    if count_of(view) == 0:
        view.layout.offset = 0
    elif not contains(view.storage.span, span):
        raise ValueError("the view reaches outside its array")
    return view


cdef View blank_like(View view):
    """A view of the first element alone, for the caller to give axes that stay within `view`."""
    cdef View made = new_view(view.storage, view.dtype, view.element)
    made.writeable, made.layout.offset = view.writeable, view.layout.offset
    return made


cdef View copy_of_view(View view):
    cdef View made = blank_like(view)
    copy_layout(made.layout, view.layout)
    return made


cdef inline View new_view(Storage storage, cnp.dtype dtype, Element element):
    cdef PyObject* spare = spare_views.take()
    cdef View view = <View>(owned(spare) if spare else View.__new__(View))
    view.storage = storage
    if view.dtype is not dtype:
        view.dtype = dtype
    view.element = element
    storage.view_count += 1
    return view


cdef inline Storage new_storage(cnp.dtype dtype, Element element):
    global last_serial
    cdef PyObject* spare = spare_storages.take()
    cdef Storage storage = <Storage>(owned(spare) if spare else Storage.__new__(Storage))
    last_serial += 1
    if storage.dtype is not dtype:
        storage.dtype = dtype
    storage.element, storage.serial, storage.layout.offset = element, last_serial, 0
    return storage


cdef int give_memory(Storage storage, cnp.ndarray array) except -1:
    storage.data = <char*>cnp.PyArray_DATA(array)
    storage.lent = shifted(storage.span, <uintptr_t>storage.data)
    storage.lender = find_owner(&storage.ownership, array, storage.lent)
    storage.array = array
    return 0


cdef View new_pending(Operation operation, Ints& shape):
    """The caller gives its storage the reads."""
    cdef Storage storage = new_storage(operation.dtype, operation.result)
    storage.size = checked_bytes(shape, storage.element.size, storage.dtype)
    storage.span = Span(0, storage.size)
    storage.layout.shape.assign(shape)
    make_dense(shape, storage.element.size, storage.layout.strides)
    storage.operation, storage.is_pending = operation, True
    return storage.whole()


cdef int64_t list_as_waiting(Storage storage) noexcept:
    """Lets a new pending value be found, and so computed early. Returns how many are listed."""
    global first_waiting, waiting_count
    if first_waiting:
        (<Storage>first_waiting).waiting_link = &storage.next_waiting
    storage.next_waiting, storage.waiting_link = first_waiting, &first_waiting
    first_waiting = <PyObject*>storage
    waiting_count += 1
    return waiting_count


cdef inline void stop_waiting(Storage storage) noexcept:
    global waiting_count
    if storage.waiting_link:
        storage.waiting_link[0] = storage.next_waiting
        if storage.next_waiting:
            (<Storage>storage.next_waiting).waiting_link = storage.waiting_link
        storage.waiting_link = NULL
        waiting_count -= 1


cdef list waiting_values():
    cdef list values = []
    cdef PyObject* value = first_waiting
    while value:
        if (alive := if_alive(value)) is not None:
            values.append(alive)
        value = (<Storage>value).next_waiting
    return values


cdef View new_frozen(cnp.dtype dtype, Element element, int64_t size):
    """A 0-d view of `size` private bytes, for the caller to fill."""
    cdef Storage storage = new_storage(dtype, element)
    storage.size, storage.span = size, Span(0, size)
    storage.is_frozen = storage.is_wrapped = True
    storage.data = <char*>(&storage.inline_data if size <= sizeof(Number) else PyMem_Malloc(size))
    if not storage.data:
        raise MemoryError(f"cannot allocate {size} bytes for a copy")
    return storage.whole()


cpdef View constant(cnp.ndarray array):
    """Memory that nobody else can reach."""
    cdef Storage storage = new_storage(array.descr, element_of(array.descr))
    take_layout(storage.layout, array)
    storage.size = checked_bytes(storage.layout.shape, storage.element.size, storage.dtype)
    if cnp.PyArray_IS_C_CONTIGUOUS(array) and storage.element.size and storage.size < FARTHEST:
        storage.span = Span(0, storage.size)
    else:
        checked_span(storage.layout, storage.element.size, &storage.span)
    storage.is_wrapped = True
    give_memory(storage, array)
    return storage.whole()


cdef int register(Storage storage) except -1:
    cdef uintptr_t* entry = &registered[<uintptr_t><PyObject*>storage.array]
    if entry[0]:
        (<Storage><PyObject*>entry[0]).is_registered = False  # It is about to be freed.
    entry[0] = <uintptr_t><PyObject*>storage
    storage.is_registered = True
    return 0


cdef Storage storage_of(PyObject* array):
    """The one that `shared_view` gives views of, if any of those is still in use."""
    cdef unordered_map[uintptr_t, uintptr_t].iterator at = registered.find(<uintptr_t>array)
    if at == registered.end():
        return None
    return <Storage>if_alive(<PyObject*>dereference(at).second)


cdef View view_like(Storage storage, cnp.ndarray array, char* start):
    """The array as a view of a storage whose first element is at `start`. None if it sticks out."""
    cdef View view = new_view(storage, array.descr, element_of(array.descr))
    cdef Span span
    take_layout(view.layout, array)
    view.layout.offset = cnp.PyArray_BYTES(array) - start
    view.writeable = cnp.PyArray_ISWRITEABLE(array)
    checked_span(view.layout, view.element.size, &span)
    return view if contains(storage.span, span) else None


cdef View shared_view(cnp.ndarray array):
    """Like `constant`, but views of one array get one storage, so a pass reads them as one."""
    cdef cnp.ndarray top = array
    while cnp.PyArray_BASE(top) and cnp.PyArray_Check(<object>cnp.PyArray_BASE(top)):
        top = <cnp.ndarray>cnp.PyArray_BASE(top)
    cdef Storage storage = storage_of(<PyObject*>top)
    if storage is None:
        storage = constant(top).storage
        register(storage)
    cdef View view = view_like(storage, array, storage.data)
    return constant(array) if view is None else view


cpdef View adopt(cnp.ndarray array, origin=None):
    """Memory that is read on the recording line, for as long as anyone else can reach it."""
    cdef View view = constant(array)
    view.storage.is_exposed, view.storage.origin = True, origin
    return view


cpdef View wrap(cnp.ndarray array, origin=None, bint is_promised=False):
    """Memory that the user has agreed to have read late."""
    cdef View view = adopt(array, origin)
    view.storage.is_opted_in, view.storage.is_promised = True, is_promised
    return view


cdef Read new_read(View view, Storage reader, bint is_urgent):
    cdef PyObject* spare = spare_reads.take()
    cdef Read read = <Read>(owned(spare) if spare else Read.__new__(Read))
    read.view = view
    read.reader, read.is_urgent = <PyObject*>reader, is_urgent
    link(read)
    return read


cdef list reads_of(Storage storage):
    cdef list reads = []
    cdef PyObject* read = storage.first_reader
    while read:
        if (alive := if_alive(read)) is not None:
            reads.append(alive)
        read = (<Read>read).next
    return reads


cdef inline void disown(tuple reads) noexcept:
    if reads is not None:
        for index in range(len(reads)):
            (<Read>PyTuple_GET_ITEM(reads, index)).reader = NULL


cdef inline int link(Read read) except -1:
    cdef Storage storage = read.view.storage
    read.previous = NULL
    read.next = storage.first_reader
    if read.next:
        (<Read>read.next).previous = <PyObject*>read
    storage.first_reader = <PyObject*>read
    storage.read_view_count += read.view.read_count == 0
    read.view.read_count += 1
    return 0 if storage.is_pending or storage.is_frozen else protect(<PyObject*>read)


cdef int protect(PyObject* read) except -1:
    """Lets a write find this read of memory, and a search for piles its storage."""
    cdef Storage storage = (<Read>read).view.storage
    cdef Listing* listing = &(<Read>read).listing
    if (<Read>read).is_urgent:
        return 0
    listing.addresses, listing.read = addresses_of((<Read>read).view), read
    enter(listing)
    if storage.ownership.bytes > SMALL_VIEW and not storage.ownership.storage:
        hold(&storage.ownership, <PyObject*>storage)
    return 0


cdef void unlink(Read read) noexcept:
    cdef Storage storage = read.view.storage
    if read.listing.shelf:
        leave(&read.listing)
    read.view.read_count -= 1
    storage.read_view_count -= read.view.read_count == 0
    if read.next:
        (<Read>read.next).previous = read.previous
    if read.previous:
        (<Read>read.previous).next = read.next
    else:
        storage.first_reader = read.next
        if not read.next and storage.ownership.storage:
            let_go(&storage.ownership)


# An emptied node is like a new one, in every field that is read before it is set.
cdef inline void empty_storage(Storage storage) noexcept:
    if storage.is_frozen and storage.data != <char*>&storage.inline_data:
        PyMem_Free(storage.data)
    if storage.is_registered:
        registered.erase(<uintptr_t><PyObject*>storage.array)
        storage.is_registered = False
    if storage.operation is not None or len(storage.reads):
        stop_waiting(storage)
        disown(storage.reads)
        storage.reads = ()
        storage.operation = None
    if storage.array is not None:
        storage.array = None
    if storage.line is not None:
        storage.line = None
    if storage.element.number < 0:  # A plain dtype keeps nothing alive.
        storage.dtype = None
    if storage.origin is not None or storage.unwrapped is not None or storage.lender is not None:
        storage.origin = storage.unwrapped = storage.lender = None
    storage.is_pending = storage.is_opted_in = storage.is_wrapped = False
    storage.is_exposed = storage.is_frozen = storage.is_promised = False
    storage.data, storage.lent = <char*>NULL, Span(0, 0)
    storage.depth = storage.elements_asked = storage.fused_into = 0
    storage.layout.shape.resize(0)
    storage.layout.strides.resize(0)
    memset(&storage.ownership, 0, sizeof(Ownership))


cdef inline void empty_view(View view) noexcept:
    if view.storage is not None:
        view.storage.view_count -= 1
    view.storage = None
    if view.element.number < 0 or view.last_copy is not None:
        view.dtype = view.last_copy = None
    view.layout.shape.resize(0)
    view.layout.strides.resize(0)


cdef inline void retire_read(PyObject* node) noexcept:
    (<Read>node).view = None
    (<Read>node).watch, (<Read>node).needs_watch = None, False
    spare_reads.retire(node)


cdef void retire_deep_read(PyObject* node) noexcept:
    """It may free a whole chain of steps. The outermost call does that, a read at a time."""
    cdef Freeing* freeing = &freeing_on_this_thread
    (<Read>node).next, freeing.put_off = freeing.put_off, node
    if not freeing.is_under_way:
        freeing.is_under_way = True
        while freeing.put_off:
            node = freeing.put_off
            freeing.put_off = (<Read>node).next
            retire_read(node)
        freeing.is_under_way = False


cdef void release_storage(PyObject* node) noexcept:
    spare_storages.revive(node)
    empty_storage(<Storage>node)
    spare_storages.retire(node)


cdef void release_view(PyObject* node) noexcept:
    spare_views.revive(node)
    empty_view(<View>node)
    spare_views.retire(node)


cdef void release_read(PyObject* node) noexcept:
    spare_reads.revive(node)
    if (<Read>node).view is not None:
        unlink(<Read>node)
        if (<Read>node).view.storage.depth > SHALLOW:
            retire_deep_read(node)
            return
    retire_read(node)


spare_storages.serve(Storage, locked(release_storage))
spare_views.serve(View, locked(release_view))
spare_reads.serve(Read, locked(release_read))
