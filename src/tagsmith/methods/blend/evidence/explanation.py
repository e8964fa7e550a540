"""What a source is given to word its reason from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tagsmith.jit import kernel
from tagsmith.methods.blend.evidence.source import COMMUNITY
from tagsmith.methods.blend.index.encoding import Encoded
from tagsmith.methods.blend.index.indexer import Indexer
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.terms import TAG, key_of, slot_of
from tagsmith.post import Post
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array, Record

NEWEST = 2000  # of a word's or a tag's posts, enough to tell what it goes with


@dataclass
class Explanation:
    """One draft and one of its candidates."""

    indexer: Indexer
    draft: Post
    encoded: Encoded
    candidate: Record
    signals: dict[str, float]

    @cached_property
    def rows(self) -> Array:
        """The tag's posts, oldest first. A new tag has none."""
        if self.candidate["origin"] != COMMUNITY:
            return np.zeros(0, np.uint32)
        return posts_with(self.indexer.index, self.candidate["tag"])

    @cached_property
    def days_ago(self) -> Array:
        """Of the newest of those, before the draft. Infinite for an undated one."""
        table, rows = self.indexer.table, self.rows[-NEWEST:]
        is_dated = ~np.isnan([table.times[row] for row in rows])
        ages = table.clock_of(self.draft) - self.indexer.index.posts["clock"][rows]
        return np.where(is_dated & (ages >= 0), ages, np.inf) / SECONDS_A_DAY

    def text_of(self, first: int, last: int) -> str:
        """The draft's words from one token to another."""
        tokens = self.encoded.tokens
        return self.draft.text[tokens[first]["start"] : tokens[last]["end"]]


def posts_with(index: Index, tag: int) -> Array:
    """A tag's rows, oldest first."""
    term = index.terms[_slot_of_tag(index.terms, int(tag))]
    return index.postings[term["start"] : term["start"] + term["count"]]


def times(count: int) -> str:
    """How often, in words."""
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


@kernel
def _slot_of_tag(terms: Array, tag: int) -> int:
    return slot_of(terms, key_of(TAG, tag))
