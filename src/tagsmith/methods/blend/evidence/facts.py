"""What the draft is like, and how much the model knows."""

import math
from typing import Any

from tagsmith.jit import inline
from tagsmith.methods.blend.evidence.source import MINUTES, Draft, Signal, Source
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.terms import KIND_MASK
from tagsmith.posts.constants import NOBODY, SECONDS_A_DAY

LONGEST_GAP = 365 * SECONDS_A_DAY  # beyond it, a model is simply stale


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    out, totals = work.draft[0], index.totals[0]
    if totals.posts and not math.isnan(draft.head.clock):
        # To a draft from the past, the newest posts are as far away as to one from the future.
        out.has_time, out.gap = 1, min(abs(draft.head.clock - totals.now), LONGEST_GAP)
    out.has_author = draft.head.author != NOBODY
    out.posts, out.community = totals.posts, min(totals.authors, 30)
    out.posts_an_author = totals.posts / max(totals.authors, 1)
    out.is_empty = totals.posts == 0
    unknown = 0
    for at, key in enumerate(draft.keys):
        out.words += key & KIND_MASK == terms.WORD
        unknown += key & KIND_MASK == terms.WORD and not work.counts[at]
        out.names += key & KIND_MASK == terms.NAME
        out.known_names += key & KIND_MASK == terms.NAME and work.counts[at] > 0
    out.unknown_words = unknown / out.words if out.words else 1
    for tag in draft.typed:
        out.typed_tags += index.tags[tag].uses > 0


SOURCE = Source(
    of_draft={
        "has_time": Signal(),
        "gap": Signal(1 / MINUTES),  # from the newest post
        "has_author": Signal(),
        "posts": Signal(1 / 100),
        "is_empty": Signal(),
        "community": Signal(),  # its authors, up to 30
        "posts_an_author": Signal(),
        "words": Signal(),
        "unknown_words": Signal(10),  # their share
        "names": Signal(),  # mentions and links
        "known_names": Signal(2),
        "typed_tags": Signal(),
    },
    gather=_gather,
)
