"""Runs of a draft's own words: the known tags that they spell, and the new ones they could make."""

from typing import Any

import numpy as np

from tagsmith.jit import inline
from tagsmith.jit.highest import keep_highest, sort_few
from tagsmith.methods.blend.evidence import limits
from tagsmith.methods.blend.evidence.coining import can_coin
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    NONE,
    OWN_WORDS,
    Draft,
    Signal,
    Source,
    evidence_for,
    propose,
)
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.letters import may_be_tag, tags_spelled
from tagsmith.methods.blend.index.terms import rarity
from tagsmith.support.arrays import Array, Record, record
from tagsmith.text import scanner

MOST_SPELLED_WORDS = 6
MOST_REPEATS = 2  # that count; few examples have more
SPELLED_PRIORITY = 1.0
SPELLED = "spelled in your draft"

# Consecutive words of the draft, as a possible tag.
PHRASE = record(letter_hash="i8", first="i4", last="i4", repeats="i4", plain_uses="f4")
WORD_FACTS = record(
    run="i4",  # words from it to the end of its clause
    as_word="f4",  # posts that have it as a plain word,
    as_pair="f4",  # after the word that it follows here,
    tag_rate="f4",  # and the share of its uses that are inside hashtags
    root_rate="f4",  # its square root
    rarity="f4",
    spelled_rate="f4",  # of the best known tag that it helps to spell
)


@inline
def _prepare(index: Index, draft: Draft, work: Any) -> None:
    """List the phrases, with their priorities in `work.values`, and those that may be tags."""
    tokens, words, count, spelled = draft.tokens, draft.words, 0, 0
    _describe_words(index, tokens, words, work)
    for first in range(len(tokens)):
        letters, rate, uses = 0, np.float32(0), work.words[first].as_word
        longest = limits.LONGEST_PHRASE if tokens[first].script else MOST_SPELLED_WORDS
        for last in range(first, first + min(work.words[first].run, longest)):
            facts, phrase = work.words[last], work.phrases[count]
            letters = letters * words[last].power + words[last].letter_hash
            rate, uses = rate + facts.tag_rate, min(uses, facts.as_pair) if last > first else uses
            phrase.letter_hash, phrase.first, phrase.last = letters, first, last
            phrase.repeats, phrase.plain_uses = 0, uses
            work.values[count] = _priority_of(
                work.words[first], facts, last - first + 1, rate, uses
            )
            work.spelled[spelled] = count
            count, spelled = count + 1, spelled + may_be_tag(index, letters)
    work.draft[0].phrases, work.draft[0].maybe_spelled = count, spelled


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    for place in work.spelled[: work.draft[0].maybe_spelled]:
        for tag in tags_spelled(index, work.phrases[place].letter_hash, work.alike):
            _spell(index, tag, place, work)
            work.values[place] = -1
    count, best = work.draft[0].phrases, work.ranked[: 2 * limits.MOST_COINED]
    while work.draft[0].proposed < limits.MOST_COINED:
        found = keep_highest(work.values, count, best)
        if not found:
            break
        for at, kept in enumerate(best[:found]):
            work.values[kept.item], work.values[count + at] = -1, kept.value
        sort_few(work.values[count:], found, work.order)
        for at in work.order[:found]:
            if work.draft[0].proposed < limits.MOST_COINED:
                _coin(draft, best[at].item, work)


@inline
def _describe_words(index: Index, tokens: Array, words: Array, work: Any) -> None:
    run = 0
    for at in range(len(tokens) - 1, -1, -1):
        word, facts = words[at], work.words[at]
        facts.run = run = (run + 1) * (tokens[at].kind == scanner.WORD)
        run *= tokens[at].bond != scanner.APART
        facts.tag_rate = facts.spelled_rate = 0
        if tokens[at].kind == scanner.WORD:
            in_tags, plain = work.counts[word.in_tag], work.counts[word.plain]
            facts.as_word, facts.as_pair = plain, work.counts[word.pair]
            # Before any post, the rarer a word is at large, the likelier it is to make a tag.
            facts.tag_rate = (in_tags + 0.02 + 0.4 * word.rarity) / (in_tags + plain + 2)
            facts.root_rate = np.sqrt(facts.tag_rate)
            facts.rarity = rarity(max(in_tags, plain), index.totals[0].posts + 100)


