"""A table's rows as a model file holds them: the living alone, with all numbered afresh."""

import math
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tagsmith.posts.authors import Authors
from tagsmith.posts.columns import fill, lengths_of, picked, total_length
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.identity import LAST_TIME
from tagsmith.posts.table import PostTable
from tagsmith.posts.texts import Texts
from tagsmith.posts.tombstones import Tombstones
from tagsmith.posts.vocabulary import Vocabulary
from tagsmith.support.arrays import Array, runs
from tagsmith.support.state import Pieces, State, in_pieces, require

GONE = -1  # in place of a new number


class Renumbering(NamedTuple):
    """By their old numbers, the new ones that saving and loading give, or `GONE`."""

    rows: Array
    tags: Array
    authors: Array  # and last of all NOBODY, who keeps that number
    author_count: int  # of the new numbers


def state_of(table: PostTable, rows: Array | None = None) -> State:
    """Of some rows, or the living. It comes in pieces, for which the table must stay as it is."""
    rows = np.flatnonzero(table.alive) if rows is None else rows
    cells = partial(_cells, table, table.spelled, rows)
    spellings, spelled = _listed(table.vocabulary.spellings, cells)
    names, authors = _listed(table.author_names, partial(picked, table.names, rows))
    text, lengths = table.text_column.only(rows)
    pieces = {name: picked(column, rows) for name, column in _plain_columns(table).items()} | {
        "text_lengths": lengths,
        "spellings": spelled,
        "tag_counts": lengths_of(table.tag_bounds, rows),
        "authors": authors,
        "text": text,
    }
    origin = None if math.isnan(table.origin) else table.origin
    values = {"spellings": spellings, "authors": names, "origin": origin}
    return State({"deleted": table.tombstones.as_array()}, values, pieces)


def table_from(state: State, own: Sequence[str] = ()) -> PostTable:
    """With `own` accounts joined. It keeps the state's text, and copies all else."""
    spellings, names, origin = (state.values[name] for name in ("spellings", "authors", "origin"))
    arrays = state.arrays | {n: each.joined() for n, each in state.pieces.items() if n != "text"}
    text = state.pieces["text"] if state.pieces else arrays["text"].view(np.uint8)
    table = PostTable()
    plain = _plain_columns(table)
    _check_columns(State(arrays, state.values), list(plain), *text.shape)
    table.living = len(arrays["clock"])
    table.alive = bytearray([True]) * table.living
    table.timeline.origin = math.nan if origin is None else float(origin)
    table.timeline.now = float(arrays["clock"].max()) if table.living else 0.0
    table.author_numbers = Authors(names, own)
    require(table.author_names[: len(names)] == names, "authors")
    uses = np.bincount(arrays["spellings"], minlength=len(spellings))
    table.vocabulary, tags = Vocabulary.of(spellings, uses)
    for name, column in plain.items():
        fill(column, arrays[name])
    fill(table.names, arrays["authors"])
    fill(table.authors, table.author_numbers.authors_of(arrays["authors"]))
    fill(table.spelled, arrays["spellings"])
    fill(table.tags, tags[arrays["spellings"]])
    fill(table.tag_bounds, arrays["tag_counts"].cumsum())
    table.text_column = Texts(text, arrays["text_lengths"])
    table.tombstones = Tombstones(arrays["deleted"])
    return table


def copy_of(table: PostTable, rows: Array, own: Sequence[str] | None = None) -> PostTable:
    """A new table of rows that were alive together, with `own` accounts joined."""
    return table_from(state_of(table, rows), table.author_numbers.own_names if own is None else own)


def in_time_order(table: PostTable, count: int) -> PostTable:
    """The newest `count` living posts, with no copy if the table is that already."""
    table.drop_lookup()
    if len(table.alive) == len(table) <= count and (np.diff(table.clock) >= 0).all():
        return table
    return copy_of(table, table.oldest_first()[-count:])


def renumbering_of(table: PostTable) -> Renumbering | None:
    """By `state_of` and `table_from`. None if `own_names` have come to mean other accounts."""
    rows = np.flatnonzero(table.alive)
    _, tags = _numbered_afresh(_cells(table, table.tags, rows), len(table.vocabulary.keys))
    used, _ = _numbered_afresh(picked(table.names, rows), len(table.author_names))
    names = [table.author_names[number] for number in used.tolist()]
    authors = Authors(names, table.author_numbers.own_names)
    before, after = table.author_numbers.authors_of(used), authors.authors_of(np.arange(len(used)))
    new, old = (
        np.full(len(each) + 1, GONE, np.int32) for each in (table.author_names, authors.names)
    )
    new[before], old[after] = after, before
    if (new[before] != after).any() or (old[after] != before).any():
        return None
    places = np.full(len(table.alive), GONE, np.int32)
    places[rows] = np.arange(len(rows), dtype=np.int32)
    return Renumbering(places, tags[:-1], new, len(authors.names))


def _plain_columns(table: PostTable) -> dict[str, "array[Any]"]:
    """Those that are saved as they are."""
    return {
        "times": table.times,
        "clock": table.clock,
        "ids": table.ids,
        "contents": table.contents,
        "fingerprints": table.fingerprint_column,
        "flags": table.flags,
    }


def _cells(table: PostTable, column: "array[int]", rows: Array) -> Pieces:
    """What these rows have in a column with a cell for each tag."""

    def pick(some: Array) -> Array:
        bounds = np.asarray(table.tag_bounds)
        return np.asarray(column)[runs(bounds[some], bounds[some + 1] - bounds[some])]

    shape = (total_length(table.tag_bounds, rows),)
    return Pieces(np.dtype(np.int32), shape, map(pick, in_pieces(rows)))


def _listed(words: Sequence[str], read: Callable[[], Pieces]) -> tuple[list[str], Pieces]:
    """The words whose numbers are read, each once, and the numbers as places in that list."""
    (used, places), numbers = _numbered_afresh(read(), len(words)), read()
    listed = [words[number] for number in used.tolist()]
    return listed, numbers._replace(arrays=map(places.take, numbers.arrays))


def _numbered_afresh(numbers: Pieces, count: int) -> tuple[Array, Array]:
    """Those of `range(count)` that occur, as they first do; and the place of each in that list.

    The places end in one more, so that NOBODY has the place NOBODY.
    """
    firsts, seen = np.full(count + 1, numbers.shape[0]), 0
    for piece in numbers.arrays:
        np.minimum.at(firsts, piece, np.arange(seen, seen + len(piece)))
        seen += len(piece)
    used = np.flatnonzero(firsts[:count] < seen)
    used, places = used[np.argsort(firsts[used])], np.full(count + 1, GONE, np.int32)
    places[used] = np.arange(len(used))
    return used, places


def _check_columns(state: State, plain: Sequence[str], text_bytes: int) -> None:
    """Compiled code trusts them to agree."""
    arrays = state.arrays
    by_row = ("text_lengths", "tag_counts", "authors", *plain)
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
