"""The next of an author's numbered tags, as #Day13 follows #Day11 and #Day12."""

import math
from typing import Any

from tagsmith.jit import inline
from tagsmith.methods.blend.evidence import limits
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    NONE,
    SERIES,
    Draft,
    Signal,
    Source,
    evidence_for,
    propose,
)
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.letters import tags_spelled
from tagsmith.methods.blend.index.names import LARGEST_NUMBER, hash_with_number
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array, Record

MOST_NUMBERED = 32  # of the author's tags, the latest
LONGEST_STEP = 3  # between two tags of a series that counts posts
DRIFT = 0.05  # of the days between two tags of a series that counts days, and up to a day more
PRIORITY = 1.0  # of a next tag that someone has used already
BY_POSTS, BY_DAYS = range(limits.MOST_IN_SERIES)


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    """For the one series that the author's habit and the draft's neighbours speak most for."""
    out, count = work.draft[0], 0
    for place, evidence in enumerate(work.evidence[: out.habit_places]):
        work.chosen[count], has_number = place, index.numbered[evidence.tag].number > 0
        count += (evidence.habit > 0) & has_number & (count < MOST_NUMBERED)
    for place in work.chosen[:count]:
        _consider(index, draft, place, work.chosen[:count], work)
    for way, number in enumerate(out.next_numbers):
        if number:
            out.next_hashes[way] = hash_with_number(index.numbered[out.last_in_series], number)
            _offer(index, out.last_in_series, number, out.next_hashes[way], work)


@inline
def _consider(index: Index, draft: Draft, place: int, numbered: Array, work: Any) -> None:
    """Take this tag's series, if the tag is its last and no other has had more evidence."""
    out, last, before, habit, neighbours = work.draft[0], work.evidence[place], NONE, 0.0, 0.0
    for at in numbered:
        other = work.evidence[at]
        if index.numbered[other.tag].stem_hash == index.numbered[last.tag].stem_hash:
            if _is_later(index, other, last):
                return
            if at != place and (before == NONE or _is_later(index, other, work.evidence[before])):
                before = at
            habit, neighbours = habit + other.habit, neighbours + other.by_neighbours
    is_best = before != NONE and habit + neighbours > out.series_habit + out.series_neighbours
    if is_best and _follow(index, draft, last, work.evidence[before], out):
        out.series_habit, out.series_neighbours = habit, neighbours


@inline
def _is_later(index: Index, one: Record, other: Record) -> bool:
    is_higher = index.numbered[one.tag].number > index.numbered[other.tag].number
    return bool(one.own_idle < other.own_idle or (one.own_idle == other.own_idle and is_higher))


@inline
def _follow(index: Index, draft: Draft, last: Record, before: Record, out: Record) -> bool:
    """Write the numbers that may come next, if these two make a series."""
    number = index.numbered[last.tag].number
    step = number - index.numbered[before.tag].number
    days = (before.own_idle - last.own_idle) / SECONDS_A_DAY
    since = (draft.head.clock - index.totals[0].now + last.own_idle) / SECONDS_A_DAY
    by_days = abs(step - days) < min(step / 2, 1.0) + DRIFT * days and 0.5 <= since < LARGEST_NUMBER
    if step < 1 or not (by_days or step <= LONGEST_STEP):
        return False
    out.last_in_series, out.next_numbers[BY_POSTS] = last.tag, (number + 1) * (step <= LONGEST_STEP)
    out.next_numbers[BY_DAYS] = number + math.floor(since + 0.5) if by_days else 0
    return True


@inline
def _offer(index: Index, last: int, number: int, letter_hash: int, work: Any) -> None:
    known = tags_spelled(index, letter_hash, work.alike)
    for tag in known:
        evidence_for(work, tag).priority += PRIORITY
    if not len(known):
        candidate = propose(work, SERIES, letter_hash)
        if candidate.origin == SERIES:
            candidate.tag, candidate.number = last, number


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    whole = work.draft[0]
    for i, candidate in enumerate(candidates[: len(candidates) * (whole.series_habit > 0)]):
        if candidate.origin == COMMUNITY:
            stem_hash = index.numbered[whole.last_in_series].stem_hash
            work.signals[i].is_in_series = index.numbered[candidate.tag].stem_hash == stem_hash
    for way, number in enumerate(whole.next_numbers):
        for i, candidate in enumerate(candidates[: len(candidates) * (number > 0)]):
            if candidate.letter_hash == whole.next_hashes[way]:
                out = work.signals[i]
                out.series_habit, out.series_neighbours = (
                    whole.series_habit,
                    whole.series_neighbours,
                )
                out.next_by_posts += way == BY_POSTS
                out.next_by_days += way == BY_DAYS


def _reason(about: Explanation) -> str | None:
    if about.candidate["origin"] == SERIES:
        return f"follows {about.indexer.table.vocabulary.shown(about.candidate['tag'])}"
    return None


SOURCE = Source(
    of_candidate={
        "is_in_series": Signal(3),  # and so probably past
        "next_by_posts": Signal(3),
        "next_by_days": Signal(3),
        "series_habit": Signal(100),  # `habit` and `by_neighbours`, summed over its tags
        "series_neighbours": Signal(50),
    },
    draft_fields={
        "series_habit": "f4",
        "series_neighbours": "f4",
        "last_in_series": "i4",
        "next_numbers": ("i4", limits.MOST_IN_SERIES),
        "next_hashes": ("i8", limits.MOST_IN_SERIES),
    },
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
