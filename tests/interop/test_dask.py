import pickle

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._tensor import tokens as naming
from tests.support import snippets

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

from dask.base import tokenize
from dask.sizeof import sizeof

JOBS = {
    "fused": lambda a: (a.T * 2 + a).astype(np.float32) / 3,
    "where": lambda a: da.where(a > 0, a, 0),
    "sum": lambda a: (a * a).sum(0),
    "mean": lambda a: a.mean(1),
    "std": lambda a: a.std(0),
    "max": lambda a: a.max(),
    "argmax": lambda a: a.argmax(0),
    "cumsum": lambda a: a.cumsum(1),
    "reshape": lambda a: a.reshape(4, 3, 12),
    "rechunk": lambda a: a.rechunk((5, 7))[::-1, [3, 1, 8]],
    "concatenate": lambda a: da.concatenate([a, a.T]),
    "matmul": lambda a: a @ a.T,
    "overlap": lambda a: a.map_overlap(lambda c: c + np.roll(c, 1, 0), depth=1, boundary="reflect"),
}


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        # Left out, the scheduler would serve HTTP on one fixed port of every interface.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(params=["threads", "processes"])
def scheduler(request):
    return "threads" if request.param == "threads" else request.getfixturevalue("client")


@pytest.fixture
def values():
    return np.random.default_rng(0).normal(size=(12, 12))


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_tensor_chunks_give_what_numpy_chunks_give(job, values, scheduler):
    source = values.copy()
    result = job(da.from_array(lt.asarray(source), chunks=6)).compute(scheduler=scheduler)
    expected = job(da.from_array(values, chunks=6)).compute(scheduler="sync")
    assert isinstance(result, lt.LazyTensor)
    np.testing.assert_allclose(np.asarray(result), expected, rtol=1e-12, strict=True)
    np.testing.assert_array_equal(source, values)


def test_the_steps_on_a_chunk_fuse(values, scheduler):
    chunks = da.from_array(values, chunks=6).map_blocks(lt.asarray)
    passes = ((chunks.T + 1) * 2 - 3).map_blocks(
        lambda chunk: np.array([[lt.explain(chunk).passes]]),
        chunks=(1, 1),
        meta=np.empty((0, 0), int),
    )
    assert passes.compute(scheduler=scheduler).tolist() == [[1, 1], [1, 1]]


def stretch(block):
    y = block.astype(np.float32) / 255
    y -= 0.5
    y[y < 0] = 0
    return y * 2


def test_a_fused_function_gives_ndarray_chunks_from_one_zarr_store_to_another(client, tmp_path):
    zarr = pytest.importorskip("zarr")
    values = np.random.default_rng(0).integers(0, 256, (250, 300), np.uint8)
    zarr.create_array(tmp_path / "in.zarr", data=values, chunks=(100, 128))

    @lt.fuse
    def fused(block):
        assert type(block) is np.ndarray
        return stretch(block)

    result = da.from_zarr(tmp_path / "in.zarr").map_blocks(fused)
    assert (type(result._meta), result.dtype) == (np.ndarray, np.float32)
    chunks = client.gather(client.compute(list(result.to_delayed().flat)))
    assert [type(chunk) for chunk in chunks] == [np.ndarray] * 9
    client.compute(result.to_zarr(tmp_path / "out.zarr", compute=False), sync=True)
    stored = zarr.open_array(tmp_path / "out.zarr")[:]
    np.testing.assert_array_equal(stored, stretch(values), strict=True)


def test_a_fused_function_has_a_steady_token_and_gets_block_info(values):
    def shifted(block, block_info=None):
        return block + (block_info[0]["chunk-location"][0] if block_info else 0)

    chunks = da.from_array(values, chunks=6)
    assert chunks.map_blocks(lt.fuse(stretch)).name == chunks.map_blocks(lt.fuse(stretch)).name
    np.testing.assert_array_equal(chunks.map_blocks(lt.fuse(shifted)), chunks.map_blocks(shifted))


def test_a_tensor_is_an_operand_on_either_side(values):
    chunks, tensor = da.from_array(values, chunks=6), lt.asarray(values)
    for result in (chunks - 2 * tensor, -(2 * tensor - chunks)):
        assert isinstance(result, da.Array)
        np.testing.assert_array_equal(np.asarray(result.compute()), -values)


