"""The posts that a model has learned. Every count and index derives from this one table."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain, compress
from operator import xor

import numpy as np

from tagsmith.post import ArrivalTime, Post
from tagsmith.posts.authors import Authors
from tagsmith.posts.columns import extend, extend_bounds
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.identity import Batch, Keyed, digest
from tagsmith.posts.lookup import RowsByKey, RowsByName
from tagsmith.posts.texts import Texts
from tagsmith.posts.timeline import Timeline
from tagsmith.posts.tombstones import Tombstones
from tagsmith.posts.vocabulary import Vocabulary
from tagsmith.support.arrays import Array
from tagsmith.text.hashtags import without_hashtags

IS_NUMBERED, IS_DATED_ON_ARRIVAL, LISTS_TAGS = 1, 2, 4  # a row's flags
_EPOCH = datetime.fromtimestamp(0, UTC)


class PostTable:
    """Columns that only grow. A removed row is marked dead, and saving leaves it out."""

    def __init__(self, own: Sequence[str] = ()) -> None:
        """The `own` accounts are one author."""
        self.vocabulary = Vocabulary()
        self.author_numbers = Authors((), own)
        self.tombstones = Tombstones()
        self.timeline = Timeline()

        self.alive = bytearray()
        self.living = 0  # how many rows are
        self.authors = array("i")
        self.names = array("i")  # as each post spelled its author
        self.times, self.clock = self.timeline.times, self.timeline.clock
        self.tags = array("i")  # row r has tags[tag_bounds[r] : tag_bounds[r + 1]]
        self.tag_bounds = array("q", [0])
        self.spelled = array("i")  # beside `tags`, the numbers of their spellings
        self.text_column = Texts(np.zeros(0, np.uint8), np.zeros(0, np.int32))
        self.ids, self.contents, self.fingerprint_column = array("q"), array("q"), array("q")
        self.flags = array("B")

        self._authors_by_tag: dict[int, Counter[int]] = {}  # only for the tags asked about
        self._rows_by_key: RowsByKey | None = None
        self._rows_by_name = RowsByName(self.names)

    def __len__(self) -> int:
        return self.living

    def __iter__(self) -> Iterator[Post]:
        return map(self.post, self.living_rows())

    def living_rows(self) -> Iterator[int]:
        return compress(range(len(self.alive)), self.alive)

    @property
    def origin(self) -> float:
        return self.timeline.origin

    @property
    def now(self) -> float:
        return self.timeline.now

    @property
    def author_names(self) -> list[str]:
        return self.author_numbers.names

    @property
    def own_author(self) -> int | None:
        return self.author_numbers.own

    def post(self, row: int) -> Post:
        seconds = self.times[row]
        created_at = None if math.isnan(seconds) else _EPOCH + timedelta(0, seconds)
        post = Post(self.text(row), self.author(row), created_at)
        post.given_tags = tuple(self.spellings(row))  # they need no cleaning again
        return post

    def keyed(self, rows: Sequence[int]) -> list[Keyed]:
        """The posts as they were given. Of their ids there are only hashes."""
        posts = list(map(self.post, rows))
        for row, post in zip(rows, posts, strict=True):
            if not self.flags[row] & LISTS_TAGS:
                post.given_tags = None
            if self.flags[row] & IS_DATED_ON_ARRIVAL:
                post.created_at = ArrivalTime.fromtimestamp(self.times[row], UTC)
        ids = [self.ids[row] for row in rows]
        are_numbered = [bool(self.flags[row] & IS_NUMBERED) for row in rows]
        return Batch.of(posts)._replace(ids=ids, are_numbered=are_numbered).keyed()

    def author(self, row: int) -> str | None:
        return None if self.names[row] == NOBODY else self.author_names[self.names[row]]

    def text(self, row: int) -> str:
        return self.texts([row])[0]

    def texts(self, rows: Iterable[int]) -> list[str]:
        return self.text_column.of(rows)

    def spellings(self, row: int) -> list[str]:
        return list(map(self.vocabulary.spellings.__getitem__, self._spelled_in(row)))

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
        """The living rows of the accounts that have these `author_key`s, in no order."""
        if not (authors and (names := self.author_numbers.spellings_of(authors))):
            return []
        return list(filter(self.alive.__getitem__, self._rows_by_name.of(names)))

    def posts_by_account(self) -> dict[str, int]:
        """Under the first spelling of each, the busiest first."""
        counts = Counter[str]()
        for number, count in Counter(compress(self.names, self.alive)).items():
            if number != NOBODY:
                counts[self.author_numbers.meant(self.author_names[number])[0]] += count
        return dict(counts.most_common())

    def fingerprints(self) -> Array:
        """By row. Each tells its post from every other, whichever row it moves to."""
        return np.array(self.fingerprint_column)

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
        self.text_column.own()
        self.tombstones.as_dict()
        if self._rows_by_key is None or self._rows_by_key.has_grown:
            self._rows_by_key = self._list_rows()

    def drop_lookup(self) -> None:
        """Free the memory that only changes need, until the next one."""
        self._rows_by_key = None

    def rows_like(self, post: Keyed) -> list[int]:
        """Those that may be versions of a post."""
        keys = post.id, post.content, post.undated
        return list(dict.fromkeys(row for key in keys for row in self.rows_by_key[key]))

    def append(self, batch: Batch, tags: Sequence[Sequence[str]], has_new_keys: bool) -> None:
        """Add rows, with these spellings of their tags. Many at once cost far less each."""
        first, posts = len(self.alive), batch.posts
        if has_new_keys:
            self.rows_by_key.add_new(first, batch.ids, batch.contents)
        else:
            for row, post in enumerate(batch.keyed(), first):
                self.rows_by_key.add(row, post.id, post.content)
        extend(self.ids, batch.ids)
        extend(self.contents, batch.contents)
        extend(self.fingerprint_column, _fingerprints_of(batch))
        extend(self.flags, _flags_of(batch))
        self.timeline.extend(batch.times, is_first=not self.living)
        names, authors = self.author_numbers.add_all([post.author for post in posts])
        extend(self.names, names)
        extend(self.authors, authors)
        numbers, spelled = self.vocabulary.add(list(chain.from_iterable(tags)))
        extend(self.tags, numbers)
        extend(self.spelled, spelled)
        extend_bounds(self.tag_bounds, tags)
        self.text_column.extend(batch.utf8)
        self.living += len(posts)
        self.alive += b"\1" * len(posts)
        self._count_authors(range(first, len(self.alive)), 1)

    def identify(self, row: int, post: Keyed) -> None:
        """Give a row the id that its post has now come with."""
        self.rows_by_key.remove(row, self.ids[row])
        self.ids[row] = post.id
        self.flags[row] = self.flags[row] & ~IS_NUMBERED | IS_NUMBERED * post.is_numbered
        self.rows_by_key.add(row, post.id)

    def remove(self, rows: Sequence[int]) -> None:
        """Mark living rows as dead."""
        for row in rows:
            self.rows_by_key.remove(row, self.ids[row])
            self.rows_by_key.remove(row, self.contents[row])
            self.alive[row] = False
            self.living -= 1
            for spelling in self._spelled_in(row):
                self.vocabulary.remove(spelling)
        self._count_authors(rows, -1)
        self.timeline.remove(rows, self.alive)

    def oldest_first(self) -> Array:
        """The living rows, by their clock."""
        rows = np.flatnonzero(self.alive)
        return rows[np.argsort(np.asarray(self.clock)[rows], kind="stable")]

    def _list_rows(self) -> RowsByKey:
        rows = np.flatnonzero(self.alive)
        return RowsByKey(rows, np.asarray(self.ids)[rows], np.asarray(self.contents)[rows])

    def _spelled_in(self, row: int) -> Sequence[int]:
        return self.spelled[self.tag_bounds[row] : self.tag_bounds[row + 1]]

    def _count_authors(self, rows: Sequence[int], posts: int) -> None:
        for row in rows if self._authors_by_tag else ():
            if (author := self.authors[row]) != NOBODY:
                for tag in filter(self._authors_by_tag.__contains__, self.tags_of(row)):
                    counts = self._authors_by_tag[tag]
                    counts[author] += posts
                    if not counts[author]:
                        del counts[author]


def _fingerprints_of(batch: Batch) -> list[int]:
    prints = list(map(xor, batch.contents, batch.ids) if any(batch.ids) else batch.contents)
    for place, post in enumerate(batch.posts):
        if post.given_tags:
            prints[place] ^= digest(" ".join(post.given_tags))
    return prints


def _flags_of(batch: Batch) -> list[int]:
    return [
        (IS_NUMBERED if is_numbered else 0)
        + (IS_DATED_ON_ARRIVAL if type(post.created_at) is ArrivalTime else 0)
        + (0 if post.given_tags is None else LISTS_TAGS)
        for post, is_numbered in zip(batch.posts, batch.are_numbered, strict=True)
    ]
