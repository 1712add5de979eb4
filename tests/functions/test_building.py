"""Code that builds its result by writing to it fuses, and gives NumPy's values."""

import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import lazytensor as lt
from tests.safety.processes import on_linux, unsanitized
from tests.support import assert_same_bits, snippets
from tests.support.calls import check_fused, stressed
from tests.support.memory import peak_touched_bytes
from tests.support.plans import passes_run, work_since

pytestmark = pytest.mark.usefixtures("no_stress")
COUNTED = "it is a mask, whose count is needed"


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def events_of(function, *args):
    """Those of a fused call that gives NumPy's result, other than NumPy's on small arrays."""
    with lt.profile() as report:
        result = lt.fuse(function, order="K")(*args)
    expected = function(*args)
    if isinstance(expected, np.floating):
        assert result == pytest.approx(expected, rel=1e-12)
    else:
        assert_same_bits(result, expected)
        assert result.strides == expected.strides
    return [event for event in report.events if event.bytes > 50_000]


def sepia(image):
    r, g, b = (image[..., c].astype(np.float32) for c in range(3))
    out = np.zeros(image.shape, np.float32)
    out[..., 0] = 0.393 * r + 0.769 * g + 0.189 * b
    out[..., 1] = 0.349 * r + 0.686 * g + 0.168 * b
    out[..., 2] = 0.272 * r + 0.534 * g + 0.131 * b
    out[out > 255] = 255
    return out.astype(np.uint8)


def huber(prediction, target):
    error = np.abs(prediction - target)
    loss = np.empty_like(error)
    small = error <= 1
    loss[small] = 0.5 * error[small] ** 2
    loss[~small] = error[~small] - 0.5
    return loss.mean()


def smoothed(u):
    new = np.empty_like(u)
    new[1:-1, 1:-1] = 0.2 * (
        u[1:-1, 1:-1] + u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
    )
    new[0], new[-1] = 0, 1
    new[:, 0], new[:, -1] = new[:, 1], new[:, -2]
    return new


def test_channels_that_are_filled_and_clipped_take_one_pass():
    image = np.random.default_rng(0).integers(0, 256, (400, 500, 3), np.uint8)
    (event,) = events_of(sepia, image)
    assert event.bytes == 2 * image.nbytes
    _, (one,) = passes_run(lambda: lt.fuse(sepia)(image))
    assert [len(region.sinks) for region in one.regions] == [3]


def test_a_loss_by_masks_takes_one_pass_after_its_counts():
    a, b = noise(400_000), noise(400_000, seed=1)
    *counts, last = events_of(huber, a, b)
    assert {event.reason for event in counts} == {COUNTED}
    # Beside the two inputs, each moves masks alone.
    assert all(event.bytes <= 2 * a.nbytes + 3 * a.size + 64 for event in [*counts, last])
    assert last.kind == "pass"


def test_a_stencil_and_its_borders_take_one_pass():
    u = noise(500, 600)
    assert len(events_of(smoothed, u)) == 1
    _, (one,) = passes_run(lambda: lt.fuse(smoothed)(u))
    assert len({sink.storage for region in one.regions for sink in region.sinks}) == 1


@pytest.mark.parametrize(
    "code",
    snippets("""
        y[1:-1, 2:] = x[2:, :-2]
        y[::2] += 1
        y[1::2, ::3] = 5
        y[:, 1::2] *= x[:, :-1:2]
        y[::-1][3:] -= x[:-3]
        y.T[5:9] = x[:, :4].T
        y.reshape(-1)[1000:70_000] = 0
        y[1:] = y[:-1]
        y[1:] += y[:-1]
        y[0] = 2 * y[1] - y[2]
        y[0, 0] = y[-1, -1] = 7
        y[:, :3] = [1, 2.5, 3]
        y[10:].fill(4)
        np.multiply(x[1:], 3, out=y[:-1])
        np.divide(1, x, out=y, where=x != 0)
        np.sqrt(x[1:], out=y[1:], where=x[1:] > 0)
        np.copyto(y[5:], x[:-5])
        np.copyto(y[5:], 3, where=x[5:] > 0)
        np.putmask(y, x > 0, x)
        np.putmask(y[2:], x[2:] > 0, 1)
        np.place(y, x > 0, 8)
        y[1:][x[1:] > 0] = 3
        y[x[:, 0] > 0] = x[0]
        y[x[:, 0] > 0, 2:] = 3
    """),
)
def test_a_write_waits(code):
    scope = {"np": np}
    exec(f"def f(x):\n    y = x + 1\n    {code}\n    return y * 2", scope)
    x = noise(301, 403).round(1)
    with warnings.catch_warnings(action="error"), np.errstate(all="warn"):
        scope["f"](x)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert len(events_of(scope["f"], x)) == 1
    assert caught == []


