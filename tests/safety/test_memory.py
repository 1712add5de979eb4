"""Memory stays bounded: in a pass, in a loop, and over a long life."""

import weakref

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.processes import on_linux, output_of, unsanitized
from tests.support import assert_same_bits, snippets
from tests.support.plans import passes_for, work_since

MIB = 1 << 20

JOBS = """
    x.T | x.transpose(2, 0, 1) | x.transpose(1, 0, 2)[::-1, ::2] | x.T.astype('c16') * 2
    np.exp(x.T / 255) | x[..., 0].T * x[..., 1] + x[::-1, ::-1, 2].T | np.pad(x.T, 1)
    sum(x[i : i - 30, :, 0].T.astype('f8') for i in range(30))
    sum(x[i : i - 30].T for i in range(30)) | x.reshape((2,) * 20 + (3,)).T
    x.astype('>f8').T | (x[..., 0].T > 1) & (x[..., 1] > 2)
"""


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
@pytest.mark.parametrize("job", snippets(JOBS))
@pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")
def test_a_thread_needs_under_a_megabyte_of_scratch(job, dtype):
    result = eval(job, {"np": np, "x": lt.asarray(np.empty((1024, 1024, 3), dtype))})
    assert max(r.scratch_bytes for one in passes_for(result) for r in one.regions) < MIB


@on_linux
@unsanitized
def test_a_pass_into_a_given_array_takes_under_a_megabyte_a_thread():
    code = """
        a, out = np.ones((3000, 3000), "f4"), np.ones((3000, 3000), "f4")
        jobs = [lambda x: x.T, lambda x: np.exp(x.T) * x + 1]
        lt.set_num_threads(1)
        [job(lt.asarray(a[:900, :900])).materialize(out=out[:900, :900]) for job in jobs]
        lt.set_num_threads(4)
        before = status("VmHWM")
        [job(lt.asarray(a)).materialize(out=out) for job in jobs]
        print(status("VmHWM") - before)
    """
    assert int(output_of(code)) < 4 * MIB


@pytest.mark.parametrize(
    "step",
    [
        lambda total, frame: total + frame,
        lambda total, frame: total * 1 + lt.asarray(frame).T,
        lambda total, frame: np.maximum(total, frame[::-1]) + (lt.asarray(frame) > 0),
        lambda total, frame: total + lt.asarray(frame).max(),
    ],
)
def test_a_loop_keeps_few_of_its_frames(step):
    total, frames, most = lt.asarray(np.zeros((1024, 1024))), [], 0
    for _ in range(40):
        frame = np.ones((1024, 1024))
        frames.append(weakref.ref(frame))
        total = step(total, frame)
        most = max(most, sum(ref() is not None for ref in frames))
    assert most <= 8
    assert total[3, 5] in (40, 41)


def test_sources_that_the_caller_holds_do_not_force_an_evaluation():
    sources = [lt.asarray(np.zeros((2048, 2048))) for _ in range(6)]
    total = sum(source.T for source in sources)
    [one] = passes_for(total)
    assert {operand.storage for operand in one.regions[0].sources} == {
        source._view.storage for source in sources
    }


def test_a_wide_graph_is_not_planned_once_for_each_of_its_parts():
    a, work = np.arange(1200).reshape(400, 3), work_since()
    assert_same_bits(np.stack([row.sum() for row in lt.asarray(a)]), a.sum(axis=1))
    assert work()["plans"] == 1
    assert work()["walks"] < 5 * len(a)


@pytest.mark.slow
@on_linux
@unsanitized
@pytest.mark.parametrize(
    ("rounds", "body", "allowance"),
    [
        (1_000_000, "x = lt.asarray(small[: 1 + i % 8]); (x.T * i + 1).materialize()", 2),
        (50_000, "x = lt.asarray(small); y = x[i % 8].sum(); x += 0; y.materialize()", 2),
        (1000, "x = lt.asarray(large[: 1000 + i, : 2000 - i]); (x.T * 2).materialize()", 16),
    ],
    ids=["small", "writes", "large"],
)
def test_memory_stays_flat(rounds, body, allowance):
    code = f"""
        small, large, sizes = np.ones((8, 8)), np.ones((2000, 2000)), []
        for i in range({rounds}):
            {body}
            if i in ({rounds // 5}, {rounds - 1}):
                lt.empty_cache()
                sizes.append(status("VmRSS"))
        print(sizes[1] - sizes[0])
    """
    assert int(output_of(code, seconds=1200)) < allowance * MIB


@pytest.mark.slow
def test_more_than_two_billion_elements():
    array = np.zeros((46341, 46341), np.uint8)
    array[-1, -2] = 7
    x = lt.asarray(array)
    result = x.T.materialize()
    assert (result[-2, -1], np.count_nonzero(result)) == (7, 1)
    (x + 1).reshape(-1)[::-1].materialize(out=result.reshape(-1))
    assert (result[0, 1], result.min(), np.count_nonzero(result)) == (8, 1, array.size)
    assert (x + 1).sum() == array.size + 7
    assert x.max(axis=0)[-2] == 7
