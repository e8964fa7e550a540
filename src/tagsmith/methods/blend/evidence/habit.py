"""The author's own tags."""

from typing import Any

import numpy as np

from tagsmith.jit import inline
from tagsmith.methods.blend.evidence.explanation import NEWEST, Explanation, times
from tagsmith.methods.blend.evidence.source import (
    MINUTES,
    Draft,
    Signal,
    Source,
    evidence_for,
)
from tagsmith.methods.blend.evidence.windows import fill_window, prefetch_tags, prefetch_window
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import Index, postings_of
from tagsmith.methods.blend.index.terms import key_of
from tagsmith.suggestion import OWN_USE

WINDOW = 100  # of their newest posts
KEPT = 0.75  # of a fresh vote, from one post to the one before
_FRESH_SHARES = ((1 - KEPT) * KEPT ** np.arange(WINDOW)).astype(np.float32)


@inline
def _prepare(index: Index, draft: Draft, work: Any) -> None:
    prefetch_window(index, postings_of(index, key_of(terms.AUTHOR, draft.head.author)), WINDOW)


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    out, now = work.draft[0], index.totals[0].now
    own = postings_of(index, key_of(terms.AUTHOR, draft.head.author))
    if not len(own):
        return
    out.author_posts, out.author_silence = len(own), now - index.posts[own[-1]].clock
    prefetch_tags(index, own, WINDOW)
    posts, uses = fill_window(index, own, WINDOW, draft.head.author, work)
    share, top, novelty = np.float32(1 / (posts + 1)), np.float32(0), np.float32(0)
    for at in range(uses):
        tag, place = work.uses[at], work.users[at]
        evidence, post = evidence_for(work, tag), index.posts[work.window[place].row]
        evidence.own_idle += work.window[place].age * np.float32(evidence.habit == 0)
        evidence.habit += share
        evidence.fresh_habit += _FRESH_SHARES[place]
        top = max(top, evidence.habit)
        novelty += np.float32(index.tags[tag].first_use == post.clock) / np.float32(post.tag_count)
    out.top_habit, out.novelty, out.tags_a_post = top, share * novelty, uses / posts
    out.habit_places = out.evidence


def _reason(about: Explanation) -> str | None:
    author = about.encoded.heads[0]["author"]
    is_own = about.indexer.index.posts["author"][about.rows] == author
    if author < 0 or not is_own.any():
        return None
    this_week = (is_own[-NEWEST:] & (about.days_ago < 7)).sum()
    return f"{OWN_USE} {times(this_week or is_own.sum())}{' this week' * bool(this_week)}"


SOURCE = Source(
    of_draft={
        "author_posts": Signal(),
        "author_silence": Signal(1 / MINUTES),
        "tags_a_post": Signal(),
        "novelty": Signal(10),  # the share of their tags that had never been used before
        "top_habit": Signal(10),
    },
    gathered={
        "habit": Signal(100, priority=8),  # the share of their posts that have it
        "fresh_habit": Signal(100, priority=1.3),
        "own_idle": Signal(1 / MINUTES),  # since they last used it
    },
    draft_fields={"habit_places": "i8"},  # their tags are among so much of the evidence
    prepare=_prepare,
    gather=_gather,
    reason=_reason,
)
