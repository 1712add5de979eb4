"""A write to an unfilled array waits. Any other first fills what reads its target."""

cimport numpy as cnp

from ..graph cimport address_index
from ..graph.nodes cimport Read, addresses_of, constant, reader_of, reads_of
from ..run.evaluate cimport compute
from ..run.overlap cimport may_overlap, overlaps_itself
from ..run.readers cimport detach, detach_cheaply, find_readers
from ..run.writes cimport assign, redefine, write
from .lines cimport claim, is_overdrawn, warnings_raise
from .unfilled cimport (
    Entry, as_ndarray, barrier, compute_values, enter_engine, fill, has_unfilled, is_held,
    leave_engine, owns_memory, view_of_array,
)

cnp.import_array()


cdef bint write_value(Table table, View value, cnp.ndarray array) except -1:
    """False if nothing has been written, and NumPy is to do it."""
    cdef View target = view_of_array(table, array)
    cdef str reason = "it is written to memory that others can see"
    if not target.writeable or overlaps_itself(target):
        return False
    if value.storage.is_pending and claim(table, value.storage) and warnings_raise():
        return False
    if redefine(target, value):
        claim(table, target.storage)
        if is_overdrawn(table):
            barrier(table, "many steps were waiting")
        return True
    before_write(table, array, value.storage if value.storage.is_pending else None)
    if value.storage.is_pending:
        compute_values(table, [value.storage], reason, True)
    if target.storage.lender is None:
        write(value, target)
    else:
        assign(value, target, True)  # A file may have to be written in blocks.
    return True


cdef int before_write(Table table, cnp.ndarray target, Storage value=None) except -1:
    """Fills the target, and whatever still has to read it but temporaries and the value."""
    cdef View written
    if address_index.is_empty() and not has_unfilled(table) or not cnp.PyArray_SIZE(target):
        return 0
    previous = enter_engine(table)
    try:
        fill(table, target, "a part of it is written")
        written = constant(target)
        if table.reads_lent_memory and not owns_memory(written.storage):
            barrier(table, "memory is written that may be mapped twice")
            if value is not None:
                compute(value, "memory is written that may be mapped twice")
        if not detach_cheaply(addresses_of(written)):
            if not fill_readers(table, written):
                detach(constant(as_ndarray(target)))
    finally:
        leave_engine(table, previous)
    return 0


cdef bint fill_readers(Table table, View written) except -1:
    """False if there are other readers too: tensors, or the arrays of another thread."""
    cdef list reads = find_readers(addresses_of(written)) or [], held = []
    cdef set passed = set()
    cdef bint are_all_ours = True
    cdef Read read
    cdef Storage reader
    reads = [
        read for read in reads if read.view.storage.is_pending or may_overlap(read.view, written)
    ]
    while reads:
        read = reads.pop()
        reader = reader_of(read)
        if reader is None or reader in passed:
            continue
        passed.add(reader)
        if reader.home is not None and (<Entry>reader.home).table is not table:
            are_all_ours = False
        elif is_held(reader):
            held.append(reader)
        else:
            are_all_ours &= reader.line is not None
            reads += reads_of(reader)
    if held:
        compute_values(table, held, "what it reads is about to be written")
    return are_all_ours
