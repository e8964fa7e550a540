"""A tag's use in all: how much, by whom, and since when."""

from typing import Any

from tagsmith.jit import inline
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    LEXICON,
    MINUTES,
    Draft,
    Signal,
    Source,
)
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import (
    Index,
    postings_of,
)
from tagsmith.methods.blend.index.terms import key_of
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array
from tagsmith.text.wording import counted


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    now = index.totals[0].now
    for i, candidate in enumerate(candidates):
        out = work.signals[i]
        out.is_new = candidate.origin != COMMUNITY
        if candidate.origin == COMMUNITY:
            counts = index.tags[candidate.tag]
            out.uses, out.authors = counts.uses, counts.authors
            out.earlier_authors = counts.earlier_authors
            out.is_founding = (
                counts.first_use - index.posts[work.draft[0].first_row].clock <= SECONDS_A_DAY
            )
            out.tags_beside = counts.tags_beside / counts.uses
            out.flooding = counts.flooding / counts.authors
            out.age, out.idle = now - counts.first_use, now - counts.last_use
            out.lifespan = counts.last_use - counts.first_use


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    every = postings_of(index, key_of(terms.EVERYONE, 0))
    work.draft[0].first_row = every[0] if len(every) else 0


def _reason(about: Explanation) -> str | None:
    if about.candidate["origin"] == COMMUNITY:
        return f"used in {counted(len(about.rows), 'post')}"
    return (
        "a common tag, not yet used here" if about.candidate["origin"] == LEXICON else "a new tag"
    )


SOURCE = Source(
    of_candidate={
        "is_new": Signal(),
        "uses": Signal(),
        "authors": Signal(),
        "earlier_authors": Signal(3),  # who were here before it. A flood's accounts were not,
        "is_founding": Signal(),  # but nor were those of a tag from the community's first day.
        "tags_beside": Signal(),  # in its posts, itself included
        "flooding": Signal(),  # its discounted uses, for each author
        "age": Signal(1 / MINUTES),
        "idle": Signal(1 / MINUTES),
        "lifespan": Signal(1 / MINUTES),
    },
    draft_fields={"first_row": "i8"},
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
