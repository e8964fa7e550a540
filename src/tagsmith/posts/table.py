"""The posts that a model has learned. Every count and index derives from this one table."""

import math
import sys
import time
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate, chain, compress
from typing import Any, Self

import numpy as np

from tagsmith.post import ArrivalTime, Post
from tagsmith.posts.authors import Authors
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.identity import Keyed, digest, keyed, seconds_of
from tagsmith.posts.lookup import RowsByKey
from tagsmith.posts.saved import GONE, PLAIN, Renumbering, check_columns, numbered_afresh
from tagsmith.posts.texts import Texts
from tagsmith.posts.tombstones import Tombstones
from tagsmith.posts.vocabulary import Vocabulary
from tagsmith.support.arrays import Array, runs
from tagsmith.support.state import Pieces, State, require
from tagsmith.text.hashtags import without_hashtags

UNDATED_STEP = 60.0  # seconds on the clock between posts, until one comes with a date
CLOCK_SKEW = 600.0  # a date further ahead than this is wrong, and must not move "now"
IS_NUMBERED, IS_DATED_ON_ARRIVAL, LISTS_TAGS = 1, 2, 4  # a row's flags
_EPOCH = datetime.fromtimestamp(0, UTC)
_COLUMNS = {name: name if name in ("times", "clock") else f"_{name}" for name in PLAIN}