@pytest.mark.parametrize(
    "code",
    snippets("""
        y[m] = np.sqrt(x[m]) / x[m]
        y[m] += np.log(x[m])
        y[x > 0] = 1 / x[x > 0]
        y[m] = y[m].astype("f4") ** 2
        y[m[:, 0]] = x[m[:, 0]] * x[0]
        y[m[:, 0], 1:] = x[m[:, 0]][:, :-1] + x[m[:, 0]][:, :1]
        np.place(y, m, np.sqrt(x[m]))
        y = np.piecewise(x, [m], [np.log, lambda v: np.sqrt(-v)])
    """),
)
def test_steps_on_a_selection_are_steps_on_the_whole_and_the_rest_cannot_warn(code):
    scope = {"np": np}
    exec(f"def f(x, m):\n    y = x + 1\n    {code}\n    return y", scope)
    x = noise(13_001, 43).round(1)
    with warnings.catch_warnings(record=True, action="always") as caught:
        events = events_of(scope["f"], x, x > 0)
    assert caught == []
    assert {event.reason for event in events[:-1] if event.bytes > x.nbytes} <= {COUNTED}
    assert "where" in events[-1].what


def test_what_is_selected_still_warns_on_its_line():
    def inverse(x):
        y, small = np.zeros_like(x), x < 1
        y[small] = 1 / x[small]
        return y

    with pytest.warns(RuntimeWarning, match="divide by zero encountered in divide") as caught:
        lt.fuse(inverse)(noise(100_000).round())
    assert [warning.lineno for warning in caught] == [inverse.__code__.co_firstlineno + 2]


