"""What Python code needs of the operating system: the machine, forks, paths and mapped files."""

from libc.stdint cimport int64_t, uintptr_t
from libcpp.string cimport string

import mmap
import os
import re
import sys
from contextlib import suppress


cdef extern from "system/system.h":
    int64_t ask_memory_size "lt::system::memory_size"()
    int64_t ask_cache_size "lt::system::cache_size"(int) except +
    string file_mapped_at "lt::system::file_mapped_at"(uintptr_t) except +


cdef tuple NOT_FILES = (b"/dev/shm/", b"/dev/zero", b"/memfd:")


def memory_size():
    return ask_memory_size()


def cache_sizes():
    """By level. Those that the system does not give are left out."""
    return {level: size for level in (1, 2, 3) if (size := ask_cache_size(level))}


def after_fork(callback):
    """Has it called in each child, where the system has forks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=callback)


def script_path(given):
    """The name that Python gives a script. Only on Windows does it tidy it."""
    return os.path.abspath(given) if os.name == "nt" else os.path.join(os.getcwd(), given)


def will_need(mapping, start, length):
    """Asks for some of a mapped file to be read, where the system takes such hints."""
    if hasattr(mmap, "MADV_WILLNEED"):
        mapping.madvise(mmap.MADV_WILLNEED, start, length)


def _listed_regions(bytes containing=b""):
    """The start, end, permissions, offset, file and path of each, in order. Only Linux has them."""
    with suppress(OSError), open("/proc/self/maps", "rb") as lines:
        for line in lines:
            if containing in line:
                extent, access, offset, device, inode, *path = line.rstrip(b"\n").split(None, 5)
                start, end = [int(address, 16) for address in extent.split(b"-")]
                file = (device, inode) if inode != b"0" else None
                yield start, end, access, int(offset, 16), file, b"".join(path)


def describe_mappings(list mappings):
    """For each pair of an address and its `mmap`, sorted by address, gives three things.

    They are the address that the start of its file would have; what is the same for any mappings
    that may share memory, or None; and the file's path, or None if it is not on a disk.
    """
    cdef list described = []
    regions = _listed_regions() if sys.platform == "linux" else iter(())
    region = next(regions, None)
    for address, mapping in mappings:
        while region is not None and region[1] <= address:
            region = next(regions, None)
        if region is not None and region[0] <= address:
            start, _, _, offset, file, path = region
            is_on_disk = path.startswith(b"/") and not path.startswith(NOT_FILES)
            described.append((start - offset, file, path if is_on_disk else None))
        else:
            described.append(describe_unlisted(address, mapping))
    return described


cdef tuple describe_unlisted(address, mapping):
    """Shared memory has no name here, so any two such mappings are taken to be of one block."""
    offset = re.search(r"offset=(\d+)", mmap.mmap.__repr__(mapping))  # Nothing else gives it.
    origin = address - (int(offset[1]) if offset else 0)
    cdef bytes path = file_mapped_at(address)
    try:
        status = os.stat(path)
    except OSError:
        return origin, (path,), path or None
    return origin, (status.st_dev, status.st_ino), path


def is_only_read(tuple file):
    """Whether it is known that this process has no mapping by which to write to the file."""
    is_listed = len(file) == 2 and isinstance(file[1], bytes)
    regions = _listed_regions(file[1]) if is_listed else ()
    accesses = [access for _, _, access, _, other, _ in regions if other == file]
    return bool(accesses) and not any([b"w" in access for access in accesses])