@inline
def _spell(index: Index, tag: int, place: int, work: Any) -> None:
    out, phrase, evidence = work.draft[0], work.phrases[place], evidence_for(work, tag)
    if evidence.phrase:
        work.phrases[evidence.phrase - 1].repeats += 1
    else:
        evidence.phrase = place + 1
        evidence.priority += SPELLED_PRIORITY
    uses = np.float32(index.tags[tag].uses)
    rate = uses / (uses + phrase.plain_uses + np.float32(1))
    out.best_spelled_rate = max(out.best_spelled_rate, rate)
    for word in work.words[phrase.first : phrase.last + 1]:
        word.spelled_rate = max(word.spelled_rate, rate)


@inline
def _priority_of(first: Record, last: Record, words: int, rate: float, plain_uses: float) -> float:
    """A rough guess that spares the ranker most phrases: words that are often in tags, and few."""
    edges = first.root_rate * last.root_rate * (first.rarity + last.rarity)
    return rate * edges / ((np.float32(1) + plain_uses) * np.float32(words * words * words * words))


@inline
def _coin(draft: Draft, place: int, work: Any) -> None:
    phrase = work.phrases[place]
    if can_coin(draft.tokens, draft.letters, phrase):
        candidate = propose(work, OWN_WORDS, phrase.letter_hash)
        if candidate.phrase == NONE:
            candidate.phrase = place
            for later in work.phrases[place + 1 : work.draft[0].phrases]:
                phrase.repeats += later.letter_hash == phrase.letter_hash


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    for i, candidate in enumerate(candidates):
        uses = 0
        if candidate.origin == COMMUNITY:
            candidate.phrase = work.evidence[candidate.place].phrase - 1
            uses = index.tags[candidate.tag].uses
        if candidate.phrase != NONE:
            phrase, out = work.phrases[candidate.phrase], work.signals[i]
            candidate.first, candidate.last = phrase.first, phrase.last
            out.repeats, out.plain_uses = min(phrase.repeats, MOST_REPEATS), phrase.plain_uses
            out.spelled_rate = uses / (uses + phrase.plain_uses + 1)
            _describe_run(draft, work.words, phrase.first, phrase.last, out)


@inline
def _describe_run(draft: Draft, facts: Array, first: int, last: int, out: Record) -> None:
    tokens, words, after = draft.tokens, draft.words, last + 1
    out.phrase_words = 2 if tokens[first].script else after - first
    out.position = first / len(tokens)
    out.first_tag_rate, out.last_tag_rate = facts[first].tag_rate, facts[last].tag_rate
    out.first_rarity, out.last_rarity = facts[first].rarity, facts[last].rarity
    out.first_zipf, out.last_zipf = 8 - words[first].zipf, 8 - words[last].zipf
    out.least_tag_rate = out.first_tag_rate
    for at in range(first, after):
        out.least_tag_rate = min(out.least_tag_rate, facts[at].tag_rate)
        out.rival_rate = max(out.rival_rate, facts[at].spelled_rate)
        out.capitals += tokens[at].is_capital / (after - first)
    out.is_first = tokens[first].bond == scanner.APART
    out.is_last = after == len(tokens) or tokens[after].bond == scanner.APART
    if not out.is_first:
        out.tag_rate_before, out.pair_before = facts[first - 1].tag_rate, facts[first].as_pair
        out.rarity_before = words[first - 1].rarity
    if not out.is_last:
        out.tag_rate_after, out.pair_after = facts[after].tag_rate, facts[after].as_pair
        out.rarity_after = words[after].rarity


def _reason(about: Explanation) -> str | None:
    return SPELLED if about.candidate["phrase"] != NONE else None


SOURCE = Source(
    of_draft={"best_spelled_rate": Signal(10)},
    of_candidate={
        "phrase_words": Signal(),
        "repeats": Signal(),
        "plain_uses": Signal(),  # posts that have its words as plain words, at most
        "spelled_rate": Signal(100),  # its uses as a tag, against those
        "rival_rate": Signal(100),  # the same, of the best tag that shares a word of the draft
        "position": Signal(5),
        "capitals": Signal(3),  # the share of its words that start with one
        "is_first": Signal(),  # of its clause
        "is_last": Signal(),
        "first_tag_rate": Signal(50),
        "last_tag_rate": Signal(50),
        "least_tag_rate": Signal(50),
        "first_rarity": Signal(5),
        "last_rarity": Signal(5),
        "first_zipf": Signal(),  # how far below 8 it is
        "last_zipf": Signal(),
        "tag_rate_before": Signal(50),  # of the words on either side
        "tag_rate_after": Signal(50),
        "pair_before": Signal(),
        "pair_after": Signal(),
        "rarity_before": Signal(5),
        "rarity_after": Signal(5),
    },
    draft_fields={"phrases": "i8", "maybe_spelled": "i8"},
    evidence_fields={"phrase": "i4"},  # one more than the number of the phrase that spells it
    prepare=_prepare,
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
