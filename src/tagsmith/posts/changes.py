"""What posts and erasures do to a table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from tagsmith.errors import InputError
from tagsmith.events import Erasure
from tagsmith.post import Post, in_chunks, spellings_of
from tagsmith.posts.identity import (
    NO_ID,
    Batch,
    Keyed,
    author_key,
    digest,
    is_among,
    judge,
    opening_of,
    tombstone_of_id,
    tombstones_against,
    tombstones_of,
)
from tagsmith.posts.saved import in_time_order
from tagsmith.posts.table import PostTable
from tagsmith.posts.tally import Tally
from tagsmith.support.arrays import Array
from tagsmith.support.locks import uncollected
from tagsmith.support.memory import release_freed
from tagsmith.text.keys import each_tag_once

POSTS_AT_ONCE = 500
KEPT_WHEN_FULL = 0.9  # dropping the oldest posts rebuilds the index, so it is done in strides


@dataclass
class TableChange:
    """One change to a table, recorded so that a method can follow it, or it can be undone."""

    table: PostTable
    tally: Tally = field(default_factory=Tally)
    removed: list[int] = field(default_factory=list)  # of the rows that were there before

    def __post_init__(self) -> None:
        self._first = len(self.table.alive)

    @property
    def added(self) -> list[int]:
        """The new rows that are still alive."""
        alive = self.table.alive
        return [row for row in range(self._first, len(alive)) if alive[row]]

    def rows_before(self) -> Array:
        """The rows that were alive when it began."""
        alive = np.flatnonzero(self.table.alive[: self._first])
        return np.union1d(alive, np.array(self.removed, np.int64))

    def add(self, posts: Sequence[Post]) -> None:
        """Append the posts that are new and have a tag. An edit also removes the old row."""
        batch = Batch.of([post for post in posts if not post.is_repost])
        self.tally.reposts += len(posts) - len(batch.posts)
        tags = [own if len(own) < 2 else each_tag_once(own) for own in spellings_of(batch.posts)]
        # Of the batch's keys, those that rows have or will have. Any other post is simply new.
        known = self.table.rows_by_key.known_among([*batch.ids, *batch.contents, *batch.undated])
        waiting: list[int] = []
        has_tombstones = bool(self.table.tombstones)
        keys = zip(batch.ids, batch.contents, batch.undated, strict=True)
        for place, (id, content, undated) in enumerate(keys):
            if content in known or undated in known or id in known:
                self._add_new(batch, tags, waiting)
                waiting = []
                if kept := self._add_known(batch.at(place), tags[place]):
                    known |= {kept.content, kept.id} - {NO_ID}
                has_tombstones = bool(self.table.tombstones)
            elif has_tombstones and self._is_deleted(batch.at(place), tags[place]):
                self.tally.forgotten += 1
            elif tags[place]:
                waiting.append(place)
                known.add(content)
                if id != NO_ID:
                    known.add(id)
            else:
                self.tally.untagged += 1
        self._add_new(batch, tags, waiting)

    def leave_out_too_old(self, most: int) -> None:
        """A post that would go with the oldest must not be the reason that they go."""
        if (excess := len(self.table) - most) > 0:
            oldest = self.table.oldest_first()[: -int(KEPT_WHEN_FULL * most)]
            rows = oldest[oldest >= self._first][:excess].tolist()
            self._remove(rows)
            self.tally.learned -= len(rows)
            self.tally.too_old += len(rows)

    def erase(self, erasure: Erasure) -> None:
        """Remove the posts that it names."""
        rows = rows_named(self.table, erasure)
        self.table.tombstones.add(erasure.tombstones)
        if erasure.for_good:
            self.table.tombstones.add(_tombstones_of(self.table, rows))
        self._remove(rows)

    def _add_known(self, new: Keyed, spellings: Sequence[str]) -> Keyed | None:
        """Compare a post with its other versions, and return it as it is kept, if it is."""
        table, rows = self.table, self.table.rows_like(new)
        held = table.keyed(rows)
        outcome, place, kept = judge(new, held, self._is_deleted(new, spellings))
        self.tally.forgotten += outcome == "forgotten"
        self.tally.repeats += outcome == "repeat"
        if kept and place is not None and outcome == "repeat":
            table.identify(rows[place], kept)
        elif kept:
            if place is not None:
                self.tally.edits += 1
                self._remove([rows[place]])
                if not spellings and kept.post.created_at != held[place].post.created_at:
                    table.tombstones.add([held[place].content])  # no row says that it is outdated
            if spellings:
                alone = Batch.of([kept.post])  # an edit may have the id of the row that it replaces
                alone = alone._replace(ids=[kept.id], are_numbered=[kept.is_numbered])
                self.tally.learned += 1
                table.append(alone, [spellings], has_new_keys=False)
            else:
                self.tally.untagged += 1
        return kept

    def _is_deleted(self, new: Keyed, spellings: Sequence[str]) -> bool:
        tombstones = self.table.tombstones
        return bool(tombstones) and is_among(tombstones_against(new, spellings), tombstones)

    def _add_new(self, batch: Batch, tags: Sequence[Sequence[str]], places: list[int]) -> None:
        if places:
            self.tally.learned += len(places)
            self.table.append(batch.only(places), [tags[at] for at in places], has_new_keys=True)

    def _remove(self, rows: list[int]) -> None:
        self.removed += (row for row in rows if row < self._first)
        self.table.remove(rows)


def table_of(
    posts: Iterable[Post], most: int | None = None, tombstones: Iterable[int] = ()
) -> tuple[PostTable, Tally]:
    """With a bound, the table has the newest posts, oldest first; else all, as they came."""
    table, tally = PostTable(), Tally()
    table.tombstones.add(tombstones)

    def cut(count: int) -> PostTable:
        tally.dropped += max(len(table) - count, 0)
        return in_time_order(table, count)

    for chunk in in_chunks(posts, POSTS_AT_ONCE):
        table.prepare_to_change()
        with uncollected():
            TableChange(table, tally).add(chunk)
        if most and len(table.alive) > 2 * most:
            table = cut(most)
    table = cut(most) if most else table
    release_freed()
    return table, tally


def erasure_of(
    table: PostTable, ids: Sequence[str], authors: Sequence[str], for_good: bool
) -> Erasure:
    """What forgets these posts, in this table and in any store or copy of it."""
    accounts = []
    for name in authors:
        if len(meant := table.author_numbers.meant(name)) > 1:
            raise InputError(f"{name} could be {' or '.join(meant[:5])}; name the server too")
        accounts += meant or [name]
    erasure = Erasure(tuple(map(digest, ids)), tuple(map(author_key, accounts)), (), for_good)
    if not for_good:
        return erasure
    rows = rows_named(table, erasure)
    keys = {*map(tombstone_of_id, erasure.ids), *_tombstones_of(table, rows)}  # an id may be early
    openings = tuple(map(opening_of, table.texts(rows)))
    return replace(erasure, tombstones=tuple(sorted(keys)), openings=openings)


def rows_named(table: PostTable, erasure: Erasure) -> list[int]:
    """The living rows that an erasure would remove."""
    by_id = (row for id in erasure.ids for row in table.rows_by_key[id])
    return sorted({*by_id, *table.rows_by(erasure.authors)})


def _tombstones_of(table: PostTable, rows: list[int]) -> list[int]:
    chunks = (rows[at : at + POSTS_AT_ONCE] for at in range(0, len(rows), POSTS_AT_ONCE))
    posts = (post for chunk in chunks for post in table.keyed(chunk))
    return [key for post in posts for key in sorted(tombstones_of(post))]
