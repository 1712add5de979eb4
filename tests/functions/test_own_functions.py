"""In a fused function, the pixel and layout functions wait as NumPy's do, and give tensors."""

import gc
import weakref

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, snippets
from tests.support.calls import stressed
from tests.support.plans import passes_run

SHAPE = (512, 640)


def image(seed):
    return np.random.default_rng(seed).integers(0, 256, SHAPE, np.uint8)


def halved_product(a, b):
    return np.minimum(a.astype(int) * b // 2, 255).astype(np.uint8)


def multiply(a, b):
    return lt.pixelwise_multiply(a, b, scale=0.5, rounding="toward_zero")


def blocks_of_rows(a):
    return a.reshape(-1, 4, SHAPE[1]).transpose(0, 2, 1).copy()


CALLS = {
    "multiply": (lambda a, b: multiply(a, b), halved_product),
    "after a step": (lambda a, b: multiply(a ^ 3, b), lambda a, b: halved_product(a ^ 3, b)),
    "convert": (lambda a, b: lt.convert_layout(a, "HW", "HW4h"), lambda a, b: blocks_of_rows(a)),
    "interleave": (
        lambda a, b: lt.interleave_blocked(x=a, block_height=4, block_width=1),
        lambda a, b: blocks_of_rows(a).reshape(-1, 4 * SHAPE[1]),
    ),
    "deinterleave": (
        lambda a, b: lt.deinterleave_blocked(a.reshape(-1, 4 * SHAPE[1]), SHAPE, 4, 1),
        lambda a, b: a.reshape(-1, SHAPE[1], 4).transpose(0, 2, 1).reshape(SHAPE),
    ),
}
WRITES = "out[...] = call(a, b) | call(a, b).materialize(out) | call(a, b).materialize(out=out)"


def fused(code, **names):
    names |= {"np": np, "lt": lt, "multiply": multiply}
    exec(f"def function(a, b, out): {code}", names)
    return lt.fuse(names["function"])


@pytest.mark.parametrize("write", snippets(WRITES))
@pytest.mark.parametrize("name", CALLS)
def test_a_result_goes_straight_to_its_destination(name, write):
    call, oracle = CALLS[name]
    a, b = image(0), image(1)
    expected = oracle(a, b)
    out = np.zeros_like(expected)
    _, passes = passes_run(lambda: fused(write, call=call)(a, b, out))
    assert_same_bits(out, expected)
    assert len(passes) == 1


USES = """
    t = multiply(a, b); a[:] = 0; return t | t = multiply(a, b); b *= 0; return t.materialize()
    t = multiply(a, b); a[:] = t; return a | t = multiply(a, b); t.materialize(a); return t
    t = multiply(a, b); a[::-1] = t; return a[::-1] | return multiply(a, b).materialize(out=b)
    t = multiply(a, b); out[:] = t; out[:] = 0; return t | return multiply(a, b) + 0
    t = multiply(a, b); v = t.T; del t; a.fill(0); return v.T | return np.asarray(multiply(a, b))
    t = multiply(a, b); c = np.empty_like(a); c[:] = t; del t; a[:] = 0; return c
    t = multiply(a, b); c = np.empty_like(a); c[:] = t; t[:] = 0; return c
    m = multiply(a, b).materialize; a[:] = 0; return m(out) | return [multiply(a, b)][0]
    t = multiply(a, b); kept.append(t); a[:] = 0; return kept.pop()
    c = a + 0; t = multiply(c, b); c[:9] = 0; return t
    out[a < 256] = multiply(a.ravel(), b.ravel()); return out
"""


@pytest.mark.parametrize("is_stressed", [False, True])
@pytest.mark.parametrize("code", snippets(USES))
def test_it_has_the_values_of_its_own_line(code, is_stressed):
    a, b = image(0), image(1)
    expected = halved_product(a, b)
    with stressed(is_stressed):
        result = fused(code, kept=[])(a, b, np.ones_like(a))
    assert type(result) is np.ndarray
    assert_same_bits(result, expected)


def test_it_is_a_tensor_that_outlives_a_change_to_its_sources():
    a, b, kept = image(0), image(1), []
    expected = halved_product(a, b)
    fused("kept.append(multiply(a, b))", kept=kept)(a, b, None)
    a[:] = 0
    assert type(kept[0]) is lt.LazyTensor
    kept[0][0] += 1
    expected[0] += 1
    assert_same_bits(kept[0].materialize(), expected)


def test_one_that_is_dropped_is_never_computed_and_keeps_nothing():
    images = [image(0), image(1)]
    source = weakref.ref(images[0])
    _, passes = passes_run(lambda: fused("multiply(a, b)")(*images, None))
    images.clear()
    gc.collect()
    assert not passes
    assert source() is None


def test_a_layout_without_blocks_stays_a_view():
    def function(a):
        c = a + 0
        lt.convert_layout(a, "HW", "WH")[0] = 1
        lt.convert_layout(c, "HW", "WH")[0] = 2
        return c

    a = image(0)
    assert (lt.fuse(function)(a)[:, 0] == 2).all()
    assert (a[:, 0] == 1).all()


@pytest.mark.parametrize(
    ("out", "error"),
    [
        (np.zeros(SHAPE, np.int16), TypeError),
        (np.zeros((2, *SHAPE), np.uint8), ValueError),
        (np.broadcast_to(np.zeros(SHAPE, np.uint8), SHAPE), ValueError),
    ],
)
def test_a_destination_that_does_not_fit_is_refused(out, error):
    with pytest.raises(error):
        fused("multiply(a, b).materialize(out=out)")(image(0), image(1), out)
    assert not out.any()
