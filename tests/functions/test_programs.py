"""`python -m lazytensor` against `python`: the same output, errors and exit status."""

import re
import subprocess
import sys
import textwrap
import zipapp

import pytest

from tests.safety.processes import on_posix

ARRAYS = """
    import numpy as np

    def blur(u):
        new = np.zeros_like(u)
        new[1:-1] = (u[2:] + u[:-2]) / 2
        return new * 3

    x = np.arange(400_000.0).reshape(800, 500)
    y = blur(x.T * 2 + 1)
"""
ABOUT_ITSELF = """
    import sys
    print(sys.argv, sys.path, __name__, __file__, __package__, __spec__ and __spec__.name)
    print(sorted(globals()), type(__builtins__), type(__loader__), __doc__)
    print(vars(sys.modules["__main__"]) is globals() is locals())
"""
WORKERS = """
    import multiprocessing, sys
    import numpy as np

    x = np.arange(300_000.0) * 2 + 1

    class Part(int):
        def total(self):
            return float((x[self::3] * 2 + 1).max())

    if __name__ == "__main__":
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            print(pool.map(Part.total, map(Part, range(3))))
"""
SCRIPTS = {
    "arrays": ARRAYS + "    print(y.strides, y[::99, ::99].tolist())",
    "globals that change": ARRAYS
    + """
    kept = [x + 1]
    alias = z = x * 2
    x += 1
    z[5] = -1
    class Sees:
        top = (alias * kept[0]).max()
    for turn in range(100):
        x = x + 1 if turn % 40 == 0 else x
    exec("x[0] = z[5]")
    del z
    from math import *
    note: float = floor(x.min())
    print(Sees.top, note, [row.max() for row in (x - alias)[:9]], "z" in dir())
    """,
    "itself": ABOUT_ITSELF,
    "an error": ARRAYS + "    blur(y + x)",
    "a warning": ARRAYS + "    print((1 / x * 2).max())",
    "bad syntax": "x = (",
    "a status": "import atexit, sys; atexit.register(print, 'last'); sys.exit(7)",
    "a message": "raise SystemExit('no luck')",
    "ctrl-c": "raise KeyboardInterrupt",
    "its own hook": "import sys; sys.excepthook = lambda *e: print(e[2].tb_lineno); 1 / 0",
    "a late thread": "import threading; threading.Timer(0.1, lambda: print(__name__)).start()",
}


@pytest.fixture
def run(tmp_path):
    def run(*words, **files):
        for name, text in files.items():
            path = tmp_path / f"{name}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text))
        command = [sys.executable, "-W", "ignore::DeprecationWarning", *words]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        return done.returncode, done.stdout, done.stderr

    return run


def assert_alike(run, *words, **files):
    plain = run(*words, **files)
    assert plain != (0, "", "")
    assert run("-m", "lazytensor", *words) == plain


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script(run, name):
    assert_alike(run, "jobs/job.py", "--profile", "-m", **{"jobs/job": SCRIPTS[name]})


@pytest.mark.parametrize(
    "command", ["-m jobs", "-m jobs.job", "jobs", "jobs.pyz", "-m no", "no.py"]
)
def test_each_way_to_name_a_program(run, tmp_path, command):
    run("-V", **{"jobs/__main__": ABOUT_ITSELF, "jobs/job": ABOUT_ITSELF})
    zipapp.create_archive(tmp_path / "jobs", tmp_path / "jobs.pyz")
    assert_alike(run, *command.split(), "-x")


@pytest.mark.parametrize("method", [pytest.param("fork", marks=on_posix), "spawn"])
@pytest.mark.parametrize("command", ["job.py", "-m job"])
def test_workers(run, command, method):
    assert_alike(run, *command.split(), method, job=WORKERS)


def test_array_code_fuses_as_under_the_decorator(run):
    _, output, report = run("-m", "lazytensor", "--profile", "job.py", job=ARRAYS)
    assert not output
    assert re.search(r" 1  job.py:10  y = blur", report)
    assert "left to NumPy" not in report


def test_the_page_shows_the_source_as_text(run, tmp_path):
    job = ARRAYS + "    import os; os.chdir('..')  # <script>\n    1 / 0"
    assert run("-m", "lazytensor", "--profile", "seen.html", "job.py", job=job)[0] == 1
    page = (tmp_path / "seen.html").read_text("utf-8")
    assert "y = blur(x.T * 2 + 1)" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page


def test_inexact_results_are_close(run):
    job = "import numpy as np; print(*np.log(np.arange(1, 99_999, dtype='f4') * 3)[::100].tolist())"
    exact, inexact = (
        run(*way, "job.py", job=job)[1].split() for way in ([], ["-m", "lazytensor", "--inexact"])
    )
    assert exact != inexact
    assert [*map(float, inexact)] == pytest.approx([*map(float, exact)], rel=1e-6)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "name a script"),
        ("-m", "name a script"),
        ("--fast job.py", "unrecognized arguments: --fast"),
        ("--profile=job.py job.py", "must end in .html"),
        ("--profile=nowhere/a.html job.py", "cannot write the profile"),
    ],
)
def test_a_bad_command_is_refused_before_anything_runs(run, command, message):
    status, output, error = run("-m", "lazytensor", *command.split(), job="print('ran')")
    assert (status, output) == (2, "")
    assert message in error
