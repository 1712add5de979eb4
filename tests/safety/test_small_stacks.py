"""The deepest graphs are recorded, planned, run, explained and freed in 64 KiB of stack."""

import pytest

from tests.safety.processes import output_of, unsanitized

STEPS = {
    "arithmetic": "x = x * 0.5 + 1",
    "copies": "x = x.copy()",
    "transposes": "x = x.T + 1",
    "stencils": "x = np.pad(x[1:] - x[:-1], ((0, 1), (0, 0))) % 7",
    "joins": "x = np.concatenate([x[1:], x[:1]])",
    "joins of steps": "x = np.roll(x, 1, 0) + 1",
    "reductions": "x = x - x.min(axis=0)",
    "reductions within reductions": "x = x.max(axis=1, keepdims=True) - x",
    "reductions alone": "x = np.broadcast_to(x.max(axis=0), x.shape).T",
    "updates": "x += 1",
    "writes by a mask": "x[x > 5] = 3",
    "writes of the whole": "x[...] = x[::-1]",
    "writes to a part": "x[1:] = x[:-1] + 1",
    "gathers": "x = x[np.arange(len(x)) * 7 % len(x)]",
    "gathers as indices": "x = x.take((x.astype(int) + 1) % 9)",
}


@unsanitized
@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_long_chain_on_a_small_stack(step):
    code = f"""
        def chain(x, length):
            x = x + 1
            for _ in range(length):
                {step}
            return x

        def work():
            for side in (40, 300):
                array = np.arange(side * side, dtype=float).reshape(side, side)
                for length in (130, 199, 399, 450):
                    expected = chain(array, length)
                    chain(lt.asarray(array), length)  # It is freed while it is pending.
                    tensor = chain(lt.asarray(array), length)
                    str(lt.explain(tensor))
                    assert np.array_equal(tensor.materialize(), expected)
                    assert np.array_equal(lt.fuse(chain)(array, length), expected)
                assert np.array_equal(lt.fuse(chain)(lt.asarray(array), length), expected)
            print("right")

        start_on_small_stack(work)
    """
    assert output_of(code) == "right"
