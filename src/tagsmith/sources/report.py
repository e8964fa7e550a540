"""How a file was read, and what became of the rows that gave no post."""

from dataclasses import asdict, dataclass, field
from typing import Any

from tagsmith.text.wording import counted

FIRST_LINES = 5


@dataclass
class Tally:
    """How many rows had one reason, and where the first few begin."""

    count: int = 0
    lines: list[int] = field(default_factory=list)


Tallies = dict[str, Tally]


def count(tallies: Tallies, reason: str, line: int) -> None:
    tally = tallies.get(reason) or tallies.setdefault(reason, Tally())
    tally.count += 1
    if len(tally.lines) < FIRST_LINES:
        tally.lines.append(line)


def total(tallies: Tallies) -> int:
    return sum(tally.count for tally in tallies.values())


@dataclass
class Report:
    """Fills in as the rows are read. Every row is a post, is left out or is broken."""

    name: str = ""
    format: str | None = None
    compression: str | None = None
    encoding: str | None = None
    separator: str | None = None
    columns: dict[str, str] = field(default_factory=dict)  # what it serves: the column's name
    day_first: bool | None = None
    rows: int = 0
    posts: int = 0
    reposts: int = 0  # among the posts
    left_out: Tallies = field(default_factory=dict)
    broken: Tallies = field(default_factory=dict)
    incomplete: Tallies = field(default_factory=dict)  # posts read without a field that was spoilt

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def summary(self) -> str:
        """One line, such as `a.csv: 9 posts (CSV, utf-8); 1 left out: not public (line 4)`."""
        posts = counted(self.posts, "post")
        if self.reposts:
            posts += f", {self.reposts:,} of them reposted"
        how = ", ".join(filter(None, [self.format, self.compression, self.encoding]))
        kinds = {"left out": self.left_out, "broken": self.broken, "incomplete": self.incomplete}
        rest = (f"{total(t):,} {kind}: {self.explain(t)}" for kind, t in kinds.items() if t)
        return "; ".join([f"{self.name}: {posts} ({how})", *rest])

    def explain(self, tallies: Tallies) -> str:
        """Each reason, with the lines where it applies."""
        return ", ".join(f"{reason} ({self._where(tally)})" for reason, tally in tallies.items())

    def _where(self, tally: Tally) -> str:
        unit = "line" if self.encoding else "row"  # only text has lines
        unlisted = tally.count - len(tally.lines)
        more = f" and {unlisted:,} more" if unlisted else ""
        return f"{unit}{'s' * (tally.count > 1)} {', '.join(map(str, tally.lines))}{more}"
