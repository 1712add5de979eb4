"""The timings of one run, and their JSON form."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from benchmarks.contenders import PEERS


@dataclass
class Row:
    """The best seconds for one case, by column: "copy", "lazytensor", "out" or a peer."""

    name: str
    group: str
    description: str
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def best_peer(self) -> str | None:
        """The fastest peer that ran."""
        peers = [peer for peer in PEERS if peer in self.seconds]
        return min(peers, key=self.seconds.__getitem__, default=None)

    @property
    def speedup(self) -> float | None:
        """How many times faster lazytensor makes a new result than the best peer."""
        return self.ratio(self.best_peer, "lazytensor")

    @property
    def copy_fraction(self) -> float | None:
        """The speed with ``out=``, as a fraction of a plain copy's."""
        return self.ratio("copy", "out")

    def without(self, column: str) -> "Row":
        """Return the row as if that contender had not run."""
        return replace(self, seconds={k: v for k, v in self.seconds.items() if k != column})

    def ratio(self, top: str | None, bottom: str) -> float | None:
        """Return the ratio of two columns' times, if both ran."""
        if top is None or top not in self.seconds or bottom not in self.seconds:
            return None
        return self.seconds[top] / self.seconds[bottom]


@dataclass
class Results:
    """Everything that the report and the chart are made from."""

    conditions: str
    rounds: int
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
