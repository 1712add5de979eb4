"""The libraries that are timed, each in a module that only its own worker imports.

A module has ``VERSION`` and ``jobs(case, inputs)``. That returns every way worth trying to do the
case, as calls that each produce a new C-contiguous result; the fastest counts. An empty list means
that the library cannot do the case.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

Job = Callable[[], Any]

# The contenders that are not peers: this build, another build, and a plain copy.
LAZYTENSOR, AGAINST, LIMIT = "lazytensor", "against", "limit"


def with_out(build: str) -> str:
    """Return the name of the column in which a build writes to an existing array."""
    return f"{build}_out"


def with_asarray(build: str) -> str:
    """Return the name of the column in which a build is given tensors, without `lt.fuse`."""
    return f"{build}_asarray"


def with_constant(build: str) -> str:
    """Return the name of the column in which those tensors are promised not to change."""
    return f"{build}_constant"


class Peer(NamedTuple):
    """A library to compare with."""

    label: str
    package: str


PEERS = {
    "numpy": Peer("NumPy", "numpy"),
    "torch": Peer("PyTorch", "torch"),
    "jax": Peer("JAX", "jax"),
    "opencv": Peer("OpenCV", "cv2"),
    "numexpr": Peer("numexpr", "numexpr"),
    "torch_compile": Peer("torch.compile", "torch"),
}
