"""What an event does to the log. Posts are told apart by the same rule as in a model."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import Any, cast

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    bindparam,
    func,
    insert,
    or_,
    select,
    update,
)

from tagsmith.events import (
    Change,
    Deletion,
    Edit,
    Erasure,
    Event,
    Hiding,
    RulesChange,
    Unhiding,
    Weights,
    Withdrawal,
)
from tagsmith.post import ArrivalTime, Post, in_chunks
from tagsmith.posts.identity import (
    MOST_ALIKE,
    Batch,
    Keyed,
    author_key,
    digest,
    is_among,
    judge,
    keyed,
    opening_of,
    tombstone_of_id,
    tombstones_against,
    tombstones_of,
)
from tagsmith.store.entries import ERASED, HIDDEN, POST, Receipt, change_of, row_of, row_of_post
from tagsmith.store.schema import deleted, has_data, is_rules, log

AT_ONCE = 400  # posts, or keys, in one statement

# Built once, as that costs more than running them.
END = select(func.coalesce(func.max(log.c.position), 0))
_KEYS = bindparam("keys", expanding=True, type_=log.c.post.type)
_ROWS = select(log.c.position, log.c.kind, log.c.body)
_ALIKE = _ROWS.where(or_(log.c.post.in_(_KEYS), log.c.content.in_(_KEYS)))
_DELETED = select(deleted.c.post).where(deleted.c.post.in_(_KEYS))
_INSERT = insert(log)


class Appender:
    """Applies one transaction's events to the log, under the write lock."""

    def __init__(
        self, connection: Connection, now: datetime | None, tombstones: Container[int]
    ) -> None:
        self._run, self._tombstones = connection.execute, tombstones
        self._now = now and ArrivalTime.fromisoformat(now.isoformat())
        self._rows: list[dict[str, Any]] = []
        end = self._run(END).scalar_one()
        self.receipt = Receipt(end, start=end)

    def add(self, events: Iterable[Event | Change]) -> None:
        """Write events in order, and count their outcomes in `receipt`."""
        for are_posts, run in groupby(events, lambda event: isinstance(event, Post)):
            if are_posts:
                for posts in in_chunks(cast(Iterable[Post], run), AT_ONCE):
                    self._add_posts(posts)
                continue
            for event in run:
                self._add_other(event)
                self._flush()
                self.receipt.outcomes.append(None)

    def _add_other(self, event: Event | Change) -> None:
        match event:
            case Deletion():
                self._delete(erasure_for(event))
            case Erasure():
                self._delete(event)
            case Hiding():
                self._hide(event)
            case Unhiding():
                self._unhide(event)
            case Withdrawal():
                self._withdraw(event)
            case Weights():
                self._erase(has_data)
                self._write(row_of(event))
            case RulesChange():
                self._write(row_of(event))

    def _add_posts(self, posts: Sequence[Post]) -> None:
        news = Batch.of(posts).keyed()
        against = [tombstones_against(new, new.post.given_tags or ()) for new in news]
        gone = set(self._run(_DELETED, {"keys": [k for keys in against for k in keys]}).scalars())
        held: dict[int, dict[int, Keyed]] = defaultdict(dict)  # by key, then by position
        hidden = set()

        def hold(position: int, post: Keyed) -> None:
            if post.id:
                held[post.id][position] = post
            if len(held[post.content]) < MOST_ALIKE:
                held[post.content][position] = post

        keys = {key for new in news for key in (new.id, new.content, new.undated)}
        for position, kind, body in sorted(self._run(_ALIKE, {"keys": list(keys)})):
            hold(position, _keyed(body))
            hidden.update([position] * (kind == HIDDEN))
        for new, keys_against in zip(news, against, strict=True):
            alike = held[new.id] | held[new.content] | held[new.undated]
            is_deleted = is_among(keys_against, gone) or is_among(keys_against, self._tombstones)
            outcome, place, kept = judge(new, list(alike.values()), is_deleted)
            if place is not None:
                position, old = list(alike.items())[place]
                if kept or position in hidden:  # its source shows it again
                    kept = kept or old
                    self._flush()
                    self._erase(log.c.position == position)
                    for key in (old.id, old.content):
                        held[key].pop(position, None)
            elif isinstance(new.post, Edit):
                outcome, kept = "forgotten", None
            if kept:
                if self._now and not kept.post.created_at:
                    kept = kept._replace(post=kept.post.but(created_at=self._now))
                self._write(row_of_post(kept))
                hold(self.receipt.position, kept)
            self.receipt.outcomes.append(outcome)
        self._flush()

    def _delete(self, erasure: Erasure) -> None:
        """The entry stays, as a model may hold posts that the store never did."""
        found = self._posts_named(erasure)
        tombstones = set(erasure.tombstones)
        if erasure.for_good:
            tombstones.update(key for _, post in found.values() for key in tombstones_of(post))
        self.receipt.erased += self._erase_by(log.c.position, list(found))
        openings = [opening_of(post.post.text) for _, post in found.values()]
        self._erase_by(log.c.original, [*openings, *(erasure.openings or ())])
        self._erase_by(log.c.original_author, erasure.authors)
        self._remove_from_rules(erasure.authors)
        if erasure.openings:  # a user asked for it. Sources delete too often to spare weights.
            self._erase(has_data)
        for some in _in_chunks(sorted(tombstones)):
            if fresh := set(some) - set(self._run(_DELETED, {"keys": some}).scalars()):
                self._run(insert(deleted), [{"post": key} for key in fresh])
        self._write(row_of(replace(erasure, tombstones=tuple(sorted(tombstones)))))

    def _hide(self, hiding: Hiding) -> None:
        """Models drop only what the store can give back."""
        named = self._posts_named(erasure_for(hiding))
        found = {at: post.id for at, (kind, post) in named.items() if kind == POST and post.id}
        for some in _in_chunks(list(found)):
            self._run(update(log).where(log.c.position.in_(some)).values(kind=HIDDEN))
        if found:
            self.receipt.hidden += len(found)
            self._write(row_of(Erasure(tuple(found.values()), for_good=False)))

    def _withdraw(self, withdrawal: Withdrawal) -> None:
        """As in hiding, models keep the posts that they have from elsewhere."""
        named = self._posts_named(erasure_for(withdrawal))
        if found := {at: post.id for at, (_, post) in named.items() if post.id}:
            self.receipt.erased += self._erase_by(log.c.position, list(found))
            self._write(row_of(Erasure(tuple(found.values()), for_good=False)))

    def _unhide(self, unhiding: Unhiding) -> None:
        named = self._posts_named(erasure_for(unhiding))
        found = {at: post for at, (kind, post) in sorted(named.items()) if kind == HIDDEN}
        self._erase_by(log.c.position, list(found))
        for post in found.values():
            self._write(row_of_post(post))

    def _posts_named(self, erasure: Erasure) -> dict[int, tuple[str, Keyed]]:
        return {
            position: (kind, _keyed(body))
            for column, keys in ((log.c.post, erasure.ids), (log.c.author, erasure.authors))
            for some in _in_chunks(keys)
            for position, kind, body in self._run(_ROWS.where(column.in_(some)))
        }

    def _remove_from_rules(self, authors: Sequence[int]) -> None:
        """Their names may stand there as the user's own accounts."""
        for position, kind, body in self._run(_ROWS.where(is_rules)).all() if authors else ():
            change = cast(RulesChange, change_of(kind, body))
            for side in (change.added, change.removed):
                if "mine" in side:
                    side["mine"] = [n for n in side["mine"] if author_key(n) not in authors]
            if (row := row_of(change))["body"] != body:
                self._run(update(log).where(log.c.position == position).values(row))

    def _erase_by(self, column: Column[Any], keys: Sequence[int]) -> int:
        return sum(self._erase(column.in_(some)) for some in _in_chunks(keys))

    def _erase(self, which: ColumnElement[bool]) -> int:
        return self._run(update(log).where(which).values(ERASED)).rowcount

    def _write(self, row: dict[str, Any]) -> None:
        self.receipt.position += 1
        self._rows.append(row | {"position": self.receipt.position})

    def _flush(self) -> None:
        if self._rows:
            self._run(_INSERT, self._rows)
            self._rows = []


def erasure_for(event: Deletion | Hiding | Unhiding | Withdrawal) -> Erasure:
    """The erasure of the posts that an event names, with hashes for the names."""
    ids = tuple(digest(str(id)) for id in event.ids)
    authors = tuple(author_key(str(author)) for author in event.authors)
    return Erasure(ids, authors, tuple(map(tombstone_of_id, ids)))


def _keyed(body: str) -> Keyed:
    return keyed(cast(Post, change_of(POST, body)))


def _in_chunks(keys: Sequence[int]) -> Iterator[Sequence[int]]:
    return (keys[start : start + AT_ONCE] for start in range(0, len(keys), AT_ONCE))
