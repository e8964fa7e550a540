"""The frequent tags of some posts, as Word2Vec places them (HASHET's section 5.1.1)."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from tagsmith.errors import InputError
from tagsmith.methods.classic.words import language_named
from tagsmith.methods.hashet.preprocessing import Preprocessor
from tagsmith.methods.hashet.space import DIMENSIONS, Space
from tagsmith.methods.protocol import Progress, quiet
from tagsmith.post import Post
from tagsmith.posts.changes import table_of
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.saved import in_time_order
from tagsmith.posts.table import PostTable
from tagsmith.sources import as_posts
from tagsmith.support.arrays import Array, unit
from tagsmith.support.cache import Cache, hashed
from tagsmith.support.extras import require_extra

FEWEST_TAGS = 10
MOST_TAGS = 5000  # as many as the paper drew; more are slow to lay out, and hard to read
MOST_POSTS = 400_000  # for Word2Vec, drawn at random; every post counts towards uses and authors


@dataclass(frozen=True)
class TagSpace:
    """Frequent tags, most used first, each with a vector of length 1."""

    tags: list[str]  # as people see them
    uses: Array
    authors: Array  # 0 where the posts name none
    vectors: Array
    uses_by_author: Any = None  # a sparse array of tags by authors, who have no names here

    @classmethod
    def train(
        cls,
        posts: Any,
        *,
        language: str = "en",
        seed: int = 0,
        cache: Cache | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Reposts, repeats and posts with no tag are left out, as when a model is trained.

        With a `cache`, Word2Vec is trained only once on the same posts.
        """
        require_extra("topics", "finding topics")
        if not 0 <= seed < 2**32:
            raise InputError(f"seed must be between 0 and {2**32 - 1}, not {seed}")
        language_named(language)  # so that a wrong one is refused before the posts are read
        table = _table_of(posts)
        numbers, uses, by_author = _frequent_tags(table)
        # Shuffled, as in order of time the last weeks would weigh the most.
        drawn = np.random.default_rng(seed).permutation(len(table))[:MOST_POSTS].tolist()
        words = ["#" + table.vocabulary.keys[number] for number in numbers]
        content = [hashed([table.text(row), table.spellings(row)]) for row in drawn]
        vectors = (cache or Cache()).matrix(
            {"word2vec": hashed([content, words]), "language": language, "seed": seed},
            lambda: _vectors_of(words, map(table.post, drawn), language, seed, progress or quiet),
        )
        kept = np.flatnonzero(vectors.any(axis=1))  # the draw may all but miss a tag
        # Word2Vec's vectors all point one way, which would make every tag look near every other.
        vectors = unit(vectors[kept] - vectors[kept].mean(axis=0))
        tags, by_author = list(map(table.vocabulary.shown, numbers[kept].tolist())), by_author[kept]
        return cls(tags, uses[kept], np.diff(by_author.indptr), vectors, by_author)

    def nearest(self, count: int) -> tuple[Array, Array]:
        """For each tag, the rows of its nearest others, nearest first, and their cosines."""
        cosines = self.vectors @ self.vectors.T
        np.fill_diagonal(cosines, -np.inf)
        count = min(count, len(self.tags) - 1)
        rows = np.argpartition(cosines, -count, axis=1)[:, -count:]
        rows = np.take_along_axis(rows, np.argsort(-np.take_along_axis(cosines, rows, 1)), 1)
        return rows, np.take_along_axis(cosines, rows, 1)


def _vectors_of(
    words: list[str], posts: Iterable[Post], language: str, seed: int, progress: Progress
) -> Array:
    """Of length 1, or 0 for a word that Word2Vec met too seldom."""
    progress("Preparing the text", 0)
    sentences = Preprocessor(language).fit(posts)
    progress("Preparing the text", 1)
    space = Space.train(sentences, seed, partial(progress, "Word2Vec"))
    vectors = dict(zip(space.words, space.vectors, strict=True))
    return unit(np.array([vectors.get(word, np.zeros(DIMENSIONS)) for word in words], np.float32))


def _table_of(posts: Any) -> PostTable:
    table, tally = table_of(as_posts(posts))
    if not len(table):
        raise InputError(f"there is no hashtag to find topics in: {tally}")
    return in_time_order(table, len(table))  # without the rows that edits left dead


def _frequent_tags(table: PostTable) -> tuple[Array, Array, Any]:
    """Their numbers, uses and uses by author. One account among many can't make a tag frequent."""
    least_uses = int(np.clip(np.sqrt(len(table)) / 14, 3, 20))  # the paper's 20, from 80,000 posts
    least_authors = int(np.clip(len(table.author_names) // 30, 1, 3))
    tags = np.array(table.tags, np.int64)
    writers = np.repeat(table.authors, np.diff(table.tag_bounds))
    named, size = writers != NOBODY, len(table.vocabulary.keys)
    cells, shape = (tags[named], writers[named]), (size, len(table.author_names) + 1)
    uses, by_author = (
        np.bincount(tags, minlength=size),
        csr_array((np.ones(named.sum()), cells), shape),
    )
    capped = by_author.minimum(-(-least_uses // least_authors))
    support = np.bincount(tags[~named], minlength=size) + capped.sum(axis=1)
    frequent = np.flatnonzero(support >= least_uses)
    if len(frequent) < FEWEST_TAGS:
        shared = f", from {least_authors} authors or more" * (least_authors > 1)
        raise InputError(
            f"a map needs {FEWEST_TAGS} tags with {least_uses} uses each{shared}; "
            f"these posts have {len(frequent)}"
        )
    kept = frequent[np.argsort(-support[frequent], kind="stable")[:MOST_TAGS]]
    kept = kept[np.argsort(-uses[kept], kind="stable")]
    return kept, uses[kept], by_author[kept]
