"""Parses layout strings such as "NHWC" and "OIHW8i8o"."""

import re
from dataclasses import dataclass
from functools import lru_cache

_AXIS = re.compile(r"([A-Z])|([0-9]+)([a-z])")
_BLOCK_DIGITS = 18  # Any longer number may not fit an array's extent.


@dataclass(frozen=True, slots=True)
class NamedLayout:
    """One letter an axis: a capital, or a small one for the inner block of that capital."""

    text: str
    axes: str
    blocks: tuple[tuple[str, int], ...]  # Each blocked capital with its block size, sorted.

    @property
    def capitals(self) -> str:
        """The axes that there would be without blocks."""
        return "".join(filter(str.isupper, self.axes))


def parse_pair(call: str, src: object, dst: object) -> tuple[NamedLayout, NamedLayout]:
    """Two layouts of the same capitals. `call` is the public function, for messages."""
    source, target = parse_layout(call, "src", src), parse_layout(call, "dst", dst)
    if unmatched := set(source.capitals) ^ set(target.capitals):
        raise ValueError(
            f"{call}: src {src!r} and dst {dst!r} must name the same axes, "
            f"but only one of them has {', '.join(sorted(unmatched))}"
        )
    return source, target


def parse_layout(call: str, argument: str, text: object) -> NamedLayout:
    """The layout that `text` spells, or an error that names the call and its argument."""
    if not isinstance(text, str):
        raise TypeError(f"{call}: {argument} must be a layout string such as 'NCHW', got {text!r}")
    try:
        return _parse(str(text))
    except ValueError as error:
        raise ValueError(
            f"{call}: {argument} {text!r} is not a layout: {error}; "
            "write distinct capitals and optional blocks, as in 'NHWC' or 'NCHW8c'"
        ) from None


@lru_cache(maxsize=256)
def _parse(text: str) -> NamedLayout:
    if not text:
        raise ValueError("it is empty")
    axes, blocks, position = "", {}, 0
    while position < len(text):
        match = _AXIS.match(text, position)
        if match is None:
            raise ValueError(f"{text[position]!r} at position {position} starts no axis")
        capital, digits, small = match.groups()
        letter = capital or small
        if letter in axes:
            raise ValueError(f"{letter!r} appears twice")
        if small:
            if len(digits) > _BLOCK_DIGITS or int(digits) < 1:
                raise ValueError(f"the size of block {match[0]!r} must be from 1 to 10**18 - 1")
            blocks[small.upper()] = int(digits)
        axes += letter
        position = match.end()
    for capital in blocks:
        if capital not in axes:
            raise ValueError(f"block {capital.lower()!r} has no axis {capital!r}")
    return NamedLayout(text, axes, tuple(sorted(blocks.items())))
