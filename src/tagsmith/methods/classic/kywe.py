"""`kywe`: the tags of similar users and similar posts (Kywe, Hoang, Lim and Zhu, 2012)."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from tagsmith.methods.classic.arrays import (
    Sparse,
    Weighted,
    counts_of,
    rows_of,
    summed,
    with_values,
)
from tagsmith.methods.classic.base import TextSettings
from tagsmith.methods.classic.indexed import Indexed
from tagsmith.methods.classic.nearest import nearest_posts
from tagsmith.post import Post
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array


class KyweSettings(TextSettings):
    """The settings of `kywe`."""

    neighbours: int = Field(50, ge=1, description="How many of the most similar posts vote.")
    users: int = Field(5, ge=0, description="How many of the most similar other users vote.")


class Kywe(Indexed):
    """Pools the votes of the most similar posts and the most similar other users."""

    Settings = KyweSettings

    def __init__(self, table: PostTable, settings: Any) -> None:
        super().__init__(table, settings)
        self._profiles: Sparse = csr_array((0, 0), dtype=np.float32)  # authors by tags: uses

    def _add(self, rows: Array) -> None:
        super()._add(rows)
        self._profiles.resize(len(self._table.author_names), len(self._labels.uses))
        self._profiles += self._uses_in(rows)

    def _remove(self, rows: Array) -> None:
        super()._remove(rows)
        self._profiles -= self._uses_in(rows)

    def _weigh(self, drafts: Sequence[Post]) -> Iterable[Weighted]:
        nearest = nearest_posts(self._cosines(self._query(drafts)), self._settings.neighbours)
        for (posts, _), users in zip(nearest, self._similar_users(drafts), strict=True):
            tags = self._labels.cells(posts)[1]
            cast = [Weighted(tags, np.ones(len(tags))), *map(self._votes_of, users)]
            tags, votes = summed(*map(np.concatenate, zip(*cast, strict=True)))
            yield Weighted(tags, votes / (len(posts) + len(users)))

    def _votes_of(self, user: int) -> Weighted:
        """A whole vote for their most used tag, so that no busy user outvotes the posts."""
        cells = slice(*self._profiles.indptr[user : user + 2])
        uses = self._profiles.data[cells]
        return Weighted(self._profiles.indices[cells], uses / uses.max())

    def _similar_users(self, drafts: Sequence[Post]) -> list[Array]:
        """For each draft's author, by the cosine between TF-IDF vectors of tags."""
        profiles, numbers = self._profiles, self._table.author_numbers
        authors = [numbers.get(draft.author or "", NOBODY) for draft in drafts]
        similar = {NOBODY: np.zeros(0, np.int64)}
        if not self._settings.users or not (known := sorted(set(authors) - {NOBODY})):
            return [similar[NOBODY]] * len(drafts)
        users_by_tag = np.bincount(profiles.indices, minlength=profiles.shape[1]).clip(1)
        idf = np.log(max(np.count_nonzero(np.diff(profiles.indptr)), 1) / users_by_tag)
        vectors = with_values(profiles, profiles.data * idf[profiles.indices])
        norms = np.sqrt(with_values(profiles, vectors.data**2).sum(axis=1))
        by_author = rows_of((vectors @ vectors[known].T).T.tocsr())
        for author, alike in zip(known, by_author, strict=True):
            others, products = alike.where(alike.numbers != author)
            cosines = Weighted(others, products / norms[others] / norms[author])
            similar[author] = cosines.best(self._settings.users).numbers
        return [similar[author] for author in authors]

    def _uses_in(self, rows: Array) -> Sparse:
        rows = rows[self._labels.authors[rows] != NOBODY]
        places, tags = self._labels.cells(rows)
        return counts_of(self._labels.authors[rows[places]], tags, self._profiles.shape)
