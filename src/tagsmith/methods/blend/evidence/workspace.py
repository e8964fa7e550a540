"""One thread's scratch space for one draft at a time."""

from typing import NamedTuple

import numpy as np

from tagsmith.jit.highest import RANKED, SPARE
from tagsmith.jit.simd import WIDTH
from tagsmith.methods.blend.evidence import limits
from tagsmith.methods.blend.evidence.phrases import PHRASE, WORD_FACTS
from tagsmith.methods.blend.evidence.source import CANDIDATE
from tagsmith.methods.blend.evidence.sources import DRAFT, EVIDENCE, SIGNALS
from tagsmith.methods.blend.evidence.windows import IN_WINDOW
from tagsmith.methods.blend.index.encoding import MOST_TAGS, MOST_TERMS, MOST_TOKENS, NO_PLACE
from tagsmith.methods.blend.index.indexer import TermScratch
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.letters import MOST_ALIKE
from tagsmith.methods.blend.index.names import GRAM_BITS
from tagsmith.methods.blend.ranker.network import Layers
from tagsmith.support.arrays import Array, aligned_zeros


class Workspace(NamedTuple):
    """Every array is as large as it could need to be, since untouched zeros cost no memory."""

    draft: Array
    places: Array  # by tag: one more than its place in `evidence`, or 0
    evidence: Array
    proposed: Array
    signals: Array  # by candidate
    slots: Array  # of the draft's terms
    inputs: Array
    leaders: Array
    counts: Array  # beside the slots: their posts, and 0 at NO_PLACE
    rarities: Array  # beside the slots, in the community
    chosen: Array  # places among the slots
    voters: Array  # the same
    window: Array
    uses: Array  # its posts' tags,
    users: Array  # and those posts' places in it
    turns: Array  # by author: posts in the window
    similarity: Array  # by row
    near: Array  # the rows that have a similarity
    values: Array  # to choose the highest from
    ranked: Array  # those that were chosen
    words: Array
    phrases: Array
    spelled: Array  # places among the phrases
    alike: Array  # tags that have the same letters
    order: Array  # of the ranked
    grams: Array
    layers: Layers


def workspace_for(index: Index) -> Workspace:
    """For an index of this size."""
    rows, tags = len(index.posts), len(index.tags)
    uses, near = limits.LONGEST_WINDOW * MOST_TAGS + WIDTH, limits.LONGEST_WINDOW * MOST_TERMS
    return Workspace(
        np.zeros(1, DRAFT),
        np.zeros(tags, np.int32),
        aligned_zeros((tags,), EVIDENCE),
        np.zeros(limits.MOST_PROPOSED, CANDIDATE),
        aligned_zeros((limits.MOST_CANDIDATES,), SIGNALS),
        *TermScratch.new(),
        counts=np.zeros(NO_PLACE + 1, np.float32),
        rarities=np.zeros(MOST_TERMS, np.float32),
        chosen=np.zeros(MOST_TERMS + 1, np.int32),
        voters=np.zeros(MOST_TERMS + 1, np.int32),
        window=np.zeros(limits.LONGEST_WINDOW, IN_WINDOW),
        uses=np.zeros(uses, np.uint32),
        users=np.zeros(uses, np.uint8),
        turns=np.zeros(len(index.author_profiles) + 1, np.uint8),
        similarity=np.zeros(rows, np.float32),
        near=np.zeros(near, np.uint32),
        values=np.zeros(max(near, tags) + SPARE, np.float32),
        ranked=np.zeros(max(limits.MOST_CANDIDATES, limits.NEIGHBOURS), RANKED),
        words=np.zeros(MOST_TOKENS, WORD_FACTS),
        phrases=np.zeros(MOST_TOKENS * limits.LONGEST_PHRASE, PHRASE),
        spelled=np.zeros(MOST_TOKENS * limits.LONGEST_PHRASE + 1, np.int32),
        alike=np.zeros(MOST_ALIKE, np.uint32),
        order=np.zeros(limits.MOST_CANDIDATES, np.int32),
        layers=Layers.room_for(limits.MOST_CANDIDATES),
        grams=np.zeros(1 << GRAM_BITS, np.uint8),
    )


def fits(work: Workspace, index: Index) -> bool:
    """Whether the index has not grown since."""
    sizes = len(work.similarity), len(work.places), len(work.turns) - 1
    return sizes == (len(index.posts), len(index.tags), len(index.author_profiles))
