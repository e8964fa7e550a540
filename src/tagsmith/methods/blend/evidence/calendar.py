"""Tags that have their time: an hour, a day of the year or the week, or one year."""

import math
from typing import Any

import numpy as np

from tagsmith.jit import inline
from tagsmith.lexicon.tables import NO_ENTRY
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    NONE,
    Draft,
    Signal,
    Source,
    evidence_for,
)
from tagsmith.methods.blend.evidence.windows import fill_window, posts_of_term
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import DAYS_A_YEAR, NO_DAY, Index, postings_of
from tagsmith.methods.blend.index.names import NO_YEAR
from tagsmith.methods.blend.index.terms import KIND_MASK, key_of
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array, Record
from tagsmith.text.hashing import BASE

WINDOW = 24  # of the posts of a day a year ago
GRACE = 90 * SECONDS_A_DAY  # for which a tag outlasts its year, and its last use
THURSDAY = 3  # 1 January 1970
LEEWAY = 1.5  # days, around a date in the lexicon


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    for at, key in enumerate(draft.keys):
        if key & KIND_MASK == terms.DAY and work.counts[at]:
            rows = posts_of_term(index, work, at)
            posts, uses = fill_window(index, rows, WINDOW, draft.head.author, work)
            for use in range(uses):
                vote = work.window[work.users[use]].share / np.float32(posts + 1)
                evidence_for(work, work.uses[use]).season += vote


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    """For its tags' own days, a draft with no time follows the newest post."""
    day = draft.head.time / SECONDS_A_DAY
    every = postings_of(index, key_of(terms.EVERYONE, 0))
    if math.isnan(day) and len(every) and index.days[every[-1]] != NO_DAY:
        day = index.days[every[-1]] + 0.5
    angle = 2 * math.pi * ((day - 0.5) / DAYS_A_YEAR % 1)
    cos, sin = math.cos(angle), math.sin(angle)
    angle = 2 * math.pi * (draft.head.clock / SECONDS_A_DAY % 1)
    hour_cos, hour_sin = (0.0, 0.0) if math.isnan(angle) else (math.cos(angle), math.sin(angle))
    for i, candidate in enumerate(candidates):
        out = work.signals[i]
        if candidate.entry != NO_ENTRY:
            _describe_entry(draft.entries[candidate.entry], draft.head.local_time, out)
        if candidate.origin != COMMUNITY or math.isnan(day):
            continue
        counts = index.tags[candidate.tag]
        if counts.dated:
            focus = (
                math.sqrt(counts.year_cos * counts.year_cos + counts.year_sin * counts.year_sin)
                / counts.dated
            )
            nearness = (counts.year_cos * cos + counts.year_sin * sin) / counts.dated
            # For small angles these are the squares of its spread and of the distance, in days.
            out.day_spread = math.sqrt(2 * max(1 - focus, 0)) * DAYS_A_YEAR / (2 * math.pi)
            distance = math.sqrt(2 * max(focus - nearness, 0)) * DAYS_A_YEAR / (2 * math.pi)
            out.out_of_season = distance / (out.day_spread + 1)
            most = np.float32(0)
            for uses in counts.weekdays:
                most = max(most, uses)
            out.best_weekday = most / (counts.dated + 2)
            out.this_weekday = counts.weekdays[int(day) % 7] / (counts.dated + 2)
            nearness = counts.hour_cos * hour_cos + counts.hour_sin * hour_sin
            out.this_hour = nearness / (counts.dated + 2)
            _describe_year(index, draft, counts, day, candidate, out)


@inline
def _describe_entry(entry: Record, local_time: float, out: Record) -> None:
    out.has_day = entry.weekday >= 0 or entry.first_day >= 0
    if out.has_day and not math.isnan(local_time):
        day = local_time / SECONDS_A_DAY
        is_due = (int(day) + THURSDAY) % 7 == entry.weekday
        if entry.first_day >= 0:
            since = ((day / DAYS_A_YEAR % 1) * 366 - entry.first_day + LEEWAY) % 366
            is_due |= since <= (entry.last_day - entry.first_day) % 366 + 2 * LEEWAY
        out.is_due = 1 if is_due else -1


@inline
def _describe_year(
    index: Index, draft: Draft, counts: Record, day: float, candidate: Record, out: Record
) -> None:
    """A number is a year only if the tag began about then. A past one gives way to the draft's."""
    name, began = index.names[candidate.tag], 1970 + int(counts.first_day / DAYS_A_YEAR)
    year = name.year + 2000 * (name.year < 100)
    is_of_its_time = -1 * (name.year > 100) <= year - began <= (3 if name.year > 100 else 1)
    if name.year == NO_YEAR or counts.first_day == NO_DAY or not is_of_its_time:
        return
    out.has_year, out.years_past = 1, max(1970 + day / DAYS_A_YEAR - (year + 1), 0)
    clock = index.totals[0].now if math.isnan(draft.head.clock) else draft.head.clock
    is_over = min(out.years_past * DAYS_A_YEAR * SECONDS_A_DAY, clock - counts.last_use) > GRACE
    if is_over and name.year > 100 and candidate.phrase == NONE:
        candidate.number, out.has_new_year = min(1970 + int(day / DAYS_A_YEAR), 2099), 1
        tens, units = candidate.number // 10 - year // 10, candidate.number % 10 - year % 10
        candidate.letter_hash += (tens * BASE + units) * name.year_power


def _reason(about: Explanation) -> str | None:
    if about.candidate["number"] and about.candidate["origin"] == COMMUNITY:
        return f"{about.indexer.table.vocabulary.shown(about.candidate['tag'])}, for this year"
    if about.signals["is_due"] > 0:
        return "this is its time"
    return "used on this day a year ago" if about.signals["season"] else None


SOURCE = Source(
    gathered={"season": Signal(100, priority=1)},  # its share of this day a year ago
    of_candidate={
        "day_spread": Signal(),  # of its uses over the year
        "out_of_season": Signal(),  # how many such spreads the draft is from their middle
        "best_weekday": Signal(10),  # shares of its uses
        "this_weekday": Signal(10),
        "this_hour": Signal(5),  # from -1 to 1: how near their time of day is to the draft's
        "has_year": Signal(),
        "years_past": Signal(10),
        "has_new_year": Signal(),
        "has_day": Signal(),  # by the lexicon
        "is_due": Signal(),  # 1 on that day, -1 on another
    },
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
