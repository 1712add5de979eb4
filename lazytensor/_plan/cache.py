"""Bounded caches for plans: on small arrays, planning would be the whole cost."""

from collections.abc import Hashable
from typing import Any, Generic, TypeVar

_Value = TypeVar("_Value")
_caches: list["BoundedCache[Any]"] = []


class BoundedCache(Generic[_Value]):
    """Starts afresh when full. That needs no lock, and no bookkeeping on a hit."""

    def __init__(self, most_bytes: int) -> None:
        self._entries: dict[Hashable, _Value] = {}
        self._most_bytes = most_bytes
        self._bytes = 0
        self.get = self._entries.get
        _caches.append(self)

    def put(self, key: Hashable, value: _Value, size: int) -> None:
        if self._bytes + size > self._most_bytes:
            self.clear()
        self._entries[key] = value
        self._bytes += size

    def clear(self) -> None:
        self._entries.clear()
        self._bytes = 0


def clear() -> None:
    for cache in _caches:
        cache.clear()
