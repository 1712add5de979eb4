"""Says how a fused run differs from the plain one."""

import functools

import numpy as np

import lazytensor as lt
from tests.fuzz_functions.running import run

# Elements that nothing needs are never computed, so they cannot warn.
HARMLESS = frozenset({"warning-missing"})

_FUSE = functools.partial(lt.fuse, order="K")
_LEAST_REUSED_BYTES = 256 << 10  # From this size, NumPy writes a result over a temporary.


def compare(program, fuse=_FUSE):
    """Each kind of mismatch that the program shows, with a description."""
    want = run(program)
    if isinstance(want.error, NameError):
        return {}  # Shrinking, or a branch not taken, left a name undefined.
    got = run(program, fuse)
    if type(want.error) is not type(got.error):
        kind = f"exception {type(want.error).__name__}/{type(got.error).__name__}"
        return {kind: f"{want.error!r} became {got.error!r}"}
    if want.values.keys() != got.values.keys():
        return {"log": f"{list(want.values)} became {list(got.values)}"}
    with np.errstate(all="ignore"):
        return dict([*_in_buffers(want, got), *_in_values(want, got), *_in_warnings(want, got)])


def _in_buffers(want, got):
    if isinstance(want.error, FloatingPointError):
        return  # NumPy writes its output before it raises this; how much is its own affair.
    for name, buffer in want.buffers.items():
        if found := _difference(buffer, got.buffers[name]):
            kind, detail = found
            yield f"argument-{kind}", f"{name}: {detail}"


def _in_values(want, got):
    for name, value in want.values.items():
        if found := _difference(value, got.values[name], is_loose=name.startswith("loose")):
            kind, detail = found
            yield kind, f"{name}: {detail}"
        elif isinstance(value, np.ndarray) and value.size:
            yield from _in_layout(name, value, got.values[name])
            yield from _in_aliasing(name, want, got)


def _in_layout(name, want, got):
    if want.flags.f_contiguous and not got.flags.f_contiguous:
        yield "order", name
    if _strides_that_matter(want) != _strides_that_matter(got):
        yield "strides", f"{name}: {want.strides} became {got.strides}, for shape {want.shape}"
    if want.flags.writeable != got.flags.writeable:
        yield "writeable" if got.flags.writeable else "read-only", name


def _strides_that_matter(x):
    return [stride for stride, extent in zip(x.strides, x.shape, strict=True) if extent > 1]


def _in_aliasing(name, want, got):
    plain, fused = want.values | want.buffers, got.values | got.buffers
    for other in plain:
        is_shared = _share(fused[name], fused[other])
        if other == name or is_shared == _share(plain[name], plain[other]):
            continue
        if is_shared:
            kind = "alias-gained"
        elif other in want.buffers and all(plain[key].flags.c_contiguous for key in (name, other)):
            kind = "alias-lost"
        else:
            kind = "view-copied"
        yield kind, f"{name} and {other}"


def _share(x, y):
    if not (isinstance(x, np.ndarray) and isinstance(y, np.ndarray)):
        return False
    try:
        return np.shares_memory(x, y, max_work=10000)
    except np.exceptions.TooHardError:
        return True


def _in_warnings(want, got):
    if extra := got.warned - want.warned:
        yield "warning-extra", str(extra)
    if missing := want.warned - got.warned:
        yield "warning-missing", str(missing)


def _difference(want, got, *, is_loose=False):
    """How two values differ, as a kind and a description; or None."""
    if type(want) is not type(got):
        return "type", f"{type(want).__name__} became {type(got).__name__}"
    if isinstance(want, str):
        return None if want == got else ("caught", f"{want} became {got}")
    if not want.dtype.isnative and got.dtype.isnative and want.nbytes >= _LEAST_REUSED_BYTES:
        want = want.astype(want.dtype.newbyteorder("="))  # It kept a temporary's byte order.
    if want.dtype != got.dtype or want.shape != got.shape:
        return "dtype", f"{want.dtype}{want.shape} became {got.dtype}{got.shape}"
    want, got = np.asarray(want), np.asarray(got)
    if is_loose:
        # NumPy adds float32 one by one along an outer axis, so its own error can be large.
        tolerance = 2e-2 if want.itemsize == 4 else 1e-8
        same = np.isclose(want, got, rtol=tolerance, atol=1e-2, equal_nan=True)
    elif want.dtype.kind == "c":
        return _difference(want.real, got.real) or _difference(want.imag, got.imag)
    elif want.dtype.kind == "f":
        same = (want == got) & (np.signbit(want) == np.signbit(got))
        same |= np.isnan(want) & np.isnan(got)
    else:
        same = want == got
    if same.all():
        return None
    kind = "zero-sign" if np.array_equal(want, got, equal_nan=True) else "values"
    first = tuple(map(int, np.unravel_index(np.argmin(same), same.shape)))
    count = f"{same.size - same.sum()} of {same.size} differ"
    return kind, f"{count}; at {first} {want[first]!r} became {got[first]!r}"
