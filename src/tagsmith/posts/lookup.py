"""Finding a table's rows by the hashes of their ids and contents, or by their authors."""

from array import array
from collections.abc import Collection, Sequence

import numpy as np

from tagsmith.posts.constants import NOBODY
from tagsmith.posts.identity import MOST_ALIKE, NO_ID
from tagsmith.support.arrays import Array

FEW_CHANGES = 500_000  # keys
FEW_ROWS = 20_000  # to read them all costs less than to keep them sorted


class RowsByKey:
    """Sorted arrays, which are small and quick to make, and a dict of what has changed since."""

    def __init__(self, rows: Array, ids: Array, contents: Array) -> None:
        keys = np.concatenate([ids[ids != NO_ID], contents])
        order = np.argsort(keys)
        self._keys = keys[order]
        self._rows = np.concatenate([rows[ids != NO_ID], rows], dtype=np.int32)[order]
        self._is_content = order >= len(keys) - len(contents)
        self._changed: dict[int, int | tuple[int, ...]] = {}  # a bare row takes less memory

    def __getitem__(self, key: int) -> tuple[int, ...]:
        if (rows := self._changed.get(key)) is None:
            return self._first_rows(key)
        return (rows,) if isinstance(rows, int) else rows

    @property
    def has_grown(self) -> bool:
        """Whether making it again would save much memory."""
        return len(self._changed) > max(FEW_CHANGES, len(self._keys) // 8)

    def known_among(self, keys: Collection[int]) -> set[int]:
        """All those that a row has, and perhaps some that a removed row had."""
        known = self._changed.keys() & keys
        if len(self._keys):
            asked = np.fromiter(keys, np.int64)
            nearest = self._keys.take(self._keys.searchsorted(asked), mode="clip")
            known.update(asked[nearest == asked].tolist())
        return known

    def add(self, row: int, id: int, content: int | None = None) -> None:
        """List a row under its keys."""
        if id != NO_ID:
            self._changed[id] = (*self[id], row)
        if content is not None and len(alike := self[content]) < MOST_ALIKE:
            self._changed[content] = (*alike, row)

    def add_new(self, first: int, ids: Sequence[int], contents: Sequence[int]) -> None:
        """List the rows from `first` on, each of whose keys no other row has."""
        rows = range(first, first + len(ids))
        self._changed.update(zip(contents, rows, strict=True))
        if any(ids):
            self._changed.update(zip(ids, rows, strict=True))
            self._changed.pop(NO_ID, None)

    def remove(self, row: int, key: int) -> None:
        """Take a row off one key's list."""
        self._changed[key] = others = tuple(other for other in self[key] if other != row)
        if not others and not self._first_rows(key):
            del self._changed[key]

    def _first_rows(self, key: int) -> tuple[int, ...]:
        start = self._keys.searchsorted(key)
        if start == len(self._keys) or self._keys[start] != key:
            return ()
        rows = np.sort(self._rows[start : self._keys.searchsorted(key, "right")])
        return tuple(rows[: MOST_ALIKE if self._is_content[start] else None].tolist())


class RowsByName:
    """The rows sorted by a growing column of authors' numbers, but for the last few."""

    def __init__(self, names: "array[int]") -> None:
        self._names = names
        self._sorted, self._bounds = np.zeros(0, np.int32), np.zeros(0, np.int64)

    def of(self, names: Sequence[int]) -> list[int]:
        """Those that have any of these numbers, living or not."""
        if len(self._names) - len(self._sorted) > max(FEW_ROWS, len(self._sorted) // 64):
            column = np.array(self._names)
            self._bounds = np.bincount(column - NOBODY).cumsum()
            self._sorted = np.argsort(column).astype(np.int32)
        first, bounds = len(self._sorted), self._bounds
        runs = (self._sorted[bounds[n] : bounds[n + 1]] for n in names if n + 1 < len(bounds))
        last = np.flatnonzero(np.isin(self._names[first:], names, kind="sort"))
        rows: list[int] = np.concatenate([*runs, first + last]).tolist()
        return rows
