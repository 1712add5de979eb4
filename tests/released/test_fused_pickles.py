"""Fused functions as commit 9413f56 pickled them. Never regenerate them.

A row of `fused_pickles.txt` is the pickler, an expression, and the pickle in base64, with tabs
between. They were made on Python 3.11, in a script that defined what `SCRIPT` does.
"""

import sys
from pathlib import Path

import pytest

from tests.safety.processes import output_of

TABLE = Path(__file__).parent / "fused_pickles.txt"
SCRIPT = """
def plain(x, gain=2):
    return x * gain

@lt.fuse
def decorated(x):
    return x * 2

def rebound(x):
    return x * 2

rebound = lt.fuse(rebound)

class Model:
    @lt.fuse
    def method(self, x):
        return x * 2
"""
CHECK = """
import base64, pickle
x = np.arange(100_000)
for stored in {}:
    function = pickle.loads(base64.b64decode(stored))
    with lt.profile() as report:
        result = function(x)
    print(np.array_equal(result, x * 2) and len(report.events))
"""


def check(pickler, script):
    rows = [row.split("\t") for row in TABLE.read_text().splitlines()]
    stored = [data for name, _, data in rows if name == pickler]
    assert len(stored) >= 5
    assert output_of(script + CHECK.format(stored)).split() == ["1"] * len(stored)


def test_those_that_pickle_stored_by_name():
    check("pickle", SCRIPT)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="they hold Python 3.11's bytecode")
def test_those_that_cloudpickle_stored_whole():
    check("cloudpickle", "")
