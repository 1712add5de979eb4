"""Loops that NumPy runs in constant memory do so on tensors too."""

import textwrap

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.processes import on_linux, output_of, unemulated, unsanitized

LOOPS = {
    "a reader between writes": "u *= 0.99; kept.append((u * u).mean())",
    "a named reader between writes": "u *= 0.99; squares = u * u; kept.append(squares.mean())",
    "separate graphs": "kept.append(W(np.full((1000, 1000), i)).mean())",
    "separate crops": "kept.append(W(np.full((1000, 1000), i))[:40, :40] * 2)",
    "separate rows": "kept += [row.max() for row in W(np.full((80, 12_000), i))]",
    "separate small arrays": "kept += [W(np.full(20_000, i)).sum() for _ in range(30)]",
    "computed values": "v = u + i; np.asarray(v); kept.append(v.std(axis=0)[None] - 1)",
    "copied operands": "kept.append((u * np.ones((2, 1, 1)) * np.ones(u.shape)).sum())",
    "a row of each frame": "row = row + W(np.full((2000, 1000), i))[0]",
    "a row of each ndarray": "row = row + np.full((2000, 1000), i)[0]",
    "a mean of each frame": "u = u + W(np.full((1000, 1000), i)).mean()",
}


@on_linux
@unsanitized
@pytest.mark.parametrize("body", LOOPS.values(), ids=LOOPS)
def test_a_loop_grows_by_under_100_megabytes(body):
    code = textwrap.dedent(f"""
        def loop(W):
            u, row, kept = W(np.ones((1000, 1000))), W(np.zeros(1000)), []
            for i in range(40):
                {body}
            return [float(np.sum(value)) for value in (u, row, *kept)]

        before = status("VmHWM")
        results = loop(lt.asarray)
        print(status("VmHWM") - before)
        assert np.allclose(results, loop(np.asarray))
    """)
    assert int(output_of(code)) < 100e6


MANY_STEPS = {
    "a list of reductions": "return [(x * i).max() for i in range(50_000)]",
    "nested loops": """
        return [
            sum(sum(sum(x * (i + j + k) for k in range(10)) for j in range(100)) for i in range(60))
        ]
    """,
    "a tree": """
        def tree(low, high):
            middle = (low + high) // 2
            return x * low if low == middle else tree(low, middle) + tree(middle, high)
        return [tree(0, 60_000)]
    """,
}


@on_linux
@unsanitized
@pytest.mark.parametrize("body", MANY_STEPS.values(), ids=MANY_STEPS)
def test_very_many_shallow_steps_take_under_100_megabytes(body):
    code = "def steps(x):\n" + textwrap.indent(textwrap.dedent(body), "    ")
    code += textwrap.dedent("""
        x = np.arange(3000.0)
        before = status("VmHWM")
        results = lt.materialize(steps(lt.asarray(x)))
        print(status("VmHWM") - before)
        assert np.array_equal(results, steps(x))
    """)
    assert int(output_of(code)) < 100e6


def test_very_many_values_stay_pending_if_they_are_larger_than_their_steps():
    array = np.arange(100_000.0)
    x = lt.asarray(array)
    kept = [x * i for i in range(30_000)]
    assert all(value._view.is_pending for value in kept)
    assert np.array_equal(kept[12_345], array * 12_345)


def test_a_stale_value_among_very_many_fails_on_its_own_line():
    changed, x = np.ones(3000), lt.asarray(np.arange(3000))
    stale = lt.asarray(changed).sum()
    changed[:] = 0
    maxima = [(x + i).max() for i in range(10_000)]
    assert lt.explain(maxima[0]).passes == 0
    assert lt.materialize(maxima) == list(range(2999, 12_999))
    with pytest.raises(lt.StaleSourceError):
        stale.item()


def test_a_jobs_own_inputs_are_left_to_its_pass():
    def load():
        return lt.asarray(np.ones((2000, 2000)))

    for result in [(load().T > 0) | True, ((load() - load()) ** 2).sum(1) + 1]:
        assert any(step in str(lt.explain(result)) for step in ("greater", "subtract"))


def test_a_stale_value_fails_on_its_own_line_when_it_was_computed_early():
    changed = np.ones(1 << 20)
    stale = (lt.asarray(np.ones(1 << 22))[: 1 << 20] + lt.asarray(changed)).sum()
    changed[:] = 0
    means = [lt.asarray(np.full(1 << 20, i)).mean() for i in range(12)]
    assert [float(mean) for mean in means] == list(range(12))
    with pytest.raises(lt.StaleSourceError):
        stale.item()


@on_linux
@unsanitized
@pytest.mark.parametrize("setting", ["0", "1"])
def test_huge_pages_are_asked_for_as_numpy_asks(setting):
    code = """
        def is_advised(array):
            inside = False
            for line in open("/proc/self/smaps").read().splitlines():
                first = line.split()[0]
                if ":" not in first:
                    low, high = (int(end, 16) for end in first.split("-"))
                    inside = low <= array.ctypes.data + array.nbytes // 2 < high
                elif inside and first == "VmFlags:":
                    return "hg" in line.split()

        a = np.ones(1 << 22)
        print(is_advised(a), is_advised((lt.asarray(a) + 1).materialize()))
    """
    numpys, ours = output_of(code, NUMPY_MADVISE_HUGEPAGE=setting).split()
    assert ours == numpys
    assert setting == "1" or ours == "False"


@on_linux
@unsanitized
@unemulated
def test_no_freed_result_is_kept_under_an_address_space_limit():
    code = """
        import resource
        lt.set_num_threads(1)
        x = lt.asarray(np.broadcast_to(1.0, 12_000_000))
        limit = status("VmSize") + 150_000_000
        resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
        (x + 1).materialize()
        print(np.ones(15_000_000).size)
    """
    assert output_of(code) == "15000000"


@on_linux
@unsanitized
@pytest.mark.parametrize("spare", [0, 4, 8, 12, 16, 64, 140, 1024, 4096, 4104])
@unemulated
def test_a_worker_with_hardly_any_room_beyond_its_stack(spare):
    code = f"""
        import resource
        a, out = np.ones((1000, 1000)), np.zeros((1000, 1000))
        lt.set_num_threads(2)
        y = np.exp(lt.asarray(a).T)
        lt.explain(y, out)
        stack = resource.getrlimit(resource.RLIMIT_STACK)[0]
        limit = status("VmSize") + stack + ({spare} << 10)
        resource.setrlimit(resource.RLIMIT_AS, (limit, resource.RLIM_INFINITY))
        y.materialize(out=out)
        print(out.min() == out.max() == np.exp(1))
    """
    assert output_of(code) == "True"
