"""A table's rows as a model file holds them: the living alone, with all numbered afresh."""

from typing import NamedTuple

import numpy as np

from tagsmith.posts.constants import NOBODY
from tagsmith.posts.identity import LAST_TIME
from tagsmith.support.arrays import Array
from tagsmith.support.state import State, require

GONE = -1  # in place of a new number
PLAIN = ("times", "clock", "ids", "contents", "fingerprints", "flags")  # a number for each row


class Renumbering(NamedTuple):
    """By their old numbers, the new ones that saving and loading give, or `GONE`."""

    rows: Array
    tags: Array
    authors: Array  # and last of all NOBODY, who keeps that number
    author_count: int  # of the new numbers


def numbered_afresh(numbers: Array, count: int) -> tuple[Array, Array]:
    """Those of `range(count)` that occur, as they first do; and the place of each in that list.

    The places end in one more, so that NOBODY has the place NOBODY.
    """
    firsts = np.full(count + 1, len(numbers))
    np.minimum.at(firsts, numbers, np.arange(len(numbers)))
    used = np.flatnonzero(firsts[:count] < len(numbers))
    used, places = used[np.argsort(firsts[used])], np.full(count + 1, GONE, np.int32)
    places[used] = np.arange(len(used))
    return used, places


def check_columns(state: State, text_bytes: int) -> None:
    """Compiled code trusts them to agree."""
    arrays = state.arrays
    by_row = ("text_lengths", "tag_counts", "authors", *PLAIN)
    require({arrays[name].shape for name in by_row} == {(len(arrays["clock"]),)}, "columns")
    require(arrays["spellings"].ndim == arrays["deleted"].ndim == 1, "columns")
    require((np.abs(arrays["clock"]) < 2 * LAST_TIME).all(), "times")
    require(abs(state.values["origin"] or 0) < 2 * LAST_TIME, "times")
    require(not ((arrays["times"] <= 0) | (arrays["times"] >= LAST_TIME)).any(), "times")
    for name, cells in (("text_lengths", text_bytes), ("tag_counts", len(arrays["spellings"]))):
        counts = arrays[name]
        is_whole = counts.dtype == np.int32 and counts.sum(dtype=np.int64) == cells
        require(is_whole and counts.min(initial=0) == 0, name.replace("_", " "))
    for name, least in (("authors", NOBODY), ("spellings", 0)):
        require(((arrays[name] >= least) & (arrays[name] < len(state.values[name]))).all(), name)
