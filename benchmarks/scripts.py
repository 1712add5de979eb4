"""Time scripts under `python -m lazytensor`, as multiples of their speed under `python`.

Each times itself, so the start of the interpreter and the imports are left out.
"""

import inspect
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import display, small_work, system
from benchmarks.turns import median_ratio, take_turns

_SETUP = "import time, numpy as np\n" + "".join(
    map(inspect.getsource, (small_work.collatz, small_work.fibonacci))
)
_ARRAYS = "x = np.random.default_rng(0).random((2000, 2000), np.float32)\n"
_SCRIPTS = {
    "a loop at the top level": ("", "n = 0\nfor k in range(1_000_000):\n    n += k % 7"),
    "loops in a function": ("", "collatz(20_000)"),
    "recursion": ("", "fibonacci(30)"),
    "methods": (
        "class Tally:\n    n = 0\n    def add(self, k):\n        self.n += k\n",
        "tally = Tally()\n[tally.add(k) for k in range(1_000_000)]",
    ),
    "small arrays": ("x = np.ones(10)\n", "for k in range(50_000):\n    x = x * 0.5 + 1"),
    "large arrays at the top level": (
        _ARRAYS,
        "for k in range(10):\n    y = (x - 0.45) / 0.225 * x + 1",
    ),
    "large arrays in a function": (
        _ARRAYS + "def step(x):\n    y = x - 0.45\n    y /= 0.225\n    return y * x + 1\n",
        "for k in range(10):\n    y = step(x)",
    ),
}


def _seconds(*words: str | Path) -> float:
    return float(subprocess.check_output([sys.executable, *words]))


def _speedup(script: Path, setup: str, work: str, turns: int) -> float:
    timed = f"start = time.perf_counter()\n{work}\nprint(time.perf_counter() - start)"
    script.write_text(f"{_SETUP}{setup}{timed}")
    ways = {"plain": [], "fused": ["-m", "lazytensor"]}
    seconds = take_turns({who: partial(_seconds, *way, script) for who, way in ways.items()}, turns)
    return median_ratio(seconds["plain"], seconds["fused"])


def main() -> int:
    """Run the command."""
    args = system.parser("benchmarks.scripts", __doc__).parse_args()
    system.enter(args.threads, args.allocator)
    with TemporaryDirectory() as folder:
        rows = [
            [name, display.figure(_speedup(Path(folder, "job.py"), *parts, args.turns))]
            for name, parts in _SCRIPTS.items()
        ]
    table = display.markdown_table(["script", "x plain Python"], rows)
    print(display.paragraphs(f"{system.describe(args.threads, args.allocator)}.", table))
    return 0


if __name__ == "__main__":
    sys.exit(main())
