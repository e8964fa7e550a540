"""Many drafts' scored tags as three columns, and the choice among them."""

from typing import NamedTuple

import numpy as np

from tagsmith.jit import kernel
from tagsmith.support.arrays import Array, record

# What a draft may still get: so many tags, and of such a length in all.
ROOM = record(tags="i8", length="i8")
DEEPEST_INSERTION = 1000  # its time grows as the square of the depth


class Cells(NamedTuple):
    """In the order of their drafts, and for each draft best first."""

    drafts: Array
    offers: Array  # rows of `Offers`
    scores: Array

    @classmethod
    def merged(cls, *parts: "Cells") -> "Cells":
        """Within a draft, one part's go before the next one's."""
        if len(parts) == 1:
            return parts[0]
        whole = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return whole.only(np.argsort(whole.drafts, kind="stable"))

    def only(self, which: Array | slice) -> "Cells":
        """By a mask, or by places."""
        return Cells(self.drafts[which], self.offers[which], self.scores[which])

    def sorted_by(self, values: Array) -> "Cells":
        """Each draft's highest first. Ties keep their order."""
        return self.only(np.lexsort([-values, self.drafts]))

    def pooled(self, groups: Array) -> "Cells":
        """A draft's cells of one group become one, with the chance that any of them is right."""
        pairs = np.column_stack([self.drafts, groups])
        _, firsts, which = np.unique(pairs, True, True, axis=0)
        misses = np.ones(len(firsts))
        np.multiply.at(misses, which, 1 - self.scores)
        scores = np.where(np.bincount(which)[which] > 1, 1 - misses[which], self.scores)
        kept = self._replace(scores=scores).only(np.sort(firsts))
        return kept.sorted_by(kept.scores)


def best_places(values: Array, rows: Array, depth: int) -> tuple[Array, Array]:
    """The rows and columns of these rows' `depth` best positive values. Ties keep their order."""
    depth = min(depth, values.shape[1])
    if depth > DEEPEST_INSERTION:
        columns = np.argsort(-values[rows], axis=1, kind="stable")[:, :depth]
        places, ranks = np.nonzero(values[rows[:, None], columns] > 0)
        return rows[places], columns[places, ranks]
    best = np.empty((2, len(rows) * depth + 1), np.int64)
    count = _insert_best(values, rows, depth, best)
    return best[0, :count], best[1, :count]


def chosen(
    cells: Cells, offers: Array, taken: Cells, room: Array, are_choices: bool, sure: float
) -> Cells:
    """The first that may be offered together, beside those `taken`. They use up their `room`.

    If they `are_choices` for one tag, each may have all of the length.
    """
    count = len(cells.drafts)
    seen, places = np.zeros(2 * (count + len(taken.drafts)), np.int64), np.empty(count, np.int64)
    count = _choose(*cells, *taken[:2], offers, seen, room, are_choices, sure, places)
    return cells.only(places[:count])


@kernel
def _insert_best(values: Array, rows: Array, depth: int, best: Array) -> int:
    end = 0
    for i in range(len(rows)):
        row, start, least = rows[i], end, 0.0
        for column in range(values.shape[1]):
            value = values[row, column]
            if value > least:
                at = end
                while at > start and values[row, best[1, at - 1]] < value:
                    best[1, at] = best[1, at - 1]
                    at -= 1
                best[0, end], best[1, at] = row, column
                end += end < start + depth
                if end == start + depth:
                    least = values[row, best[1, end - 1]]
    return end


@kernel
def _choose(
    drafts: Array,
    numbers: Array,
    scores: Array,
    taken_drafts: Array,
    taken_numbers: Array,
    offers: Array,
    seen: Array,  # a hash table of the likenesses that each draft has
    room: Array,
    are_choices: bool,
    sure: float,
    places: Array,
) -> int:
    last, least, count = -1, 0.0, 0
    for i in range(-len(taken_drafts), len(drafts)):  # the taken come first
        draft = taken_drafts[-1 - i] if i < 0 else drafts[i]
        offer = offers[taken_numbers[-1 - i] if i < 0 else numbers[i]]
        key = (offer.likeness + draft * 2_654_435_761) | 1 << 62
        slot = key % len(seen)
        while seen[slot] != 0 and seen[slot] != key:
            slot = (slot + 1) % len(seen)
        if i < 0:
            seen[slot] = key
            continue
        if draft != last:
            last, least = draft, 0.0
        left = room[draft]
        if scores[i] < least:
            left.tags = 0
        if left.tags == 0 or offer.is_barred or seen[slot] == key:
            continue
        if offer.length > left.length:
            least = sure  # or a short bad tag would take its place
            continue
        left.tags -= 1
        left.length -= 0 if are_choices else offer.length
        seen[slot], places[count] = key, i
        count += 1
    return count
