"""The kinds of statement, how often each is written, and blocks of them.

A kind takes the draft. It gives a list of lines, or an expression to bind to a new variable.
"""

import contextlib
import textwrap

import numpy as np

from tests.fuzz_functions import analyses, building, effects, rare_calls, values, writes
from tests.fuzz_functions.draft import NUMERIC, REAL, Reject
from tests.fuzz_functions.operands import operand

_BLOCK = "block"
_WEIGHTS = {
    values.view: 3,
    values.elementwise: 5,
    writes.in_place: 3,
    writes.assignment: 3,
    writes.masked_assignment: 2,
    writes.call_with_out: 2,
    values.reduction: 2,
    values.gather: 1.5,
    values.search: 1,
    values.join: 1.5,
    values.other_call: 1.5,
    writes.other_write: 1,
    values.loose_reduction: 0.7,
    _BLOCK: 1.5,
    effects.caught_error: 0.3,
    effects.rebind_or_observe: 1,
    rare_calls.rare_call: 3,
    effects.recurrence: 0.7,
    building.constructor: 1.5,
    building.built: 3,
    building.selection_written: 2,
    analyses.scan: 1,
    analyses.order: 0.7,
    analyses.search: 0.7,
    analyses.count: 0.5,
    analyses.contraction: 0.7,
}
_DEEPEST_BLOCK = 2


def indented(statements):
    return textwrap.indent("\n".join(statements), "    ")


def draw_body(draft):
    rng = draft.rng
    # Each function has its own mix, so that rare kinds meet one another.
    weights = [weight * rng.choice([0.2, 1, 1, 3]) for weight in _WEIGHTS.values()]
    for _ in range(rng.choice([3, 5, 8, 12, 20])):
        draft.body += _draw(draft, weights, depth=0)


def _draw(draft, weights, depth):
    """Nearly always one statement, which may have several lines. It has been run."""
    for _ in range(30):
        kind = draft.rng.choices(list(_WEIGHTS), weights)[0]
        # NumPy is the judge of what is valid, and refuses with errors of any type.
        with contextlib.suppress(Exception):
            if kind is _BLOCK:
                return _block(draft, weights, depth)
            drawn = kind(draft)
            if isinstance(drawn, str):
                return [_bind(draft, drawn)]
            text = "\n".join(drawn)
            draft.execute(text)
            if kind is values.loose_reduction:
                draft.loose.append(text.split()[0])
            return [text]
    return ["pass"]


def _bind(draft, text):
    x = draft.value(text)
    if not isinstance(x, np.ndarray | np.generic) or x.dtype.kind not in NUMERIC:
        raise Reject
    if x.size > draft.most_elements or x.ndim > 6 or (not x.size and draft.rng.random() < 0.9):
        raise Reject
    name = draft.new_name("v")
    draft.scope[name] = x
    draft.variables.append(name)
    return f"{name} = {text}"


def _block(draft, weights, depth):
    if depth >= _DEEPEST_BLOCK:
        raise Reject
    head, before = _block_head(draft), _shapes_and_dtypes(draft)
    body = []
    for _ in range(draft.rng.choice([1, 2, 3])):
        body += _draw(draft, weights, depth + 1)
    if head.startswith("for") and not before.items() <= _shapes_and_dtypes(draft).items():
        return body  # It would not fit its operands on a second turn.
    return [f"{head}\n{indented(body)}"]


def _block_head(draft):
    rng = draft.rng
    roll = rng.random()
    if roll < 0.4:
        return f"for _ in range({rng.choice([2, 2, 3, 5])}):"
    if roll < 0.8:
        text = operand(draft, REAL)
        conditions = [
            f"({text} > 1).any()",
            f"{text}.max() > 5",
            f"np.count_nonzero({text}) % 2",
            f"float({text}.min()) < 0",
        ]
        condition = rng.choice(conditions)
        return f"if {'' if draft.value(condition) else 'not '}({condition}):"
    return f"with np.errstate(all={rng.choice(['ignore', 'ignore', 'raise'])!r}, under='ignore'):"


def _shapes_and_dtypes(draft):
    return {name: (draft.scope[name].shape, draft.scope[name].dtype) for name in draft.variables}
