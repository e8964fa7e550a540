"""How close the draft's vector is to those of the community, a tag's posts and lexicon entries."""

from typing import Any

import numpy as np

from tagsmith.jit import dot, inline, prefetch
from tagsmith.lexicon.tables import DIMENSIONS, NO_ENTRY
from tagsmith.lexicon.vectors import LENGTH
from tagsmith.methods.blend.evidence.source import COMMUNITY, Draft, Signal, Source
from tagsmith.methods.blend.index.layout import Index
from tagsmith.support.arrays import CACHE_LINE, Array

UNIT = np.float32(1 / LENGTH)
SMOOTHING = 2  # posts


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    """Tags are compared by how they differ from the community's mean post."""
    out, totals = work.draft[0], index.totals[0]
    share = UNIT / np.float32(totals.posts + SMOOTHING)
    for d in range(DIMENSIONS):
        out.mean[d] = np.float32(totals.vector[d]) * share
        out.centred[d] = np.float32(draft.vector[d]) * UNIT - out.mean[d]
    out.like_community = dot(draft.vector, out.mean) * UNIT
    out.community_focus = dot(out.mean, out.mean)
    out.gravity = draft.reading.gravity


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    whole = work.draft[0]
    for candidate in candidates:
        for d in range(0, DIMENSIONS * (candidate.origin == COMMUNITY), CACHE_LINE // 4):
            prefetch(index.tag_vectors, candidate.tag * DIMENSIONS + d)
    length = np.sqrt(dot(whole.centred, whole.centred) + np.float32(1e-6))
    for i, candidate in enumerate(candidates):
        out = work.signals[i]
        if candidate.entry != NO_ENTRY:
            out.like_entry = dot(draft.vector, draft.entries[candidate.entry].vector) * UNIT * UNIT
        if candidate.origin == COMMUNITY:
            total, uses = (
                index.tag_vectors[candidate.tag],
                np.float32(index.tags[candidate.tag].uses),
            )
            product, squares, plain = np.float32(0), np.float32(1e-6), np.float32(0)
            for d in range(DIMENSIONS):
                own = np.float32(total[d]) * UNIT
                centred = own - uses * whole.mean[d]
                product, squares = product + centred * whole.centred[d], squares + centred * centred
                plain += own * np.float32(draft.vector[d])
            out.like_its_mean = product / (np.sqrt(squares) * length)
            share = np.float32(1) / (uses + np.float32(SMOOTHING))
            out.likeness = product * share
            out.plain_likeness = plain * UNIT / uses
            out.tag_focus = squares * share * share
            whole.top_likeness = max(whole.top_likeness, out.likeness)


SOURCE = Source(
    of_draft={
        "like_community": Signal(20),  # its mean cosine to all posts
        "community_focus": Signal(20),  # theirs to each other
        "top_likeness": Signal(10),
        "gravity": Signal(2),
    },
    of_candidate={
        "like_its_mean": Signal(5),  # the cosine to their mean, with both centred
        "likeness": Signal(15),  # the product of the same two, so a broad tag has little
        "tag_focus": Signal(15),  # that mean's square
        "plain_likeness": Signal(10),  # the mean cosine to its posts
        "like_entry": Signal(5),
    },
    draft_fields={"mean": ("f4", DIMENSIONS), "centred": ("f4", DIMENSIONS)},
    gather=_gather,
    describe=_describe,
)
