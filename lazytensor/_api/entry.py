"""The functions that take arrays in, lay them out anew, and show what will run or has run."""

from typing import Any

import numpy as np
import numpy.typing as npt

from lazytensor._api import torch_floats
from lazytensor._inspect import explain as explaining
from lazytensor._inspect.profile import Report
from lazytensor._native.eager import arrays
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front.results import tensors_in
from lazytensor._native.graph import SMALL_VIEW_BYTES, Handle, adopt, tensor_of, wrap
from lazytensor._native.run.evaluate import evaluate
from lazytensor._native.run.writes import assign, is_fusing
from lazytensor._numpy import views
from lazytensor._numpy.operands import as_ndarray, for_write
from lazytensor._tensor.assignment import destination
from lazytensor._tensor.conversions import Out
from lazytensor._tensor.tensor import LazyTensor, require_cpu


@shortcut(alone=arrays.asarray)
def asarray(
    obj: Any,
    /,
    *,
    dtype: npt.DTypeLike | None = None,
    device: str | None = None,
    copy: bool | None = None,
    constant: bool = False,
) -> LazyTensor:
    """Wrap an array as a tensor, without copying it.

    Parameters
    ----------
    obj : array_like
        An ndarray, memmap, buffer or CPU DLPack object, in any layout; or a tensor, a scalar or
        nested sequences.
    dtype : dtype, optional
        The dtype of the result. The cast of an array is pending, like any other.
    device : {None, "cpu"}
        Taken for the Array API's sake.
    copy : bool, optional
        True takes a snapshot now, so that `obj` can be reused at once. False refuses to copy.
    constant : bool, optional
        True promises that `obj` changes only through tensors while a pending value reads it. That
        saves hashing it, which is how a change is otherwise caught. A tensor is left as it is.

    Returns
    -------
    LazyTensor
        A tensor that aliases `obj`, unless a copy or a cast was needed.

    Raises
    ------
    TypeError
        For a masked array, or another subclass of ndarray that adds meaning to its elements.
    ValueError
        If `copy` is False and a copy is needed.

    Examples
    --------
    >>> x = lt.asarray(np.arange(6, dtype=np.uint8).reshape(2, 3))
    >>> x.T * 2
    LazyTensor(shape=(3, 2), dtype=uint8, pending)
    >>> (x.T * 2).materialize().tolist()
    [[0, 6], [2, 8], [4, 10]]
    """
    require_cpu("asarray", device)
    if isinstance(obj, LazyTensor):
        # As in NumPy, a scalar becomes a 0-d array: of its own, unless it is a record.
        tensor = tensor_of(views.aliased(obj)) if obj._is_scalar or obj._is_record else obj
    elif isinstance(obj, np.ndarray):
        tensor = tensor_of(wrap(as_ndarray(obj), is_promised=bool(constant)))
    else:
        array = as_ndarray(torch_floats.readable(obj), dtype, None if copy is None else bool(copy))
        if copy or isinstance(obj, list | tuple):
            return tensor_of(adopt(array if array.flags.c_contiguous else array.copy()))
        return tensor_of(wrap(array, is_promised=bool(constant)))

    if dtype is not None and np.dtype(dtype) != tensor.dtype:
        if copy is not None and not copy:
            raise ValueError(
                f"asarray: {tensor.dtype} cannot become {np.dtype(dtype)} without a copy; "
                "pass copy=None"
            )
        tensor = tensor.astype(dtype)
    elif dtype is not None and np.dtype(dtype).num != tensor.dtype.num:  # `long` and `longlong`.
        tensor = tensor_of(tensor._view.field(np.dtype(dtype), 0))
    return tensor_of(adopt(evaluate(tensor._view))) if copy else tensor


def opt_in(obj: Any) -> Any:
    """An argument of lazytensor's own functions, which wrap the ndarrays that they are handed."""
    if type(obj) is list or type(obj) is tuple:
        return type(obj)(map(_wrapped_if_large, obj))
    return _wrapped_if_large(obj)


def opt_in_unless_fusing(obj: Any) -> Any:
    """For a result no larger than its argument, which is computed in less time than two hashes."""
    return obj if is_fusing() else opt_in(obj)


def _wrapped_if_large(obj: Any) -> Any:
    return asarray(obj) if isinstance(obj, np.ndarray) and obj.nbytes > SMALL_VIEW_BYTES else obj


def relayout(src: Any, /, *, out: Out) -> Out:
    """Copy the elements of `src`, taken in C order, into `out`.

    Parameters
    ----------
    src : LazyTensor or array_like
        The elements, in any layout. A pending value is computed straight into `out`.
    out : ndarray
        An array of the same dtype and size, of any shape and strides. It may overlap `src`.

    Returns
    -------
    ndarray
        `out`.

    Raises
    ------
    TypeError
        If the dtypes differ.
    ValueError
        If the sizes differ, or `out` is read-only or has elements that overlap one another.

    Examples
    --------
    >>> lt.relayout(np.arange(6).reshape(2, 3).T, out=np.empty(6, int))
    array([0, 3, 1, 4, 2, 5])
    """
    source, target = for_write(views.aliased(src)), destination("relayout", out)
    if source.dtype != target.dtype:
        raise TypeError(
            f"relayout: src is {source.dtype} and out is {target.dtype}; cast src with astype"
        )
    if source.size != target.size:
        raise ValueError(
            f"relayout: src of shape {source.shape} has {source.size} elements, and out of shape "
            f"{target.shape} has {target.size}"
        )
    if source.shape != target.shape:
        try:
            target = views.reshape(target, source.shape, copy=False)
        except ValueError:
            source = views.reshape(source, target.shape)
    assign(source, target)
    return out


def explain(t: Any, out: npt.NDArray[Any] | Handle | None = None) -> explaining.Plan:
    """Plan how a tensor would be materialized, without running anything.

    Parameters
    ----------
    t : LazyTensor, tuple of LazyTensor, or array_like
        The value to plan for. Tensors in a tuple, list or dict are planned together, as
        `materialize` would run them.
    out : ndarray, optional
        The destination that `materialize` would be given, for a single tensor.

    Returns
    -------
    Plan
        Print it for the layouts, fused steps, tile, threads and any step left to NumPy. Its
        `passes`, `isa` and `transpose` attributes are for programs.

    Examples
    --------
    >>> plan = lt.explain(lt.asarray(np.ones((4, 3))).T + 1)
    >>> plan.passes, plan.transpose
    (1, Transpose(batch=1, m=4, n=3, c=1, stride_m=0))
    """
    if not isinstance(t, Handle) and (tensors := tensors_in(t)):
        if out is not None:
            raise TypeError(
                f"explain: out goes with a single tensor, got a {type(t).__name__} of them; "
                "leave it out, or explain each by itself"
            )
        return explaining.explain_together([tensor._view for tensor in tensors])
    view = t._view if isinstance(t, Handle) else views.aliased(t)
    return explaining.explain(view, None if out is None else destination("explain", out))


def profile() -> Report:
    """Record each pass, copy and call left to NumPy within a `with` block.

    It covers the calling thread or asyncio task, and those that inherit its context. While any
    profile is open, small jobs are planned like large ones, and so take longer.

    Returns
    -------
    Report
        A context manager that gives itself. Print it for a table by line, the costliest first.

    Examples
    --------
    >>> with lt.profile() as report:
    ...     ordered = np.sort(lt.asarray(np.ones(1000)) * 2)
    >>> [(event.kind, event.what, event.reason) for event in report.events[:1]]
    [('pass', 'multiply', 'np.sort needs its values')]
    """
    return Report()
