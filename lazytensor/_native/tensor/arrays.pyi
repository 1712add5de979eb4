from collections.abc import Callable

asarray: Callable[..., object]
astype: Callable[..., object]
clip: Callable[..., object]
concatenate: Callable[..., object]
copy: Callable[..., object]
materialize: Callable[..., object]
pad: Callable[..., object]
reshape: Callable[..., object]
stack: Callable[..., object]
to_array: Callable[..., object]
transpose: Callable[..., object]
where: Callable[..., object]
