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
from tagsmith.methods.blend.index.layout import Index, postings_of
from tagsmith.methods.blend.index.terms import key_of, use_key
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array
from tagsmith.text.wording import counted


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    now, author, mine = index.totals[0].now, draft.head.author, index.totals[0].own_author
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
            if author >= 0:
                out.own_uses = len(postings_of(index, use_key(author, candidate.tag)))
            if mine >= 0:
                out.uses_by_mine = len(postings_of(index, use_key(mine, candidate.tag)))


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
        "own_uses": Signal(),
        "uses_by_mine": Signal(),  # by the rules' own accounts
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
