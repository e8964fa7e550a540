"""The common tags that the draft's words suggest, whether or not the community has used them."""

from typing import Any

from tagsmith.jit import inline, prefetch
from tagsmith.lexicon import tables
from tagsmith.lexicon.tables import NO_ENTRY
from tagsmith.methods.blend.evidence import limits
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    LEXICON,
    NONE,
    Draft,
    Signal,
    Source,
    evidence_for,
    propose,
)
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.letters import may_be_tag, tags_spelled
from tagsmith.support.arrays import Array, Record

PRIORITY = 0.75  # of a match's score, in the shortlist
SURELY_GRAVE = 0.9  # from here on, no cheerful tag is proposed
MOST_FURTHER = 4  # of the entries that a caller lists, where the words suggest many


@inline
def _prepare(index: Index, draft: Draft, work: Any) -> None:
    for match in draft.matches:
        prefetch(draft.entries, match.entry)


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    out, reading, matches = work.draft[0], draft.reading, draft.matches
    out.surely_grave, out.maybe_grave = reading.surely_grave, reading.maybe_grave
    out.cue_total, out.top_match = reading.total, matches[0].score if len(matches) else 0
    out.is_english = reading.language == tables.ENGLISH
    proposed, further = 0, draft.further_entries
    for at in range(len(matches) + len(further)):
        # The first few that the caller lists come after the first few matches.
        turn = at - min(len(matches), MOST_FURTHER)
        is_match = turn < 0 or turn >= len(further)
        match = (at if turn < 0 else at - len(further)) if is_match else NONE
        number = matches[match].entry if is_match else further[turn]
        if number == NO_ENTRY:
            continue
        entry, is_known = draft.entries[number], False
        if may_be_tag(index, entry.letter_hash):
            for tag in tags_spelled(index, entry.letter_hash, work.alike):
                evidence, is_known = evidence_for(work, tag), True
                evidence.priority += PRIORITY * (matches[match].score if is_match else 0.5)
                evidence.match_place = evidence.match_place or match + 1
        is_unfit = entry.is_cheerful and reading.surely_grave >= SURELY_GRAVE
        for coined in work.proposed[: out.proposed * is_unfit]:  # the ranker must be told
            if coined.letter_hash == entry.letter_hash and coined.entry == NO_ENTRY:
                coined.entry, coined.match = number, match
        if is_known or is_unfit or not draft.is_allowed[number]:
            continue
        if proposed < 2 * limits.MOST_FROM_LEXICON:
            candidate = propose(work, LEXICON, entry.letter_hash)
            if candidate.entry == NO_ENTRY:
                candidate.origin, candidate.entry, proposed = LEXICON, number, proposed + 1
            if candidate.match == NONE:
                candidate.match = match


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    for i, candidate in enumerate(candidates):
        if candidate.origin == COMMUNITY:
            candidate.match = work.evidence[candidate.place].match_place - 1
        if candidate.match != NONE:
            candidate.entry = draft.matches[candidate.match].entry
            _describe_match(draft, candidate.match, work.signals[i])
        if candidate.entry != NO_ENTRY:
            entry, out = draft.entries[candidate.entry], work.signals[i]
            out.commonness, out.is_variant = 2.0**entry.commonness, entry.is_variant
            out.is_cheerful, out.is_grave = entry.is_cheerful, entry.is_grave
            # Several languages may list a known tag, and only a match tells which is meant.
            if candidate.origin == LEXICON or candidate.match != NONE:
                is_for_all = entry.language == tables.EVERY_LANGUAGE
                out.is_foreign = entry.language != draft.reading.language and not is_for_all


@inline
def _describe_match(draft: Draft, place: int, out: Record) -> None:
    match, subject = draft.matches[place], draft.entries[draft.matches[place].entry].subject
    out.match, out.match_rank = match.score, 1 / (1 + place)
    out.match_share = match.score / draft.matches[0].score
    out.by_name, out.by_strong, out.by_weak = match.by_name, match.by_strong, match.by_weak
    out.by_narrower, out.by_inflected = match.by_narrower, match.by_inflected
    out.cues, out.cue_rarity = match.cues, match.best_rarity
    out.cue_position = match.first / len(draft.tokens)
    out.cue_is_capital = match.first > 0 and draft.tokens[match.first].is_capital
    for other in draft.matches:
        if draft.entries[other.entry].subject == subject and other.first != match.first:
            out.by_subject = max(out.by_subject, other.best_weight)


def _reason(about: Explanation) -> str | None:
    if about.candidate["match"] == NONE or about.signals["phrase_words"]:
        return None
    match = about.encoded.matches[0, about.candidate["match"]]
    return f"suits '{about.text_of(match['first'], match['last']).lower()}'"


SOURCE = Source(
    of_draft={
        "top_match": Signal(5),
        "cue_total": Signal(3),
        "surely_grave": Signal(5),
        "maybe_grave": Signal(3),
        "is_english": Signal(),
    },
    of_candidate={
        # lexicon/matching.py says what these sum.
        "match": Signal(10),
        "match_rank": Signal(10),
        "match_share": Signal(5),  # of the best's
        "by_name": Signal(5),
        "by_strong": Signal(5),
        "by_weak": Signal(5),
        "by_narrower": Signal(5),
        "by_inflected": Signal(5),
        "cues": Signal(2),
        "cue_rarity": Signal(5),  # these three are of its best cue
        "cue_position": Signal(3),
        "cue_is_capital": Signal(),
        "by_subject": Signal(10),  # the best other word for any tag of its subject
        "is_foreign": Signal(),
        "commonness": Signal(),
        "is_variant": Signal(),
        "is_cheerful": Signal(),
        "is_grave": Signal(),
    },
    evidence_fields={"match_place": "i4"},  # one more than its place, or 0
    prepare=_prepare,
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
