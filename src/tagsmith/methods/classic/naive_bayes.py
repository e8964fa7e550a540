"""`naive-bayes`: P(tag) times P(word given tag) for each word (Poudel, section 3.4)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from tagsmith.methods.classic.arrays import Weighted, extended, rows_of, with_values
from tagsmith.methods.classic.base import TextSettings
from tagsmith.methods.classic.indexed import Indexed
from tagsmith.post import Post
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array


class NaiveBayesSettings(TextSettings):
    """The settings of `naive-bayes`."""

    smoothing: float = Field(
        0.02, ge=1e-9, le=1e9, description="Added to the count of every word with every tag."
    )
    posts_per_author: int | None = Field(
        None, ge=1, description="Only so many of each author's latest posts count."
    )


class NaiveBayes(Indexed):
    """Multinomial Naive Bayes, in which a post is an example of each of its tags."""

    Settings = NaiveBayesSettings

    def __init__(self, table: PostTable, settings: Any) -> None:
        super().__init__(table, settings)
        self._counted = np.zeros(0, bool)  # by post: living, and within its author's cap
        self._posts_by_tag, self._words_by_tag = np.zeros(0), np.zeros(0)

    def _add(self, rows: Array) -> None:
        super()._add(rows)
        self._counted = extended(self._counted, len(self._labels.alive))
        self._posts_by_tag = extended(self._posts_by_tag, len(self._labels.uses))
        self._words_by_tag = extended(self._words_by_tag, len(self._labels.uses))
        self._count(rows, True)
        self._cap(rows)

    def _remove(self, rows: Array) -> None:
        super()._remove(rows)
        self._count(rows, False)
        self._cap(rows)

    def _weigh(self, drafts: Sequence[Post]) -> Iterable[Weighted]:
        query, smoothing = self._query(drafts), self._settings.smoothing
        postings, tags = query.postings, np.flatnonzero(self._posts_by_tag > 0)
        postings.data *= self._counted[postings.indices]
        together = postings @ self._labels.matrix
        # Every word starts as one that the tag never had, so that the rest of the sum is sparse.
        gains = query.counts @ with_values(
            together, np.log1p(together.data.astype(float) / smoothing)
        )
        vocabulary = max(np.count_nonzero(self._index.word_uses), 1)
        priors = np.log(self._posts_by_tag[tags])
        unseen = -np.log(self._words_by_tag[tags] / smoothing + vocabulary)
        for gain, words in zip(rows_of(gains), query.counts.sum(axis=1), strict=True):
            logs = priors + words * unseen + np.bincount(*gain, len(self._posts_by_tag))[tags]
            odds = np.exp(logs - logs.max(initial=-np.inf))
            yield Weighted(tags, odds / odds.sum())

    def _cap(self, changed: Array) -> None:
        """Choose again which posts count, for the authors of these."""
        if cap := self._settings.posts_per_author:
            rows = self._labels.rows_by(np.setdiff1d(self._labels.authors[changed], [NOBODY]))
            rows = rows[np.argsort(self._labels.authors[rows], kind="stable")]
            authors = self._labels.authors[rows]
            is_latest = authors.searchsorted(authors, "right") - np.arange(len(rows)) <= cap
            self._count(rows[is_latest], True)
            self._count(rows[~is_latest], False)

    def _count(self, rows: Array, counts: bool) -> None:
        rows = rows[self._counted[rows] != counts]
        self._counted[rows], signs = counts, np.full(len(rows), 1.0 if counts else -1.0)
        self._labels.add_by_tag(self._posts_by_tag, rows, signs)
        self._labels.add_by_tag(self._words_by_tag, rows, signs * self._index.lengths[rows])
