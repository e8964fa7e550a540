"""Chooses a draft's candidates among the hundreds of tags that something speaks for."""

import numpy as np

from tagsmith.jit import inline, prefetch, viewed
from tagsmith.jit.highest import keep_highest
from tagsmith.jit.simd import WIDTH, load, spread, sum_of, where
from tagsmith.methods.blend.evidence import sources
from tagsmith.methods.blend.evidence.limits import MOST_COINED, MOST_FROM_LEXICON
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    LEXICON,
    Draft,
    evidence_for,
    start_candidate,
)
from tagsmith.methods.blend.evidence.workspace import Workspace
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.terms import prefetch_term, use_key
from tagsmith.support.arrays import Array


@inline
def shortlist(index: Index, draft: Draft, among: Array, work: Workspace, out: Array) -> int:
    """Fill `out` with the community's best, then those proposed. Return how many there are."""
    count, best = 0, work.ranked[: len(out) - MOST_FROM_LEXICON - MOST_COINED]
    _prioritise(draft.typed, among, work)
    for chosen in best[: keep_highest(work.values, work.draft[0].evidence, best)]:
        tag, candidate = work.evidence[chosen.item].tag, out[count]
        start_candidate(candidate, COMMUNITY, index.names[tag].letter_hash)
        candidate.tag, candidate.entry, candidate.place = tag, index.names[tag].entry, chosen.item
        _prefetch_tag(index, draft.head.author, tag)
        count += index.tags[tag].uses > 0  # a link or a hint may have outlived its tag
    room = len(out) - count
    for proposed in work.proposed[: work.draft[0].proposed]:
        room -= proposed.origin != LEXICON
    for proposed in work.proposed[: work.draft[0].proposed]:
        room -= proposed.origin == LEXICON
        if proposed.origin != LEXICON or room >= 0:
            out[count] = proposed
            count += 1
    for place in range(count, len(out)):
        start_candidate(out[place], COMMUNITY, 0)
    return count


@inline
def _prioritise(typed: Array, among: Array, work: Workspace) -> None:
    """Write each tag's priority to `work.values`. One that is not wanted has -1."""
    for tag in among:
        evidence_for(work, tag).is_wanted = True
    priorities = work.values[: work.draft[0].evidence]
    for place in range(len(priorities)):
        numbers, priority = viewed(work.evidence[place], np.float32), spread(np.float32(0))
        for at in range(0, len(numbers), WIDTH):
            weights = load(sources.PRIORITIES, at)
            priority += where(weights > 0, load(numbers, at), 0) * weights
        priorities[place] = sum_of(priority)
    for place in range(len(priorities) if len(among) else 0):
        priorities[place] = priorities[place] if work.evidence[place].is_wanted else -1
    for tag in typed:
        if work.places[tag]:
            priorities[work.places[tag] - 1] = -1


@inline
def _prefetch_tag(index: Index, author: int, tag: int) -> None:
    """What the sources will read to describe it."""
    prefetch_term(index.terms, use_key(author, tag))
    prefetch(index.tag_grams, index.names[tag].first_gram)
    prefetch(index.tags, tag + 1)
    prefetch(index.learned, tag)
    prefetch(index.tag_profiles, tag * WIDTH)
