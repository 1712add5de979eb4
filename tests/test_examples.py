"""Each example checks its own result against NumPy, and says so."""

import importlib.util
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"
NEEDS = {
    "dask_zarr.py": ["distributed", "zarr"],
    "demo.py": ["skimage"],
    "opencv_onnx.py": ["cv2", "onnx", "onnxruntime", "skimage"],
    "sklearn_scipy.py": ["sklearn"],
    "torch_dataloader.py": ["torch"],
    "xarray_apply_ufunc.py": ["xarray"],
    "xarray_dask.py": ["dask", "xarray"],
}


def run(name, *arguments):
    for library in NEEDS[name]:
        if importlib.util.find_spec(library) is None:
            pytest.skip(f"could not import {library!r}")
    command = [sys.executable, EXAMPLES / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_an_example_agrees_with_numpy(name):
    result = run(name)
    assert result.returncode == 0, result.stderr
    assert "NumPy's" in result.stdout


def test_the_demo_takes_a_grey_photograph(tmp_path):
    image = pytest.importorskip("PIL.Image")
    image.fromarray(np.arange(35, dtype=np.uint8).reshape(5, 7)).save(tmp_path / "my photo.png")
    output = run("demo.py", tmp_path / "my photo.png").stdout
    assert "7 x 5" in output
    assert "has NumPy's bits" in output


def test_the_demo_names_a_file_that_is_no_image():
    result = run("demo.py", __file__)
    assert result.returncode == 2
    assert f"cannot read {__file__} as an image" in result.stderr
