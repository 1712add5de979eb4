"""`%%fuse`, in a real kernel."""

import re

import pytest

manager = pytest.importorskip("jupyter_client.manager")
pytest.importorskip("ipykernel")

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:jupyter")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Gives the content of a cell's messages, by their type."""
    folder = tmp_path_factory.mktemp("kernel")
    kernel = manager.KernelManager(transport="ipc", ip=str(folder / "k"))
    kernel.start_kernel(cwd=folder)
    client = kernel.client()
    client.start_channels()

    def run(cell):
        messages = []
        client.execute_interactive(cell, output_hook=messages.append, timeout=300)
        kept = (each for each in messages if each["msg_type"] not in ("status", "execute_input"))
        return {each["msg_type"]: each["content"] for each in kept}

    try:
        client.wait_for_ready(timeout=300)
        assert not run("%load_ext lazytensor\nimport numpy as np\nx = np.arange(300_000.0)")
        yield run
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def value_of(messages):
    return messages["execute_result"]["data"]["text/plain"]


def test_a_cell_shares_its_variables_and_shows_its_last_value(run):
    cell = "y = (x * 2 + 1)[::-1] / 4\nhere = %pwd\ny[:3], y.strides"
    assert value_of(run(f"%%fuse\n{cell}")) == value_of(run("y[:3], y.strides"))
    assert value_of(run("y[:3], y.strides")) == value_of(run(cell))
    assert not run("%%fuse\nx + 1;")


def test_a_profile_shows_the_lines_of_the_cell(run):
    shown = run("%%fuse --profile --inexact\ny = np.exp(-x) * 2 + 1")["display_data"]["data"]
    assert "1 pass" in shown["text/plain"]
    assert re.search(r">2</td>.{,200}y = np.exp", shown["text/html"])


def test_an_error_shows_its_line_and_keeps_what_came_before(run):
    error = run("%%fuse\nearly = x * 3\nearly + np.ones(2)")["error"]
    assert error["ename"] == "ValueError"
    assert re.search(r"-> 3 early \+", re.sub(r"\x1b\[[\d;]*m", "", "".join(error["traceback"])))
    assert value_of(run("float(early[-1])")) == "899997.0"


def test_a_bad_option_is_refused(run):
    assert "unrecognized arguments: --fast" in run("%%fuse --fast\nprint(1)")["stream"]["text"]
