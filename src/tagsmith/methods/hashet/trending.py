"""The map of trending tags, T, and the dates that decay is measured from (section 6)."""

from collections import defaultdict, deque
from collections.abc import Iterable

from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.posts.table import PostTable


class Trending:
    """A tag trends from the moment that it has `threshold` uses within a day, and stays in the map.

    It all derives from the table. Dates are on the table's clock.
    """

    def __init__(self, table: PostTable, threshold: int) -> None:
        self._table, self._threshold = table, threshold
        self.since: dict[int, float] = {}
        self.rows: dict[int, list[int]] = defaultdict(list)
        self._latest: dict[int, deque[float]] = {}
        self.add(table.living_rows())

    def date(self, tag: int) -> float:
        """A tag that never trended takes the date that it was first seen."""
        return self.since.get(tag, self._table.clock[self.rows[tag][0]])

    def add(self, rows: Iterable[int]) -> list[int]:
        """Count these posts, and return the tags that they made trend."""
        return [tag for row in rows for tag in self._table.tags_of(row) if self._count(tag, row)]

    def remove(self, rows: Iterable[int]) -> None:
        """Count the tags of these dead rows again, without them."""
        for tag in {tag for row in rows for tag in self._table.tags_of(row)}:
            self.since.pop(tag, None)
            self._latest.pop(tag, None)
            for row in self.rows.pop(tag):
                if self._table.alive[row]:
                    self._count(tag, row)

    def _count(self, tag: int, row: int) -> bool:
        self.rows[tag].append(row)
        if tag in self.since:
            return False
        latest = self._latest.setdefault(tag, deque(maxlen=self._threshold))
        latest.append(self._table.clock[row])
        if len(latest) < self._threshold or max(latest) - min(latest) > SECONDS_A_DAY:
            return False
        self.since[tag] = max(self._latest.pop(tag))
        return True
