"""How many threads read one model while another changes it, whole or not at all."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import cast

from tagsmith.events import Erasure
from tagsmith.methods.protocol import (
    Forgets,
    Learns,
    Method,
    Progress,
    Refits,
    Retrains,
    SavesIndex,
    Settings,
    able,
    quiet,
)
from tagsmith.post import Post
from tagsmith.posts.changes import KEPT_WHEN_FULL, TableChange
from tagsmith.posts.saved import copy_of
from tagsmith.posts.table import PostTable
from tagsmith.posts.tally import Tally
from tagsmith.rules import Policy, Rules
from tagsmith.support.arrays import Array
from tagsmith.support.locks import ReadWriteLock, uninterrupted
from tagsmith.support.state import State

MOST_ROWS = 1.25  # times `max_posts`, dead ones included
RETRAINED_SHARE = 0.03  # of the posts: once so many are forgotten, a quick method trains afresh


class SharedModel:
    """A table, a method and house rules that stay in step.

    Quick reads go inside `reading()`. Slow ones hold `one_writer`, and so keep no reader waiting.
    """

    def __init__(self, settings: Settings, table: PostTable, scorer: Method, rules: Rules) -> None:
        self.policy, self.scorer = Policy(rules, table), scorer
        self.forgotten = 0  # posts, since the last training
        self.one_writer = threading.Lock()
        self._settings, self._lock = settings, ReadWriteLock()
        self.reading = self._lock.reading

    @property
    def table(self) -> PostTable:
        return self.policy.table

    def learn(self, posts: Sequence[Post], tally: Tally) -> None:
        """Learn one batch, and stay within `max_posts`."""
        most = self._settings.max_posts
        with self.one_writer:
            with self._changing(tally) as change:
                change.add(posts)
                change.leave_out_too_old(most)
            if len(self.table) > most or len(self.table.alive) > MOST_ROWS * most:
                rows = self.table.oldest_first()
                kept = rows[-int(KEPT_WHEN_FULL * most) :] if len(rows) > most else rows
                self._swap(*self._rebuilt(kept))
                tally.dropped += len(rows) - len(kept)

    def erase(self, erasure: Erasure) -> int:
        """Remove the posts that it names, and return how many."""
        with self.one_writer:
            with self._changing(Tally()) as change:
                change.erase(erasure)
            self.forgotten += len(change.removed)
            scorer, is_due = self.scorer, self.forgotten > RETRAINED_SHARE * len(self.table)
            if is_due and isinstance(scorer, Retrains):
                self._train_afresh(lambda rest: scorer.retrained(rest, quiet))
            return len(change.removed)

    def refit(self, progress: Progress) -> None:
        """Train afresh, as thoroughly as the method can."""
        with self.one_writer:
            self._train_afresh(partial(self._refitted, progress))

    def adopt(self, weights: State) -> None:
        """Take weights that were trained elsewhere."""
        with self.one_writer:
            self._train_afresh(lambda table: self.scorer.restore(table, self._settings, weights))

    def edit_rules(self, edit: Callable[[Rules], Rules]) -> None:
        """No other change comes between reading the rules and replacing them."""
        with self.one_writer:
            rules, table, scorer = edit(self.policy.rules), self.table, self.scorer
            if rules.mine != self.policy.rules.mine:
                table, scorer = self._rebuilt(table.oldest_first(), rules.mine)
            self._swap(table, scorer, rules)

    @contextmanager
    def _changing(self, tally: Tally) -> Iterator[TableChange]:
        """Whole or not at all: a method out of step with its table would read out of bounds."""
        self.table.prepare_to_change()  # slow the first time, so before readers have to wait
        if hasattr(self.scorer, "prepare_to_change"):  # `isinstance` would slow every `learn`
            cast(SavesIndex, self.scorer).prepare_to_change()
        with uninterrupted(), self._lock.writing():
            change = TableChange(self.table, tally)
            try:
                yield change
                if change.removed:
                    able(self.scorer, Forgets, "learn edits").forget(change.removed)
                if added := change.added:
                    able(self.scorer, Learns, "learn new posts").learn(added)
            except BaseException:
                self._undo(change)
                raise
            finally:
                self.policy.note_change()

    def _undo(self, change: TableChange) -> None:
        table = copy_of(self.table, change.rows_before())
        try:
            scorer = self.scorer.restore(table, self._settings, self.scorer.state())
        except Exception:  # it was stopped half way, so its weights may not add up
            scorer = self.scorer.train(table, self._settings, quiet)
        self.policy, self.scorer = Policy(self.policy.rules, table), scorer

    def _train_afresh(self, train: Callable[[PostTable], Method]) -> None:
        table = copy_of(self.table, self.table.oldest_first())
        self._swap(table, train(table))
        self.forgotten = 0

    def _refitted(self, progress: Progress, table: PostTable) -> Method:
        if isinstance(self.scorer, Refits):
            return self.scorer.refitted(table, progress)
        if isinstance(self.scorer, Retrains):
            return self.scorer.retrained(table, progress)
        return self.scorer.train(table, self._settings, progress)

    def _rebuilt(self, rows: Array, own: Sequence[str] | None = None) -> tuple[PostTable, Method]:
        table = copy_of(self.table, rows, own)
        return table, self.scorer.restore(table, self._settings, self.scorer.state())

    def _swap(self, table: PostTable, scorer: Method, rules: Rules | None = None) -> None:
        policy = Policy(rules or self.policy.rules, table)
        with uninterrupted(), self._lock.writing():
            self.policy, self.scorer = policy, scorer
