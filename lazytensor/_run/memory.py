"""What lies behind a storage's array: who owns the memory, and how much of it may be read."""

import mmap

import numpy as np

from lazytensor._graph import Storage


def owner_of(storage: Storage) -> object:
    """The object at the end of the array's chain of bases."""
    owner: object = storage.array
    while True:
        base = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
        if base is None:
            return owner
        owner = base


def has_readable_gaps(storage: Storage) -> bool:
    """Whether the bytes between its elements may be read: foreign memory can have holes."""
    owner = owner_of(storage)
    if isinstance(owner, np.ndarray) and owner.flags.owndata:
        return True
    view = storage.whole()
    span = view.dtype.itemsize
    for stride, extent in sorted(zip(map(abs, view.strides), view.shape, strict=True)):
        if extent > 1 and stride - span >= mmap.PAGESIZE:
            return False
        span += stride * (extent - 1)
    return True