class PostTable:
    """Columns that only grow. A removed row is marked dead, and `state` leaves it out.

    `clock` gives every row a place in time, in seconds. An undated post stands with the newest
    post before it; a dated one stands at its date less `origin`.
    """

    def __init__(self, own: Sequence[str] = ()) -> None:
        """The `own` accounts are one author."""
        self.vocabulary = Vocabulary()
        self.author_numbers = Authors((), own)
        self.tombstones = Tombstones()
        self._authors_by_tag: dict[int, Counter[int]] = {}  # only for the tags asked about
        self.origin = math.nan
        self.now = 0.0  # the clock of the newest living post

        self.alive = bytearray()
        self.authors = array("i")
        self._names = array("i")  # as each post spelled its author
        self.times = array("d")  # since 1970, or NaN
        self.clock = array("d")
        self.tags = array("i")  # row r has tags[tag_bounds[r] : tag_bounds[r + 1]]
        self.tag_bounds = array("q", [0])
        self._spellings: list[str] = []  # beside `tags`
        self._texts = Texts(np.zeros(0, np.uint8), np.zeros(0, np.int32))
        self._ids, self._contents, self._fingerprints = array("q"), array("q"), array("q")
        self._flags = array("B")
        self._living = 0
        self._rows_by_key: RowsByKey | None = None

    def __len__(self) -> int:
        return self._living

    def __iter__(self) -> Iterator[Post]:
        return map(self.post, self.living_rows())

    def living_rows(self) -> Iterator[int]:
        return compress(range(len(self.alive)), self.alive)

    @property
    def author_names(self) -> list[str]:
        return self.author_numbers.names

    @property
    def own_author(self) -> int | None:
        return self.author_numbers.own

    def post(self, row: int) -> Post:
        seconds = self.times[row]
        return Post(
            self.text(row),
            self.author(row),
            None if math.isnan(seconds) else _EPOCH + timedelta(seconds=seconds),
            tags=self.spellings(row),
        )

    def keyed(self, row: int) -> Keyed:
        """The post as it was given. Of its id there is only a hash."""
        post, flags = self.post(row), self._flags[row]
        if not flags & LISTS_TAGS:
            post.given_tags = None
        if flags & IS_DATED_ON_ARRIVAL:
            post.created_at = ArrivalTime.fromtimestamp(self.times[row], UTC)
        return keyed(post)._replace(id=self._ids[row], is_numbered=bool(flags & IS_NUMBERED))

    def author(self, row: int) -> str | None:
        return None if self._names[row] == NOBODY else self.author_names[self._names[row]]

    def text(self, row: int) -> str:
        return self.texts([row])[0]

    def texts(self, rows: Iterable[int]) -> list[str]:
        return self._texts.of(rows)

    def spellings(self, row: int) -> list[str]:
        return self._spellings[self.tag_bounds[row] : self.tag_bounds[row + 1]]

    def tags_of(self, row: int) -> Sequence[int]:
        return self.tags[self.tag_bounds[row] : self.tag_bounds[row + 1]]

    def rows_with(self, tags: Sequence[int]) -> Array:
        """The living rows that have any of these tags, in order."""
        cells = np.flatnonzero(np.isin(np.frombuffer(self.tags, np.int32), tags))
        rows = np.unique(np.frombuffer(self.tag_bounds, np.int64).searchsorted(cells, "right") - 1)
        return rows[np.frombuffer(self.alive, np.bool_)[rows]]

    def authors_of(self, tag: int) -> Counter[int]:
        """How many posts each author has with the tag."""
        if tag not in self._authors_by_tag:
            authors = np.frombuffer(self.authors, np.int32)[self.rows_with([tag])]
            self._authors_by_tag[tag] = Counter(authors[authors != NOBODY].tolist())
        return self._authors_by_tag[tag]

    def rows_by(self, authors: Sequence[int]) -> list[int]:
        """The living rows of the accounts that have these `author_key`s."""
        if not (authors and (names := self.author_numbers.spellings_of(authors))):
            return []
        is_theirs = np.isin(np.frombuffer(self._names, np.int32), names, kind="sort")
        return list(filter(self.alive.__getitem__, np.flatnonzero(is_theirs).tolist()))

    def posts_by_account(self) -> dict[str, int]:
        """Under the first spelling of each, the busiest first."""
        counts = Counter[str]()
        for number, count in Counter(compress(self._names, self.alive)).items():
            if number != NOBODY:
                counts[self.author_numbers.meant(self.author_names[number])[0]] += count
        return dict(counts.most_common())

    def fingerprints(self) -> Array:
        """By row. Each tells its post from every other, whichever row it moves to."""
        return np.array(self._fingerprints)

    def bare_texts(self, rows: Sequence[int]) -> list[str]:
        """With their hashtags cut out, so that no encoder reads its own answer."""
        return [
            text
            for start in range(0, len(rows), 2000)
            for text in without_hashtags(self.texts(rows[start : start + 2000]))
        ]

    def labelled(
        self, rows: Iterable[int], tags: Sequence[int]
    ) -> tuple[list[int], list[list[int]]]:
        """The rows that have any of `tags`, and the places of their tags in that list."""
        places = {tag: place for place, tag in enumerate(tags)}
        found = [(row, [places[t] for t in self.tags_of(row) if t in places]) for row in rows]
        return [row for row, own in found if own], [own for _, own in found if own]

    def clock_of(self, draft: Post) -> float:
        """A draft with no time is written right after the newest post."""
        clock = draft.created_at.timestamp() - self.origin if draft.created_at else math.nan
        return self.now if math.isnan(clock) else clock

    @property
    def rows_by_key(self) -> RowsByKey:
        """By id and by content. Built on first use, as suggesting never needs it."""
        if self._rows_by_key is None:
            self._rows_by_key = self._list_rows()
        return self._rows_by_key

    def prepare_to_change(self) -> None:
        """Do now what would hold up a change. Other threads may be reading meanwhile."""
        self._texts.own()
        self.tombstones.as_dict()
        if self._rows_by_key is None or self._rows_by_key.has_grown:
            self._rows_by_key = self._list_rows()

    def rows_like(self, post: Keyed) -> list[int]:
        """Those that may be versions of a post."""
        keys = post.id, post.content, post.undated
        return list(dict.fromkeys(row for key in keys for row in self.rows_by_key[key]))

    def append(self, posts: Sequence[Keyed], tags: Sequence[Sequence[str]]) -> None:
        """Add rows, with these spellings of their tags. Many at once cost far less each."""
        first = len(self.alive)
        given, ids, _, contents, _ = zip(*posts, strict=True)
        self.rows_by_key.add_all(first, ids, contents)
        self._ids.extend(ids)
        self._contents.extend(contents)
        for post, id, is_numbered, content, _ in posts:
            listed = post.given_tags
            self._fingerprints.append(content ^ id ^ (digest(" ".join(listed)) if listed else 0))
            self._flags.append(
                IS_NUMBERED * is_numbered
                + IS_DATED_ON_ARRIVAL * isinstance(post.created_at, ArrivalTime)
                + LISTS_TAGS * (listed is not None)
            )
        self._date(given)
        names = [self.author_numbers.add(post.author) for post in given]
        self._names.extend(names)
        self.authors.extend(map(self.author_numbers.author_of, names))
        spellings = list(map(sys.intern, chain.from_iterable(tags)))
        self._spellings += spellings
        self.tags.extend(map(self.vocabulary.add, spellings))
        self.tag_bounds.extend(list(accumulate(map(len, tags), initial=self.tag_bounds[-1]))[1:])
        self._texts.extend(post.text for post in given)
        self._living += len(posts)
        self.alive += b"\1" * len(posts)
        self._count_authors(range(first, len(self.alive)), 1)

    def identify(self, row: int, post: Keyed) -> None:
        """Give a row the id that its post has now come with."""
        self.rows_by_key.remove(row, self._ids[row])
        self._ids[row] = post.id
        self._flags[row] = self._flags[row] & ~IS_NUMBERED | IS_NUMBERED * post.is_numbered
        self.rows_by_key.add(row, post.id)

    def remove(self, rows: Sequence[int]) -> None:
        """Mark living rows as dead."""
        for row in rows:
            self.rows_by_key.remove(row, self._ids[row])
            self.rows_by_key.remove(row, self._contents[row])
            self.alive[row] = False
            self._living -= 1
            for spelling in self.spellings(row):
                self.vocabulary.remove(spelling)
        self._count_authors(rows, -1)
        if self._living and any(self.clock[row] == self.now for row in rows):
            self.now = float(np.array(self.clock)[np.array(self.alive, bool)].max())

    def oldest_first(self) -> Array:
        """The living rows, by their clock."""
        rows = np.flatnonzero(self.alive)
        return rows[np.argsort(np.array(self.clock)[rows], kind="stable")]

    def in_time_order(self, count: int) -> Self:
        """The newest `count` living posts, with no copy if this table is that already."""
        self._rows_by_key = None  # only changes need it
        if len(self.alive) == self._living <= count and (np.diff(self.clock) >= 0).all():
            return self
        return self.only(self.oldest_first()[-count:])

    def only(self, rows: Array, own: Sequence[str] | None = None) -> Self:
        """A new table of these rows, living or not, with `own` accounts joined."""
        own = self.author_numbers.own_names if own is None else own
        return self.from_state(self._state_of(rows), own)

    def state(self) -> State:
        """Most of it comes in pieces, for which the table must stay as it is."""
        return self._state_of(np.flatnonzero(self.alive))

    def renumbering(self) -> Renumbering | None:
        """By `state` and `from_state`. None if `own_names` have come to mean other accounts."""
        rows = np.flatnonzero(self.alive)
        _, tags = numbered_afresh(np.array(self.tags)[self._cells(rows)], len(self.vocabulary.keys))
        names, spellings = self._names_in(rows)
        authors = Authors(names, self.author_numbers.own_names)
        before, after = np.array(self.authors)[rows], authors.authors_of(spellings)
        new, old = (
            np.full(len(each) + 1, GONE, np.int32) for each in (self.author_names, authors.names)
        )
        new[before], old[after] = after, before
        if (new[before] != after).any() or (old[after] != before).any():
            return None
        _, places = numbered_afresh(rows, len(self.alive))
        return Renumbering(places[:-1], tags[:-1], new, len(authors.names))

    @classmethod
    def from_state(cls, state: State, own: Sequence[str] = ()) -> Self:
        """With `own` accounts joined. It keeps the state's text, and copies all else."""
        spellings, names = state.values["spellings"], state.values["authors"]
        arrays = state.arrays | {
            n: each.joined() for n, each in state.pieces.items() if n != "text"
        }
        text = state.pieces["text"] if state.pieces else arrays["text"].view(np.uint8)
        check_columns(State(arrays, state.values), *text.shape)
        table = cls()
        table._living = len(arrays["clock"])
        table.alive = bytearray([True]) * table._living
        table.origin = math.nan if state.values["origin"] is None else float(state.values["origin"])
        table.now = float(arrays["clock"].max()) if table._living else 0.0
        table.author_numbers = Authors(names, own)
        require(table.author_names[: len(names)] == names, "authors")
        uses = np.bincount(arrays["spellings"], minlength=len(spellings))
        require(uses.all() and len(set(spellings)) == len(spellings), "spellings")
        table.vocabulary, numbers = Vocabulary.of(spellings, uses)
        for column, values in (
            *((getattr(table, column), arrays[name]) for name, column in _COLUMNS.items()),
            (table._names, arrays["authors"]),
            (table.authors, table.author_numbers.authors_of(arrays["authors"])),
            (table.tags, numbers[arrays["spellings"]]),
            (table.tag_bounds, arrays["tag_counts"].cumsum()),
        ):
            column.frombytes(np.ascontiguousarray(values, column.typecode).view(np.uint8).data)
        table._spellings = np.array(spellings, object)[arrays["spellings"]].tolist()
        table._texts = Texts(text, arrays["text_lengths"])
        table.tombstones = Tombstones(arrays["deleted"])
        return table

    def _state_of(self, rows: Array) -> State:
        spellings: dict[str, int] = {}
        cells = map(self._spellings.__getitem__, self._cells(rows).data)
        spelled = np.fromiter((spellings.setdefault(s, len(spellings)) for s in cells), np.int32)
        (names, authors), (text, lengths) = self._names_in(rows), self._texts.only(rows)
        arrays = {
            "text_lengths": lengths,
            "spellings": spelled,
            "tag_counts": np.diff(self.tag_bounds)[rows].astype(np.int32),
            "authors": authors,
            "deleted": self.tombstones.as_array(),
        }
        origin = None if math.isnan(self.origin) else self.origin
        values = {"spellings": list(spellings), "authors": names, "origin": origin}
        columns = {name: _picked(getattr(self, own), rows) for name, own in _COLUMNS.items()}
        return State(arrays, values, columns | {"text": text})

    def _list_rows(self) -> RowsByKey:
        rows = np.flatnonzero(self.alive)
        return RowsByKey(rows, np.array(self._ids)[rows], np.array(self._contents)[rows])

    def _cells(self, rows: Array) -> Array:
        """The places of these rows' tags in `tags`."""
        return runs(np.array(self.tag_bounds)[rows], np.diff(self.tag_bounds)[rows])

    def _names_in(self, rows: Array) -> tuple[list[str], Array]:
        """How these rows spell their authors, and each row's place in that list."""
        numbers = np.array(self._names)[rows]
        used, places = numbered_afresh(numbers, len(self.author_names))
        return [self.author_names[number] for number in used.tolist()], places[numbers]

    def _date(self, posts: Iterable[Post]) -> None:
        latest, is_first = time.time() + CLOCK_SKEW, not self._living
        for post in posts:
            seconds = seconds_of(post.created_at) or math.nan
            has_origin = not math.isnan(self.origin)
            clock = self.now if has_origin else self.now + UNDATED_STEP
            if seconds <= latest:
                if not has_origin:
                    self.origin = 0.0 if is_first else seconds - clock
                clock = seconds - self.origin
            if is_first or clock > self.now:
                self.now, is_first = clock, False
            self.times.append(seconds)
            self.clock.append(clock)

    def _count_authors(self, rows: Sequence[int], posts: int) -> None:
        for row in rows if self._authors_by_tag else ():
            if (author := self.authors[row]) != NOBODY:
                for tag in filter(self._authors_by_tag.__contains__, self.tags_of(row)):
                    counts = self._authors_by_tag[tag]
                    counts[author] += posts
                    if not counts[author]:
                        del counts[author]


def _picked(column: "array[Any]", rows: Array) -> Pieces:
    return Pieces.of(rows, lambda some: np.asarray(column)[some])
