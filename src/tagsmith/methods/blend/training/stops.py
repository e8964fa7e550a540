"""Learns a run of posts, and stops on the way to find drafts' candidates.

It is one compiled loop. From Python, each of thousands of stops would wait for the GIL.
"""

from typing import Any

import numpy as np

from tagsmith.jit import by_address, caller
from tagsmith.methods.blend.evidence.candidates import Candidates, Wanted
from tagsmith.methods.blend.evidence.finding import find_candidates
from tagsmith.methods.blend.evidence.workspace import workspace_for
from tagsmith.methods.blend.index.encoding import Encoded
from tagsmith.methods.blend.index.indexer import LEARN, Indexer, TermScratch, add_posts
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.ranker.network import NO_NETWORK
from tagsmith.support.arrays import Array


class Learner:
    """For an indexer that has made room for all its table's posts."""

    def __init__(self, indexer: Indexer, wanted: Wanted) -> None:
        self._indexer, self._wanted, self._work = indexer, wanted, workspace_for(indexer.index)
        self._kernels: tuple[Any, ...] = ()

    def learn(self, posts: Encoded, stops: Array, drafts: Encoded, out: Candidates) -> None:
        """Draft i meets the index once `stops[i]` of the posts are in it. They ascend."""
        indexer, finding = self._indexer, (self._wanted, NO_NETWORK, self._work, out)
        add, find = self._kernels = self._kernels or (
            by_address(add_posts, indexer.index, posts, 0, 0, LEARN, indexer.scratch),
            by_address(find_candidates, indexer.index, drafts, 0, 0, *finding),
        )
        given = posts, np.append(stops, len(posts.heads)), indexer.scratch, drafts, finding
        learned = 0
        while (learned := _run(add, find, indexer.index, learned, *given)) < len(posts.heads):
            indexer.grow()


@caller
def _run(
    add: Any,
    find: Any,
    index: Index,
    learned: int,
    posts: Encoded,
    stops: Array,
    scratch: TermScratch,
    drafts: Encoded,
    finding: tuple[Any, ...],
) -> int:
    """Go on until room runs out, and return how many posts are learned by then."""
    for i, stop in enumerate(stops):
        if stop >= learned:
            learned = add(index, posts, learned, stop, LEARN, scratch)
            if learned < stop:
                break
            if i < len(drafts.heads):
                find(index, drafts, i, i + 1, *finding)
    return learned
