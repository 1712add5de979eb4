"""``jax.jit``, compiled beforehand and with its inputs already on the device."""

from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp

from benchmarks.cases import Array, Case, Expression
from benchmarks.contenders import Job

VERSION = jax.__version__

jax.config.update("jax_enable_x64", True)  # type: ignore[no-untyped-call]
jax.config.update("jax_platforms", "cpu")  # type: ignore[no-untyped-call]

# The other cases use only operators and methods, which JAX traces as they stand.
_EXPRESSIONS: dict[str, Expression] = {
    "rot90": jnp.rot90,
    "collate": lambda *frames: jnp.stack(
        [frame.transpose(2, 0, 1).astype(jnp.float32) / 255 for frame in frames]
    ),
}


def jobs(case: Case, inputs: list[Array]) -> list[Job]:
    """Return the compiled call."""
    on_device = [jax.device_put(x).block_until_ready() for x in inputs]
    return [partial(_run, _jit(case), on_device)]


@cache
def _jit(case: Case) -> Expression:
    compiled: Expression = jax.jit(_EXPRESSIONS.get(case.name, case.expression))
    return compiled


def _run(compiled: Expression, inputs: list[Any]) -> Any:
    return compiled(*inputs).block_until_ready()
