"""Taking back the room that a large index's lists have outgrown, and that no others have filled."""

import numpy as np

from tagsmith.jit import kernel
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.terms import ROOMS
from tagsmith.support.arrays import Array
from tagsmith.support.memory import release_freed

MANY_POSTINGS = 1 << 26  # below this, there is too little to gain


def close_gaps(index: Index) -> None:
    """In place, so it needs next to no memory itself."""
    if index.totals["postings"].item() > MANY_POSTINGS:
        slots = np.flatnonzero(index.terms["room"])
        slots = slots[np.argsort(index.terms["start"][slots])]
        index.totals["postings"] = _move_down(index.terms, slots, index.postings)
        index.totals["vacant_postings"] = 0
        del slots
        release_freed()


@kernel
def _move_down(terms: Array, slots: Array, postings: Array) -> int:
    end = 1
    for slot in slots:
        term = terms[slot]
        for at in range(term.count):
            postings[end + at] = postings[term.start + at]
        term.start, end = end, end + ROOMS[term.room]
    return end