@pytest.mark.parametrize(
    ("least", "function"), [(3, np.square), (1, np.sin)], ids=["sparse", "costly"]
)
def test_a_selection_is_compressed_where_that_is_less_work(least, function):
    def update(x):
        y, picked = x + 1, x > least
        y[picked] = function(x[picked])
        return y

    assert "select" in [event.what for event in events_of(update, noise(400_000))]


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f4", "f8", "c16", ">f4", "S3"])
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 1])
def test_masks_move_any_cells(each_engine, dtype, share):
    def moved(x, mask, out):
        out[mask] = x[mask][::-1].copy()
        out[~mask] = x[0]
        return x[mask], x[::-1][mask], x[: len(x) // 3 * 3].reshape(-1, 3)[mask[: len(x) // 3]]

    rng = np.random.default_rng(1)
    x, mask = rng.integers(0, 99, 70_001).astype(dtype), rng.random(70_001) < share
    plain, fused = np.zeros_like(x), np.zeros_like(x)
    for got, wanted in zip(lt.fuse(moved)(x, mask, fused), moved(x, mask, plain), strict=True):
        assert_same_bits(got, wanted)
    assert_same_bits(fused, plain)


def test_a_selection_keeps_the_mask_and_the_values_of_its_line():
    def late(x, mask):
        picked = x[mask]
        mask[:], x[:] = False, 0
        return picked

    x = noise(100_000)
    assert_same_bits(lt.fuse(late)(x.copy(), x > 0), x[x > 0])


def test_selections_of_selections_take_no_recursion():
    def sieve(x, masks):
        for mask in masks:
            x = (x + 1)[mask]
        return x

    masks = [np.arange(70_000 - k) > 0 for k in range(150)]
    assert_same_bits(lt.fuse(sieve)(x := noise(70_000), masks), sieve(x, masks))


@pytest.mark.parametrize(
    "code",
    snippets("""
        np.zeros((300, 400))
        np.ones((300, 400), "i2", order="F")
        np.full([300, 400], 2.5, "f4")
        np.full((300, 400), np.arange(400))
        np.zeros_like(x.T, "u1")
        np.ones_like(x)
        np.full_like(x, 7, order="F")
        np.arange(120_000)
        np.arange(100_003, dtype="u1")
        np.arange(5, -700_000, -7, dtype="i4")
        np.arange(0.1, 1000, 0.007)
        np.arange(0.1, 1000, 0.007, dtype="f4")
        np.arange(120_000).reshape(300, 400)
        np.linspace(-3, 7.1, 120_001)
        np.linspace(0, 1, 120_000, endpoint=False, dtype="f4")
        np.indices((300, 400))
        np.add(*np.meshgrid(x[0], x[:, 0]))
        np.subtract(*np.meshgrid(x[0], x[:, 0], indexing="ij"))
        np.outer(x[0], x[:, 0])
        np.column_stack([x.ravel(), x.ravel() + 1])
    """),
)
def test_a_new_array_is_never_stored(code):
    function = eval(f"lambda x: ({code}) * 3", {"np": np})
    (event,) = events_of(function, noise(300, 400))
    assert "multiply" in event.what


def test_an_empty_array_holds_the_same_whenever_it_is_read():
    def copies(n):
        blank = np.empty(n, np.uint8)
        before = blank.copy()
        blank[:10] = 1
        blank.tobytes()
        return before[10:], blank[10:]

    np.full(200_000, 9, np.uint8)  # Leaves memory that is not zero.
    assert_same_bits(*lt.fuse(copies)(200_000))


@on_linux
@unsanitized
@pytest.mark.parametrize("make", [np.zeros, np.empty])
def test_a_huge_array_is_touched_only_where_it_is_written(make):
    def sparse(n):
        table = make(n)
        table[:1000] = 1
        table[:10] += 1
        return table

    result, peak = peak_touched_bytes(lambda: lt.fuse(sparse)(50_000_000))
    assert peak < 30e6
    assert result[:1000].tolist() == [2] * 10 + [1] * 990
    assert make is np.empty or not result[1000::999].any()


def test_many_small_writes_end_in_memory():
    def rows(x):
        out = np.zeros_like(x)
        for k in range(len(x)):
            out[k] = x[k] * k
        return out

    work, x = work_since(), noise(2000, 100)
    assert_same_bits(lt.fuse(rows)(x), rows(x))
    assert work()["walks"] < 100


def test_a_long_run_of_large_writes_is_planned_in_linear_time():
    def diffuse(u, steps):
        u = u.copy()
        for _ in range(steps):
            u[1:-1, 1:-1] += 0.2 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
            u[0], u[-1] = u[1] / 2, u[-2]
        return u

    work, u = work_since(), noise(260, 260)
    assert_same_bits(lt.fuse(diffuse)(u, 200), diffuse(u, 200))
    assert work()["walks"] < 60 * 200


@given(st.data())
def test_any_writes_to_overlapping_views_give_numpys_result(data):
    shape = data.draw(hnp.array_shapes(min_dims=1, max_dims=3, min_side=2, max_side=9))
    keys = data.draw(st.lists(hnp.basic_indices(shape, allow_newaxis=True), max_size=10))

    def build(x):
        y, seen = x * 2, []
        for number, key in enumerate(keys):
            y[key] = np.flip(y)[key] + number if number % 2 else number
            seen.append(y.T + 1)
        return y, *seen

    x = noise(*shape)
    with stressed():
        for got, wanted in zip(lt.fuse(build)(x), build(x), strict=True):
            assert_same_bits(got, wanted)


@pytest.mark.parametrize("code", snippets("x.sum(0) | np.add.reduce(x) | np.linalg.norm(x, 0, 0)"))
def test_a_sum_of_float16_stalls_where_numpys_does(code):
    function, x = eval(f"lambda x: {code}"), np.ones((67_500, 4), np.float16)
    assert_same_bits(lt.fuse(function)(x), function(x))


NUMBERS = "0 | -1 | 300 | 2**53 + 1 | 2**63 | 0.5 | -0.0 | 1e300 | 1e-45 | np.nan | True"


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "u8", "q", "e", "f", "d", ">f8", "F", "D"])
@pytest.mark.parametrize("number", snippets(NUMBERS))
def test_pythons_numbers_are_assigned_and_chosen_by_numpys_rules(number, dtype):
    a = np.arange(48).reshape(6, 8).T.astype(dtype)
    for code in (
        f"[c for c in [np.ones_like(a)] for c[1:7] in [{number}]][0]",
        f"((c := np.zeros_like(a))[1:].fill({number}), c)[1]",
        f"np.where(a[:, :1], a, {number})",
        f"np.where(a, {number}, 2)",
    ):
        check_fused(code, on_engine=False, a=a)


def test_a_zero_that_is_written_to_an_empty_array_is_not_taken_for_a_blank():
    def function(x):
        out = np.empty_like(x)
        out[:100] = 0
        out[100:] = x[100:]
        return out

    with stressed():
        assert_same_bits(lt.fuse(function)(noise(300, 300)), function(noise(300, 300)))


CONVERSIONS = """
    a.astype("f4") | a.astype(a.dtype) | a.astype(bool) | a.astype(">i4") | a.astype(None)
    a.copy() | np.asarray(a + a) | np.ascontiguousarray(a) | np.ascontiguousarray(a + a)
    np.clip(a, 3, 20) | a.clip(-1, 300) | a.clip(2.5, 7) | a.clip(9, 1) | a.clip(0, np.nan)
"""


@pytest.mark.parametrize("dtype", ["?", "u1", "q", "e", "d", ">f8", "F"])
@pytest.mark.parametrize("code", snippets(CONVERSIONS))
def test_plain_conversions_have_numpys_values_and_strides(code, dtype):
    cube = np.arange(60).reshape(3, 4, 5).astype(dtype)
    for a in (cube, cube.T, cube.transpose(1, 2, 0)[::-1], np.broadcast_to(cube[0, 0], (6, 5))):
        check_fused(code, on_engine=False, a=a)
