"""A function `f`, with the lines that make its arguments."""

import warnings
from typing import NamedTuple

import numpy as np

from tests.fuzz_functions.arguments import draw_arguments
from tests.fuzz_functions.draft import Draft
from tests.fuzz_functions.statements import draw_body, indented


class Program(NamedTuple):
    setup: list[str]
    parameters: list[str]
    body: list[str]  # A statement each, so a block is one item.
    results: list[str]

    @property
    def takes_log(self):
        return any("log." in statement for statement in self.body)

    @property
    def source(self):
        items = ", ".join(f"'{name}_{place}': {name}" for place, name in enumerate(self.results))
        result = self.results[0] if len(self.results) == 1 else f"{{{items}}}"
        head = f"def f({', '.join(self.parameters + ['log'] * self.takes_log)}):"
        return "\n".join([*self.setup, "", head, indented([*self.body, f"return {result}"]), ""])


def draw_program(seed, size=None):
    draft = Draft(seed, size)
    # A warning that raised would drop its statement, and so change what the seed means.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        draw_arguments(draft)
        draw_body(draft)
    rng = draft.rng
    candidates = draft.variables + draft.variables[-3:] * 2
    results = [rng.choice(candidates) for _ in range(rng.choice([1, 1, 2, 3, 5]))]
    if rng.random() < 0.25:
        results = draft.variables
    if rng.random() < 0.05:
        draft.body.append("raise KeyError('midway')")
    return Program(draft.setup, draft.parameters, draft.body, results + draft.loose)
