from collections.abc import Callable

asarray: Callable[..., object]
astype: Callable[..., object]
clip: Callable[..., object]
concatenate: Callable[..., object]
copy: Callable[..., object]
materialize_into: Callable[..., object]
pad: Callable[..., object]
reshape: Callable[..., object]
stack: Callable[..., object]
values_of: Callable[..., object]
transpose: Callable[..., object]
where: Callable[..., object]
