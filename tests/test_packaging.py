"""What goes into a wheel. The compiled modules are left out, so that this takes seconds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.skipif(not (ROOT / "meson.build").exists(), reason="needs the build's own files")
def test_all_the_sources_are_installed_and_no_bytecode(tmp_path):
    pytest.importorskip("mesonbuild")
    shutil.copy(ROOT / "meson.build", tmp_path)
    package = shutil.copytree(
        ROOT / "lazytensor", tmp_path / "lazytensor", ignore=shutil.ignore_patterns("__pycache__")
    )
    sources = {path.relative_to(package) for path in package.rglob("*") if path.is_file()}
    for folder in {package / path.parent for path in sources}:
        (folder / "__pycache__").mkdir()
        (folder / "__pycache__/stale.pyc").touch()
    (tmp_path / "_ext").mkdir()
    (tmp_path / "_ext/meson.build").touch()
    tools = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command in ["setup build -Dpython.bytecompile=-1", "install -C build --destdir staged"]:
        subprocess.run(["meson", *command.split()], cwd=tmp_path, env=tools, check=True)
    (installed,) = (tmp_path / "build/staged").rglob("lazytensor")
    assert {p.relative_to(installed) for p in installed.rglob("*") if p.is_file()} == sources
