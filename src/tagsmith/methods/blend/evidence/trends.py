"""What everyone has used lately."""

import math
from typing import Any

import numpy as np

from tagsmith.jit import inline, quick_exp
from tagsmith.methods.blend.evidence.explanation import Explanation, times
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    MINUTES,
    Draft,
    Signal,
    Source,
    evidence_for,
)
from tagsmith.methods.blend.evidence.windows import fill_window
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import (
    ADOPTION_DECAY,
    DECAYS,
    Index,
    postings_of,
    posts_before,
)
from tagsmith.methods.blend.index.terms import key_of
from tagsmith.support.arrays import Array

WINDOW = 48  # of the newest posts
KEPT = 0.92  # of a fresh vote, from one post to the one before
LEAST_TODAY = 3  # uses that are worth a mention
_FRESH_SHARES = ((1 - KEPT) * KEPT ** np.arange(WINDOW)).astype(np.float32)


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    out, now, every = (
        work.draft[0],
        index.totals[0].now,
        postings_of(index, key_of(terms.EVERYONE, 0)),
    )
    if not len(every):
        return
    posts, uses = fill_window(index, every, WINDOW, draft.head.author, work)
    out.pace = work.window[posts - 1].age
    out.posts_today = len(every) - posts_before(index.posts, every, now - DECAYS[1])
    out.posts_lately = len(every) - posts_before(index.posts, every, now - DECAYS[3])
    for at in range(uses):
        evidence, share = evidence_for(work, work.uses[at]), work.window[work.users[at]].share
        evidence.trend += share / np.float32(posts + 1)
        evidence.fresh_trend += share * _FRESH_SHARES[work.users[at]]


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    now = index.totals[0].now
    gap = 0.0 if math.isnan(draft.head.clock) else abs(draft.head.clock - now)
    for i, candidate in enumerate(candidates):
        if candidate.origin == COMMUNITY:
            counts, out = index.tags[candidate.tag], work.signals[i]
            idle = now - counts.last_use
            out.idle_by_then = idle + gap
            out.hour_by_then = counts.recent[0] * quick_exp(-(idle + gap) / DECAYS[0])
            out.hour = counts.recent[0] * quick_exp(-idle / DECAYS[0])
            out.day = counts.recent[1] * quick_exp(-idle / DECAYS[1])
            out.ten_days = counts.recent[2] * quick_exp(-idle / DECAYS[2])
            out.two_months = counts.recent[3] * quick_exp(-idle / DECAYS[3])
            out.adoption = counts.adoption * quick_exp(-idle / ADOPTION_DECAY)


def _reason(about: Explanation) -> str | None:
    today = (about.days_ago < 1).sum()
    return f"used {times(today)} in the last day" if today >= LEAST_TODAY else None


SOURCE = Source(
    of_draft={
        "pace": Signal(1 / MINUTES),  # the time that the window spans
        "posts_today": Signal(),
        "posts_lately": Signal(),  # in two months. After a gap of years, there are few.
    },
    gathered={"trend": Signal(100, priority=2), "fresh_trend": Signal(100, priority=0.8)},
    of_candidate={
        # Decayed uses, and decayed first uses by an author, as of the newest post.
        **dict.fromkeys(["hour", "day", "ten_days", "two_months", "adoption"], Signal(3)),
        "hour_by_then": Signal(10),  # as of the draft
        "idle_by_then": Signal(1 / MINUTES),
    },
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
