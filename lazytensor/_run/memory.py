"""What lies behind a storage's array: who owns the memory, and how much of it may be read."""

import mmap
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from lazytensor._graph import Storage

_NOT_FILES = ("/dev/shm/", "/dev/zero", "/memfd:")
_is_file: WeakKeyDictionary[mmap.mmap, bool] = WeakKeyDictionary()


def owner_of(storage: Storage) -> object:
    """The object at the end of the array's chain of bases."""
    owner: object = storage.array
    while True:
        base = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
        if base is None:
            return owner
        owner = base


def is_mapped_file(storage: Storage) -> bool:
    """Whether it lies in a file. Shared and anonymous mappings are memory, and get refilled."""
    owner = owner_of(storage)
    if not isinstance(owner, mmap.mmap):
        return False
    if owner not in _is_file:
        path = _path_mapped_at(storage.whole().address)
        _is_file[owner] = path.startswith("/") and not path.startswith(_NOT_FILES)
    return _is_file[owner]


def _path_mapped_at(address: int) -> str:
    maps = Path("/proc/self/maps")
    for line in maps.read_text(errors="replace").splitlines() if maps.exists() else ():
        extent, *fields = line.split(maxsplit=5)
        low, high = (int(end, 16) for end in extent.split("-"))
        if low <= address < high:
            return "".join(fields[4:])
    return "/"  # Where the system does not say, a mapping counts as a file.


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
