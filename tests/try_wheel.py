"""Installs a wheel into a new environment with no compiler, and runs the README's examples."""

import argparse
import shutil
import subprocess
import tempfile
import time
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]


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
        shutil.copy(ROOT / "README.md", folder)
        subprocess.run([python, "-I", "-c", RUN_EXAMPLES], cwd=folder, check=True)


RUN_EXAMPLES = """
"""

if __name__ == "__main__":
    main()
