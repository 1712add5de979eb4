"""Installs a wheel into a new environment with no compiler, and runs the README's examples."""

import argparse
import re
import subprocess
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHECK = """
np.testing.assert_array_equal(result, prepare.__wrapped__(batch), strict=True)
print("The README's example gives NumPy's result, from", lt.__file__)
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel.resolve()
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python = Path(folder, "bin/python")
        started = time.perf_counter()
        install = ["-m", "pip", "install", "--quiet", "--only-binary", ":all:", wheel]
        subprocess.run([python, *install], check=True)
        print(f"{wheel.name} and NumPy were installed in {time.perf_counter() - started:.1f} s")
        blocks = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "README.md").read_text("utf-8"))
        subprocess.run([python, "-I", "-c", "\n".join([*blocks, CHECK])], cwd=folder, check=True)


if __name__ == "__main__":
    main()
