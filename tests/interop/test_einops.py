import numpy as np
import pytest

import lazytensor as lt

einops = pytest.importorskip("einops.array_api")

JOBS = {
    "channels": lambda x: einops.rearrange(x, "b h w c -> b c h w"),
    "patches": lambda x: einops.rearrange(x, "b (h p) (w q) c -> b (h w) (p q c)", p=2, q=3),
    "list": lambda x: einops.rearrange([x, x + 1], "n b h w c -> b h (n w) c"),
    "repeat": lambda x: einops.repeat(x, "b h w c -> b (h 2) w c k", k=3),
    "pool": lambda x: einops.reduce(x, "b (h 2) (w 2) c -> b h w c", "max"),
    "mean": lambda x: einops.reduce(x, "b h w c -> b c", "mean"),
    "pack": lambda x: einops.pack([x, x[..., 0]], "b h w *")[0],
    "unpack": lambda x: einops.unpack(x, [[1], [2]], "b h w *")[1],
}


@pytest.fixture
def images():
    return np.arange(2 * 4 * 6 * 3, dtype=np.float32).reshape(2, 4, 6, 3)


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_gives_numpys_values(job, images):
    source = images.copy()
    result = job(lt.asarray(source))
    assert isinstance(result, lt.LazyTensor)
    np.testing.assert_array_equal(result.materialize(), job(images), strict=True)
    np.testing.assert_array_equal(source, images)


def test_a_rearrangement_fuses_with_the_arithmetic_around_it(images):
    assert lt.explain(JOBS["patches"](lt.asarray(images) / 255) - 0.5).passes == 1
