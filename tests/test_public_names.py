"""A public name is kept for good, so adding or removing one has to be done here as well."""

import inspect
import pickle
import pkgutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import lazytensor as lt

OWN = """
    LazyTensor Plan StaleSourceError __version__ convert_layout deinterleave_blocked empty_cache
    explain fuse get_num_threads interleave_blocked map_axis map_mask map_permutation materialize
    pixelwise_multiply profile relayout Report set_num_threads show_config load_ipython_extension
"""
STANDARD = """
    __array_api_version__ __array_namespace_info__ abs acos acosh add all any arange argmax
    argmin argsort asarray asin asinh astype atan atan2 atanh bitwise_and bitwise_invert
    bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor bool broadcast_arrays
    broadcast_shapes broadcast_to can_cast ceil clip complex128 complex64 concat conj copysign
    cos cosh count_nonzero cumulative_prod cumulative_sum diff divide e empty empty_like equal
    exp expand_dims expm1 eye fft finfo flip float32 float64 floor floor_divide from_dlpack full
    full_like greater greater_equal hypot iinfo imag inf int16 int32 int64 int8 isdtype isfinite
    isin isinf isnan less less_equal linalg linspace log log10 log1p log2 logaddexp logical_and
    logical_not logical_or logical_xor matmul matrix_transpose max maximum mean meshgrid min
    minimum moveaxis multiply nan negative newaxis nextafter nonzero not_equal ones ones_like
    permute_dims pi positive pow prod real reciprocal remainder repeat reshape result_type roll
    round searchsorted sign signbit sin sinh sort sqrt square squeeze stack std subtract sum
    take take_along_axis tan tanh tensordot tile tril triu trunc uint16 uint32 uint64 uint8
    unique_all unique_counts unique_inverse unique_values unstack var vecdot where zeros
    zeros_like
"""
FROM_NUMPY = "cross cumprod cumsum einsum float16 gradient lib median pad quantile transpose"
LINALG = """
    LinAlgError cholesky cross det diagonal eig eigh eigvals eigvalsh inv matmul matrix_norm
    matrix_power matrix_rank matrix_transpose outer pinv qr slogdet solve svd svdvals tensordot
    trace vecdot vector_norm
"""
FFT = """
    fft fftfreq fftn fftshift hfft ifft ifftn ifftshift ihfft irfft irfftn rfft rfftfreq rfftn
"""
TENSOR = """
    T all any argmax argmin argpartition argsort astype base byteswap choose clip compress conj
    conjugate copy ctypes cumprod cumsum data device diagonal dot dtype dump dumps fill flags flat
    flatten getfield imag item itemsize mT materialize max mean min nbytes ndim nonzero partition
    prod put ravel real repeat reshape resize round searchsorted setfield setflags shape size sort
    squeeze std strides sum swapaxes take to_device to_numpy tobytes tofile tolist trace transpose
    var view
"""
MODULES = {
    lt: OWN + STANDARD + FROM_NUMPY,
    lt.linalg: LINALG,
    lt.fft: FFT,
    lt.lib: "stride_tricks",
    lt.lib.stride_tricks: "sliding_window_view",
}


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_a_module_exports_exactly_these_names(module):
    assert sorted(module.__all__) == sorted(MODULES[module].split())


def public(names):
    return {name for name in names if not name.startswith("_")}


def test_the_package_shows_nothing_else():
    assert public(dir(lt)) <= set(lt.__all__)


def test_every_other_module_is_private():
    found = {module.name for module in pkgutil.walk_packages(lt.__path__, "lazytensor.")}
    assert {name for name in found if "._" not in name} == {
        module.__name__ for module in MODULES if module is not lt
    }


def test_a_tensor_has_exactly_these_attributes_each_with_a_docstring():
    assert public(dir(lt.asarray(0))) == set(TENSOR.split())
    assert [name for name in TENSOR.split() if not getattr(lt.LazyTensor, name).__doc__] == []


def test_a_tensor_has_every_attribute_of_an_ndarray():
    removed = {"itemset", "newbyteorder", "ptp"}  # NumPy 2.3 lists them, only to raise.
    assert public(dir(np.ndarray)) - removed <= set(TENSOR.split())


def test_a_plan_has_exactly_these_attributes():
    plan = lt.explain(lt.asarray([[1, 2], [3, 4]]).T)
    assert public(dir(plan)) == {"isa", "passes", "transpose"}
    assert plan.transpose._fields == ("batch", "m", "n", "c", "stride_m")


def test_a_report_has_exactly_these_attributes():
    with lt.profile() as report:
        lt.materialize(lt.asarray([1, 2]) + 1)
    assert public(dir(report)) == {"events", "rest"}
    assert " ".join(report.events[0]._fields) == "kind what reason file line seconds bytes"


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_function_has_its_name_and_a_docstring_and_pickles(module):
    for name in module.__all__:
        function = getattr(module, name)
        if inspect.isfunction(function):
            assert function.__name__ == name
            assert function.__doc__, name
            assert pickle.loads(pickle.dumps(function)) is function


def test_the_version_is_the_projects():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert lt.__version__ == project["version"]
