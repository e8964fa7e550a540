"""The posts that share the most with the draft vote for their tags, the nearest far the most."""

from typing import Any

import numpy as np

from tagsmith.jit import inline, prefetch
from tagsmith.jit.highest import keep_highest
from tagsmith.methods.blend.evidence import limits
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.source import Draft, Signal, Source, evidence_for
from tagsmith.methods.blend.evidence.windows import freshness, posts_of_term
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import Index, share_for_each_tag, tags_of
from tagsmith.methods.blend.index.terms import KIND_MASK, by_kind
from tagsmith.support.arrays import Array

WINDOW = 12  # of a term's newest posts
COMMON = 0.35  # in rarity; such a word is in 2,000 of 100,000 posts, and finds no neighbours
LEAST_SIMILAR = 0.1  # of the votes, to be worth a mention
# A term is read if it has few enough posts, or is rare enough.
_WHOLE = [terms.WORD, terms.PAIR, terms.NAME, terms.CONCEPT]
_OTHERS = {terms.STEM: WINDOW, terms.TAG: np.inf}
_MOST_POSTS = by_kind(dict.fromkeys(_WHOLE, limits.LONGEST_WINDOW) | _OTHERS, np.float32)
_IF_RARE = terms.kinds(*_WHOLE)
_WINDOWS = by_kind(
    dict.fromkeys([*_WHOLE, terms.STEM], WINDOW) | {terms.TAG: limits.LONGEST_WINDOW}
)


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    out, chosen, near = work.draft[0], 0, 0
    for at, key in enumerate(draft.keys):
        is_rare = terms.is_of(_IF_RARE, key) & (work.rarities[at] >= COMMON)
        work.chosen[chosen] = at
        chosen += (work.counts[at] > 0) & (
            is_rare | (work.counts[at] <= _MOST_POSTS[key & KIND_MASK])
        )
    for at in work.chosen[:chosen]:
        kind, weight = draft.keys[at] & KIND_MASK, work.rarities[at]
        out.substance += weight
        for row in posts_of_term(index, work, at)[-_WINDOWS[kind] :]:
            work.similarity[row] += weight
            work.near[near], near = row, near + 1
    scale = np.float32(2 / np.sqrt(out.substance + 1))
    for at, row in enumerate(work.near[:near]):  # where a row comes again, it has nothing
        work.values[at] = work.similarity[row] * index.inverse_lengths[row] * scale
        work.similarity[row] = 0
    nearest = work.ranked[: limits.NEIGHBOURS]
    _vote(index, draft.head.author, nearest[: keep_highest(work.values, near, nearest)], work)


@inline
def _vote(index: Index, author: int, neighbours: Array, work: Any) -> None:
    out, now, total = work.draft[0], index.totals[0].now, np.float32(1e-3)
    for neighbour in neighbours:
        prefetch(index.posts, work.near[neighbour.item])
    for neighbour in neighbours:
        post = index.posts[work.near[neighbour.item]]
        prefetch(index.post_tags, post.first_tag)
        if post.author != author:  # a flood is like every draft
            neighbour.value *= np.sqrt(post.weight)
        total += neighbour.value * neighbour.value
        out.nearest = max(out.nearest, neighbour.value)
    for neighbour in neighbours:
        post = index.posts[work.near[neighbour.item]]
        vote = share_for_each_tag(post) * neighbour.value * neighbour.value / total
        fresh_vote = vote * freshness(np.float32(now - post.clock))
        own_vote = vote * np.float32((author >= 0) & (post.author == author))
        for tag in tags_of(index.post_tags, post):
            evidence = evidence_for(work, tag)
            evidence.by_neighbours += vote
            evidence.by_fresh_neighbours += fresh_vote
            evidence.by_own_neighbours += own_vote
            evidence.nearest_neighbour = max(evidence.nearest_neighbour, neighbour.value)
            out.top_neighbours = max(out.top_neighbours, evidence.by_neighbours)


def _reason(about: Explanation) -> str | None:
    return "used in similar posts" if about.signals["by_neighbours"] > LEAST_SIMILAR else None


SOURCE = Source(
    of_draft={
        "substance": Signal(3),  # the rarity of its known terms, summed
        "nearest": Signal(10),
        "top_neighbours": Signal(10),
    },
    gathered={
        "by_neighbours": Signal(50, priority=1),
        "by_fresh_neighbours": Signal(200, priority=2.5),
        "by_own_neighbours": Signal(50, priority=20),
        "nearest_neighbour": Signal(10),
    },
    gather=_gather,
    reason=_reason,
)
