"""Jobs that cannot be done fail quickly, and leave everything usable."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

import lazytensor as lt
from tests.safety.processes import on_linux, output_of, unemulated, unsanitized
from tests.support import assert_same_bits, snippets

TOO_BIG = """
    np.broadcast_to(x, (2**40, 2**40)) | np.broadcast_to(x, (2**70,)) | long[:, None] + long
    np.broadcast_to(x.astype('u1'), (2**61,)).astype('c16') | x.reshape(2**62, 4, -1)
    np.concatenate([np.broadcast_to(x, (2**59,))] * 40)
    np.stack([np.broadcast_to(x, (2**59,))] * 40)
    np.pad(x, 2**62) | np.pad(x, 2**63 - 1) | np.expand_dims(x, tuple(range(64)))
    lt.asarray(as_strided(np.ones(1), (2**20, 2**20), (2**62, 2**62)))
    lt.asarray(as_strided(np.ones(1), (3,), (-(2**63),)))
    lt.interleave_blocked(x[None], 2**40, 2**40) | lt.convert_layout(x, 'C', f'C{10**18 - 1}c')
"""


@pytest.mark.parametrize("code", snippets(TOO_BIG))
def test_shapes_and_strides_that_overflow(code):
    x = lt.asarray(np.ones(1))
    names = {"x": x, "long": np.broadcast_to(x, (2**35,)), "as_strided": as_strided}
    with pytest.raises((ValueError, OverflowError)):
        eval(code, {"np": np, "lt": lt, **names})


def test_a_huge_step_over_one_element_is_harmless():
    x = lt.asarray(np.arange(6.0).reshape(2, 3))
    assert ((x + 1)[:: 2**62, :: -(2**62)] * 2).tolist() == [[6]]


@unsanitized
@pytest.mark.parametrize(
    "code", snippets("y.materialize() | y.T.copy() | np.sort(y) | y.sum(axis=()).materialize()")
)
def test_a_result_that_cannot_be_allocated(code):
    y = np.broadcast_to(lt.asarray(np.ones(1)), (2**28, 2**28)) + 1
    with pytest.raises(MemoryError):
        eval(code, {"np": np, "y": y})
    assert y[5, :2].tolist() == [2, 2]


def test_an_enormous_job_is_planned_without_enormous_tables():
    column = lt.asarray(np.ones(3))
    y = np.broadcast_to(column, (2**25, 2**25 + 1, 3)).T * 2
    assert lt.explain(y).passes == lt.explain(y.sum(axis=1)).passes == 1


@on_linux
@unsanitized
@unemulated
def test_running_out_of_memory_between_passes():
    code = """
        import resource
        lt.set_num_threads(1)
        a = np.arange(2.0**23).reshape(2, -1)
        x = lt.asarray(a)
        y = x - x.max(axis=0)
        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + a.nbytes + (8 << 20), limits[1]))
        try:
            y.materialize()
        except MemoryError:
            resource.setrlimit(resource.RLIMIT_AS, limits)
            print(np.array_equal(y, a - a.max(axis=0)))
    """
    assert output_of(code) == "True"


@on_linux
@unsanitized
@unemulated
def test_a_write_whose_snapshot_does_not_fit_writes_nothing():
    code = """
        import resource
        x = lt.asarray(np.ones(2**23))
        y = x * 2
        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + (8 << 20), limits[1]))
        try:
            x += 1
        except MemoryError:
            resource.setrlimit(resource.RLIMIT_AS, limits)
            print(float(x.max()), float(y.max()))
    """
    assert output_of(code) == "1.0 2.0"


def test_a_warning_turned_into_an_error_leaves_the_tensor_usable(each_engine):
    a = np.arange(-50_000.0, 50_000.0)
    y = 1 / lt.asarray(a)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(RuntimeWarning, match="divide by zero"):
            y.materialize()
        warnings.simplefilter("ignore")
        assert_same_bits(y, 1 / a)


def test_a_failed_write_in_place_leaves_nothing_behind():
    x = lt.asarray(np.array([0.0, 2.0]))
    before = x + 0
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(RuntimeWarning) as kept:  # Its traceback holds the unfinished value.
            x /= 0.0
    x[...] = 4
    assert (before.tolist(), (x + 1).tolist()) == ([0, 2], [5, 5])
    assert kept.tb is not None


@settings(max_examples=settings().max_examples * 6)
@given(st.lists(st.tuples(st.integers(1, 4), st.integers(-25, 25)), min_size=1, max_size=4))
def test_a_destination_is_refused_exactly_when_its_elements_overlap(axes):
    shape, strides = zip(*axes, strict=True)
    memory = np.zeros(1000, np.uint8)
    out = np.ndarray(shape, "u2", memory, 500, strides)
    offsets = sorted(np.dot(index, strides) for index in np.ndindex(shape))
    values = np.arange(1, out.size + 1, dtype="u2").reshape(shape)
    if (np.diff(offsets) < 2).any():
        with pytest.raises(ValueError, match="overlap one another"):
            lt.asarray(values).materialize(out=out)
        assert not memory.any()
    else:
        assert_same_bits(lt.asarray(values).materialize(out=out), values)


def test_strides_that_pose_a_hard_subset_sum_problem():
    # Conway and Guy's sets: no two subsets have the same sum, though the numbers are close.
    sequence = [0, 1]
    for n in range(1, 18):
        sequence.append(2 * sequence[n] - sequence[n - round((2 * n) ** 0.5)])
    strides = [sequence[-1] - term for term in sequence[:-1]]
    out = np.ndarray((2,) * 18, "u1", np.zeros(sum(strides) + 1, "u1"), 0, strides)
    x = lt.asarray(out)
    before = x[0] + 1
    values = np.random.default_rng(0).integers(0, 256, out.shape, "u1")
    x[...] = values
    x[1] += x[0]
    assert_same_bits(out, np.stack([values[0], values[0] + values[1]]))
    assert (np.asarray(before) == 1).all()


def test_a_long_reduction_has_room_for_its_partial_results_at_64_axes(each_engine):
    a = np.arange(400_000).reshape((2,) + (1,) * 62 + (-1,))
    assert_same_bits(lt.asarray(a).sum(axis=-1), a.sum(axis=-1))
