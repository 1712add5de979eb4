"""The timings of one run, and their JSON form."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from benchmarks.contenders import LAZYTENSOR, LIMIT, PEERS, with_out
from benchmarks.turns import median_ratio


@dataclass
class Row:
    """One case's seconds in each turn, by column: a contender, or a build's other ways."""

    name: str
    group: str
    description: str
    seconds: dict[str, list[float]] = field(default_factory=dict)

    @property
    def best_peer(self) -> str | None:
        """The peer that did best against lazytensor."""
        ratios = {peer: ratio for peer in PEERS if (ratio := self.ratio(peer, LAZYTENSOR))}
        return min(ratios, key=ratios.__getitem__, default=None)

    @property
    def speedup(self) -> float | None:
        """How many times faster lazytensor makes a new result than the best peer."""
        return self.ratio(self.best_peer, LAZYTENSOR)

    @property
    def limit_fraction(self) -> float | None:
        """The speed with ``out=``, as a fraction of a plain copy's."""
        return self.ratio(LIMIT, with_out(LAZYTENSOR))

    def ratio(self, top: str | None, bottom: str) -> float | None:
        """Return the median ratio of two columns' times, if both ran."""
        if top is None or top not in self.seconds or bottom not in self.seconds:
            return None
        return median_ratio(self.seconds[top], self.seconds[bottom])


@dataclass
class Results:
    """Everything that the report and the chart are made from."""

    conditions: str
    turns: int
    rows: list[Row]
    versions: dict[str, str] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """Write the results as JSON."""
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Results":
        """Read what `save` wrote."""
        fields = json.loads(path.read_text())
        return cls(**fields | {"rows": [Row(**row) for row in fields["rows"]]})