def test_a_huge_tensor_is_named_and_weighed_without_computing_it():
    column = lt.asarray(np.ones((2**20, 1), np.float32))
    huge = column * column.T  # 4 TiB
    assert sizeof(huge) == 4 * 2**40
    assert tokenize(huge, ensure_deterministic=True) == tokenize(column * column.T)


def test_size_counts_a_broadcast_element_once():
    assert sizeof(lt.broadcast_to(lt.zeros(3), (1000, 3))) == 24


def test_tokens_of_huge_tensors_differ_exactly_when_the_recipes_do(values, monkeypatch):
    monkeypatch.setattr(naming, "MOST_BYTES_COMPUTED", 0)

    def tensors(array):
        x = lt.asarray(array)
        y, small = x * 2, (x * 9).astype(np.int16)
        yield from (x, x.T, x[1:], x[:-1], x[0, 0], x[0, 0, ...], x.astype(np.float32))
        yield from (y, y.T, y[1:], y[:-1], x * 3, x + 2, x - y, y - x, x.T * 2)
        yield from (y.sum(0), y.sum(1), y.max(0), lt.concat([x, y]), lt.concat([x, y], axis=1))
        yield from (*np.modf(x), (x + 1j).real, (x + 1j).imag)
        yield from (lt.pixelwise_multiply(small, small, scale=s) for s in (0.5, 0.25))

    tokens = [tokenize(tensor, ensure_deterministic=True) for tensor in tensors(values)]
    assert len(set(tokens)) == len(tokens)
    assert tokens == [tokenize(tensor) for tensor in tensors(values.copy())]
    assert set(tokens).isdisjoint(tokenize(tensor) for tensor in tensors(values + 1))


def test_a_shared_step_is_visited_once(values, monkeypatch):
    monkeypatch.setattr(naming, "MOST_BYTES_COMPUTED", 0)

    def doubled(times):
        y = lt.asarray(values)
        for _ in range(times):
            y = y + y
        return y

    assert tokenize(doubled(60)) != tokenize(doubled(59))


def test_a_token_stands_for_the_values_and_survives_pickling(values):
    x, records = lt.asarray(values), np.zeros(2, "i4,i4")
    tensors = [x, x.T, x[::-1], x[:, ::2], x * 2, (x * 2).T, x.sum(), x[0, 0], x[0, 0, ...]]
    tensors += [x.astype(">f8"), lt.broadcast_to(x[0], (2, 12)), x[:0], x.astype(object)]
    tensors += [lt.asarray(records), lt.asarray(records.view("f4,f4"))]
    tokens = [tokenize(tensor, ensure_deterministic=True) for tensor in tensors]
    assert len(set(tokens)) == len(tokens)
    assert [tokenize(pickle.loads(pickle.dumps(tensor))) for tensor in tensors] == tokens
    assert [tokenize(tensor) for tensor in tensors] == tokens
    x[0, 0] = 5
    assert tokenize(x) != tokens[0]


SWEEP = """
    da.dot(a, a) | da.tensordot(a, a, 2) | a.dot(np.ones(12)) | da.vdot(a[0], a[1]) | da.cov(a)
    da.einsum("ij,jk", a, a) | da.outer(a[0], a[1]) | da.percentile(a[0], [20, 50]) | a[a > 0]
    da.nanmedian(a, 0) | da.topk(a, 2) | da.unique(a.astype(int)) | da.pad(a, 1, "mean")
    da.histogram(a, 3, (-2, 2))[0] | da.coarsen(np.sum, a, {0: 3}) | a.vindex[[1, 2], [3, 9]]
    da.fft.fft(a.rechunk(-1)) | da.linalg.norm(a) | da.linalg.qr(a.rechunk((6, 12)))[1]
    da.tril(a) | da.gradient(a, axis=0) | da.isin(a.round(), [0]) | da.ma.masked_less(a, 0).sum(0)
"""


@pytest.mark.parametrize("code", snippets(SWEEP))
def test_dasks_array_functions_take_tensor_chunks(code, values):
    result, expected = (
        eval(code, {"np": np, "da": da, "a": da.from_array(x, chunks=6)}).compute(scheduler="sync")
        for x in (lt.asarray(values), values)
    )
    np.testing.assert_allclose(np.asarray(result), expected, atol=1e-12, strict=True)
