"""The limits of the machine, and jobs on files that exceed them."""

from lazytensor._native.run import writes
from lazytensor._system import out_of_core


def register() -> None:
    writes.use_blocks(out_of_core.write_in_blocks)
