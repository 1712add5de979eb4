"""What a fused function returns, and in which layout."""

import asyncio
import dataclasses
import inspect

import numpy as np
import pytest

import lazytensor as lt
from tests.functions.inputs import grid
from tests.safety.processes import on_linux, output_of, unsanitized


def test_returned_crop_is_a_view():
    x = grid()
    lt.fuse(lambda x: x[10:20, 10:20])(x)[...] = 0
    assert x[15, 15] == 0


def test_returned_fortran_argument_is_itself():
    x = grid("F")
    assert lt.fuse(lambda x: np.add(x, 1, out=x))(x) is x


def test_result_and_its_row_share_memory():
    @lt.fuse
    def f(x):
        y = x * 2
        return y, y[0]

    assert np.shares_memory(*f(grid()))


def test_result_keeps_fortran_order_when_asked():
    assert lt.fuse(lambda x: x * 2, order="K")(grid("F")).flags.f_contiguous


@on_linux
@unsanitized
def test_returned_windows_are_not_expanded():
    assert (
        int(
            output_of("""
        lt.fuse(lambda x: np.lib.stride_tricks.sliding_window_view(x, 500))(np.ones(200_000, "f"))
        print(status("VmHWM") >> 20)
    """)
        )
        < 200
    )


def test_dataclass_result_holds_an_ndarray():
    Result = dataclasses.make_dataclass("Result", ["y"])
    assert type(lt.fuse(lambda x: Result(x * 2))(grid()).y) is np.ndarray


def test_attribute_does_not_turn_later_results_into_tensors():
    class Filter:
        previous = np.zeros(3)

        @lt.fuse
        def step(self, x):
            self.previous = x * 2

    state = Filter()
    state.step(np.ones(3))
    assert type(lt.fuse(lambda x: x + 1)(state.previous)) is np.ndarray


def test_generator_yields_ndarrays():
    @lt.fuse
    def batches(x):
        yield x * 2

    assert type(next(batches(grid()))) is np.ndarray


def test_async_function_stays_one():
    @lt.fuse
    async def f(x):
        return x * 2

    assert inspect.iscoroutinefunction(f) and type(asyncio.run(f(grid()))) is np.ndarray


def test_dict_key_is_a_numpy_scalar():
    (key,) = lt.fuse(lambda x: {x.argmax(): 1})(grid())
    assert type(key) is np.intp


def test_result_owns_its_memory():
    result = lt.fuse(lambda x: x * 2)(grid())
    result.resize(5)
    assert np.array_equal(result, grid()[0, :5] * 2)


SIZES = [(3, 4), (300, 400)]


@pytest.mark.parametrize("shape", SIZES)
@pytest.mark.parametrize(
    "code",
    ["x.T * 2", "(x * 2).T", "(x * 2)[:, ::2]", "np.sort(x.T)", "x.T.astype('f')", "x[:, [1, 0]]"],
)
def test_a_new_result_is_in_c_order_on_every_call(code, shape):
    plain, x = (
        eval(f"lambda x: ({code}, [{{'k': {code}}}])"),
        np.random.default_rng(0).random(shape),
    )
    expected, fused, kept = plain(x)[0], lt.fuse(plain), lt.fuse(order="K")(plain)
    for _ in range(5):  # Small work drops its gates on the way.
        first, [second] = fused(x)
        for result in (first, second["k"]):
            assert result.flags.c_contiguous
            assert np.array_equal(result, expected)
        assert kept(x)[0].strides == expected.strides


@pytest.mark.parametrize("shape", SIZES)
@pytest.mark.parametrize(
    "code",
    [
        "np.asfortranarray(x * 2)",
        "x.astype('f4', order='F')",
        "x.copy('F')",
        "np.array(x, order=order)",
        "np.ones(x.shape, order='F')",
        "np.require(x + 1, requirements='F')",
        "np.add(x, 1, order='F')",
        "(x + 1).reshape(x.shape[::-1], order='F')",
    ],
)
def test_a_result_that_was_asked_for_in_fortran_order_keeps_it(code, shape):
    plain, x = eval(f"lambda x, order: {code}"), np.random.default_rng(0).random(shape)
    fused = lt.fuse(plain)
    for _ in range(5):
        result = fused(x, "F")
        assert result.flags.f_contiguous
        assert np.array_equal(result, plain(x, "F"))


def test_a_result_that_an_attribute_holds_is_that_array():
    class Holder:
        @lt.fuse
        def step(self, x):
            self.last = x.T * 2
            return self.last

    holder = Holder()
    assert holder.step(grid()) is holder.last


def test_a_result_that_another_reads_is_put_in_c_order_too():
    def function(x):
        y = x.T * 2
        y.tolist()
        return y, y + 1

    assert [each.flags.c_contiguous for each in lt.fuse(function)(grid())] == [True, True]


def test_an_inner_functions_result_is_in_c_order_for_the_outer_one():
    inner = lt.fuse(lambda x: x.T * 2)
    with lt.profile() as report:
        strides, result = lt.fuse(lambda x: ((y := inner(x)).strides, y + 1))(grid())
    assert (strides, len(report.events)) == ((2400, 8), 1)
    assert np.array_equal(result, grid().T * 2 + 1)


def test_generators_and_coroutines_give_c_order_too():
    @lt.fuse
    def rows(x):
        yield x.T * 2

    @lt.fuse
    async def later(x):
        return x.T * 2

    assert inspect.isgeneratorfunction(rows)
    for result in (*rows(grid()), asyncio.run(later(grid()))):
        assert result.flags.c_contiguous
        assert np.array_equal(result, grid().T * 2)


def test_windows_of_a_new_array_are_not_written_out_if_that_would_be_huge():
    windows = lt.fuse(lambda x: np.lib.stride_tricks.sliding_window_view(x * 2, 500))
    assert windows(np.ones(600)).flags.c_contiguous
    assert windows(np.ones(200_000)).strides == (8, 8)


@pytest.mark.parametrize("order", ["F", "c", None, 1])
def test_another_order_is_refused(order):
    with pytest.raises(ValueError, match='order must be "C" or "K"'):
        lt.fuse(np.sum, order=order)
