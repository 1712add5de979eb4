"""Within a fused function, arrays and scalars are NumPy's own."""

import numpy as np
import pytest

import lazytensor as lt
from tests.functions.inputs import grid
from tests.safety.processes import output_of


def test_isinstance_of_an_argument():
    assert lt.fuse(lambda x: x * 2 if isinstance(x, np.ndarray) else x)(np.ones(3))[0] == 2


def test_reduction_is_a_scalar():
    assert lt.fuse(lambda x: (np.isscalar(x.max()), isinstance(x.max(), float)))(grid()) == (
        True,
        True,
    )


def test_substring_of_an_element():
    names = np.array(["cat_1", "dog_1"])
    assert lt.fuse(lambda s: [k for k, n in enumerate(s) if "cat" in n])(names) == [0]


def test_iloc_by_a_mask():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"a": [10, 20, 30]})
    assert lt.fuse(lambda x: table.iloc[x > 0])(np.array([-1, -1, 1])).a.tolist() == [30]


def test_column_from_a_scalar():
    pd = pytest.importorskip("pandas")
    assert lt.fuse(lambda x: pd.Series([x.min(), x.max()]))(grid()).dtype == float


def test_bytearray():
    x = np.arange(3, dtype=np.int32)
    assert lt.fuse(lambda x: bytearray(x))(x) == x.tobytes()


def test_empty_mask_on_an_ndarray():
    table = np.zeros((0, 5))
    assert lt.fuse(lambda x: table[x > 0])(np.zeros((0, 5))).shape == (0,)


def test_ravel_in_memory_order():
    x = grid("F")
    assert np.array_equal(lt.fuse(lambda x: (x * 2).ravel("K"))(x), (x * 2).ravel("K"))


def test_recursion_as_deep_as_the_plain_function_goes():
    assert (
        output_of("""
        @lt.fuse
        def f(x, n):
            return f(x + 1, n - 1) if n else x
        print(f(np.zeros(3), 600)[0])
    """)
        == "600.0"
    )


@pytest.mark.parametrize(
    "code",
    [
        "x.strides",
        "x.flags.c_contiguous",
        "x.flat[0]",
        "x.view(np.ndarray)",
        "x.max().is_integer()",
        "np.random.default_rng(0).shuffle(x[0])",
        "np.random.default_rng(0).random(out=x)",
        "np.apply_along_axis(lambda row: row.sort() or row[0], 1, x)",
    ],
)
@pytest.mark.filterwarnings("error")
def test_valid_numpy_runs(code):
    function = eval(f"lambda x: ({code}, x)")
    np.testing.assert_equal(lt.fuse(function)(grid()), function(grid()))


def test_list_of_dates_becomes_an_array():
    days = np.arange(3).astype("M8[D]")
    assert lt.fuse(lambda d: np.array([d.min(), d.max()]))(days).dtype == days.dtype


def test_element_is_stored_in_an_ndarray_as_a_scalar_is():
    @lt.fuse
    def f(x):
        out = np.zeros(1, np.uint8)
        out[0] = x[0]
        return out

    assert f(np.array([300], np.uint32))[0] == 44


def test_sequence_pattern_takes_the_same_branch():
    def total(x):
        match x:
            case [first, second]:
                return first + second
        return x

    pair = np.ones((2, 100_000))
    assert lt.fuse(total)(pair).shape == total(pair).shape


def test_recursion_goes_as_deep_as_the_limit_allows():
    program = """
        sys.setrecursionlimit(60_000)
        def helper(x, n):
            return fused(x + 1, n - 1)
        @lt.fuse
        def fused(x, n):
            return helper(x, n) if n else x
        def plain(x, n):
            return plain(x + 1, n - 1) if n else x
        print(fused(np.zeros(3), 29_000)[0], lt.fuse(plain)(np.zeros(3), 59_000)[0])
        print(lt.fuse(plain)(np.zeros(20_000, "i2"), 3000)[0])
    """
    assert output_of(program).split() == ["29000.0", "59000.0", "3000"]
    assert output_of(program, LAZYTENSOR_STRESS="1").split() == ["29000.0", "59000.0", "3000"]
