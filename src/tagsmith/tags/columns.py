"""Posts as columns of numbers, without their text, so that millions fit in memory."""

import math
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from tagsmith.errors import InputError
from tagsmith.post import Engagement, Post, account_key, in_chunks, spellings_of
from tagsmith.posts.identity import Batch, seconds_of
from tagsmith.posts.vocabulary import Vocabulary
from tagsmith.support.arrays import Array
from tagsmith.text.keys import each_tag_once, tag_key

Sparse = Any  # a SciPy array, stored by row
MOST_TAGS_TOGETHER = 50  # a post with more says nothing of which tags belong together


@dataclass(frozen=True)
class PostColumns:
    """A row for each post, in the order given. Reposts are left out, and repeats count once."""

    tags: Sparse  # posts by tags, with a 1 where a post has a tag
    authors: Array  # places in `author_names`
    groups: Array  # places in `group_names`
    seconds: Array  # since 1970, or NaN
    engagement: Array  # a column for each of `Engagement`'s fields; NaN where it is unknown
    tag_names: list[str]
    author_names: list[str]  # the first is "", for the posts with no author
    group_names: list[str]
    left_out: dict[str, int]

    @classmethod
    def of(cls, posts: Iterable[Post], groups: Iterable[str], aliases: Mapping[str, str]) -> Self:
        """`groups` has a name for each post. `aliases` gives, by key, the tag that one means."""
        vocabulary, names = Vocabulary(), iter(groups)
        author_numbers, author_names, group_numbers = {"": 0}, [""], dict[str, int]()
        numbers, values, tags, bounds = array("q"), array("d"), array("i"), array("q", [0])
        reposts = 0
        for chunk in in_chunks(posts, 2000):
            batch, spellings = Batch.of(chunk), list[str]()
            for key, written in zip(batch.keyed(), spellings_of(chunk), strict=True):
                if (group := next(names, None)) is None:
                    raise InputError("groups= takes a value for each post")
                if (post := key.post).is_repost:  # its counts are those of the original
                    reposts += 1
                    continue
                name = post.author or ""
                author = author_numbers.setdefault(account_key(name), len(author_names))
                author_names += [name] * (author == len(author_names))
                identity = key.id ^ author if key.has_own_id else key.content
                numbers.extend(
                    [identity, author, group_numbers.setdefault(group, len(group_numbers))]
                )
                known = [seconds_of(post.created_at), *(post.engagement or Engagement())]
                values.extend([math.nan if value is None else value for value in known])
                meant = [aliases.get(tag_key(tag), tag) for tag in written] if aliases else written
                spellings += each_tag_once(meant)
                bounds.append(len(tags) + len(spellings))
            tags.extend(vocabulary.add(spellings)[0])

        identities, authors, group_column = np.array(numbers).reshape(-1, 3).T
        # The last copy of a post has its latest text and counts.
        rows = np.sort(len(identities) - 1 - np.unique(identities[::-1], return_index=True)[1])
        shape = len(identities), len(vocabulary.keys)
        matrix = csr_array((np.ones(len(tags), np.int32), np.array(tags), np.array(bounds)), shape)
        figures = np.array(values).reshape(-1, 1 + len(Engagement._fields))[rows]
        left_out = {"reposted": reposts, "repeated": len(identities) - len(rows)}
        return cls(
            matrix[rows], authors[rows], group_column[rows], figures[:, 0], figures[:, 1:],
            list(map(vocabulary.shown, range(shape[1]))), author_names, list(group_numbers),
            {why: count for why, count in left_out.items() if count},
        )  # fmt: skip

    def uses_by(self, numbers: Array, count: int) -> Sparse:
        """Tags by `count` values: how many of a tag's posts have each as their number."""
        cells = np.ones(len(numbers), np.int32), numbers, np.arange(len(numbers) + 1)
        return (self.tags.T @ csr_array(cells, (len(numbers), count))).tocsr()

    def uses_by_author(self) -> Sparse:
        """Tags by the authors who have a name: `author_names[1:]`."""
        return self.uses_by(self.authors, len(self.author_names))[:, 1:]

    def uses_together(self) -> Sparse:
        """Tags by tags: how many posts have both. No tag goes with itself."""
        posts = self.tags[np.diff(self.tags.indptr) <= MOST_TAGS_TOGETHER]
        together = (posts.T @ posts).tocsr()
        together.data *= together.indices != np.repeat(
            np.arange(together.shape[0]), np.diff(together.indptr)
        )
        together.eliminate_zeros()
        return together
