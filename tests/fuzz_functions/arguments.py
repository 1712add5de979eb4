"""A function's arguments and globals. They are views of buffers, which several may share."""

from typing import NamedTuple

import numpy as np


class _Buffer(NamedTuple):
    name: str
    shape: tuple[int, ...]  # Of its views.
    steps: list[int]  # Along each axis of a view.
    order: list[int]  # The axis of a view that each axis of the buffer holds.


def draw_arguments(draft):
    rng, shareable = draft.rng, []
    for number in range(rng.choice([1, 2, 2, 3, 4])):
        is_global = number > 0 and rng.random() < 0.15
        shape = draft.shape
        if number > 0 and rng.random() < 0.25:
            shape = tuple(extent if rng.random() < 0.6 else 1 for extent in shape)
            shape = shape[rng.randrange(len(shape) + 1) :]
        if shareable and rng.random() < 0.35:
            buffer = rng.choice(shareable)
        else:
            buffer = _new_buffer(draft, f"b{number}", shape)
            if not is_global:
                shareable.append(buffer)
        name = f"G{number}" if is_global else f"a{number}"
        draft.set_up(f"{name} = {_view_of(draft, buffer)}")
        if is_global:
            # A local name, because later statements may rebind it.
            draft.body.append(f"{name.lower()} = {name}")
            draft.execute(draft.body[-1])
        else:
            draft.parameters.append(name)
        draft.variables.append(name.lower())


def _new_buffer(draft, name, shape):
    rng = draft.rng
    steps = [rng.choice([1] * 6 + [2]) for _ in shape]
    padding = [rng.choice([0, 0, 0, 1, 2]) for _ in shape]
    if rng.random() < 0.4:
        steps, padding = [1] * len(shape), [0] * len(shape)
    order = list(range(len(shape)))
    if rng.random() < 0.3:
        if rng.random() < 0.6:
            order.reverse()
        else:
            rng.shuffle(order)
    extents = tuple(shape[axis] * steps[axis] + padding[axis] for axis in order)
    seed, dtype, special = rng.randrange(99), rng.choice(draft.dtypes), rng.random() < 0.25
    text = f"data({seed}, {extents}, {dtype!r}, {special})"
    if rng.random() < 0.04:
        text = f"unaligned({text})"
    draft.set_up(f"{name} = {text}")
    return _Buffer(name, shape, steps, order)


def _view_of(draft, buffer):
    rng, (text, shape, steps, order) = draft.rng, buffer
    extents, slices = draft.scope[buffer.name].shape, []
    for extent, axis in zip(extents, order, strict=True):
        span = (shape[axis] - 1) * steps[axis] + 1
        start = rng.randint(0, extent - span)
        slices.append(f"{start}:{start + span}:{steps[axis]}")
    if extents != tuple(shape[axis] for axis in order):
        text += f"[{', '.join(slices)}]"
    if order != sorted(order):
        text += f".transpose{tuple(np.argsort(order).tolist())}"
    if shape and rng.random() < 0.2:
        text += f"[{', '.join(rng.choice([':', '::-1']) for _ in shape)}]"
    if len(shape) == 2 and rng.random() < 0.1:
        text += ".T"
    if rng.random() < 0.03:
        text = f"np.broadcast_to({text}{'[:1]' * bool(shape)}, {text}.shape)"
    if rng.random() < 0.04:
        text = f"frozen({text})"
    return text
