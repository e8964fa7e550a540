"""The tags that one text's words suggest, and whether its matter is grave."""

from typing import NamedTuple

import numpy as np

from tagsmith.jit import clear, inline
from tagsmith.jit.highest import SPARE, sort_few
from tagsmith.lexicon import tables
from tagsmith.lexicon.tables import Tables, phrase_key, phrase_slot
from tagsmith.support.arrays import Array, Record, record
from tagsmith.text import scanner
from tagsmith.text.hashing import letter_hash

# What a text says for one entry. The sums are of its cues' weights.
MATCH = record(
    entry="i4",
    score="f4",
    prior="f4",
    by_name="f4",
    by_strong="f4",
    by_weak="f4",
    by_narrower="f4",
    by_inflected="f4",
    cues="f4",
    best_weight="f4",
    best_rarity="f4",
    first="i4",  # the tokens of its best cue
    last="i4",
)
# And of the text as a whole.
READING = record(
    language="i4",
    matches="i4",
    total="f4",  # of its cues' weights
    surely_grave="f4",
    maybe_grave="f4",
    gravity="f4",  # by its vector
    votes=("f4", tables.OTHER_LANGUAGE + 1),  # for each language
)
MOST_MATCHED = 384
KIND_WEIGHTS = np.array([1.15, 1.0, 0.35], np.float32)  # by kind of cue
INFLECTED, FOREIGN = 0.6, 0.5  # what such cues count for
LOAN_ZIPF = 4.0  # a word that is commoner in another language is not taken for English there
SHORTEST_PART = 4  # letters, of a German compound
_T = ord("t")


class Scratch(NamedTuple):
    """Room for `match_words`."""

    places: Array  # by entry: one more than its place among the matches, or 0
    matches: Array
    scores: Array  # beside them
    order: Array

    @classmethod
    def new(cls, lexicon: Tables) -> "Scratch":
        places = np.zeros(len(lexicon.entries), np.int16)
        scores, order = np.empty(MOST_MATCHED + SPARE, np.float32), np.empty(MOST_MATCHED, np.int32)
        return cls(places, np.empty(MOST_MATCHED, MATCH), scores, order)


@inline
def match_words(
    lexicon: Tables,
    tokens: Array,
    words: Array,
    letters: Array,
    scratch: Scratch,
    reading: Record,
    best: Array,
) -> None:
    """For rated words: fill in `reading`, and `best` with the best matches, best first."""
    unread = reading.matches = reading.total = reading.surely_grave = reading.maybe_grave = 0
    for at, token in enumerate(tokens):
        words[at].cue, has_cues = -1, lexicon.phrases[words[at].slot].cues > 0
        if not (has_cues | words[at].goes_on | (reading.language == tables.GERMAN)):
            continue
        slot, last = _longest_phrase(lexicon, tokens, words, at, reading)
        if at < unread:
            continue
        is_compound = slot < 0 and reading.language == tables.GERMAN and token.kind == scanner.WORD
        for part in range(1 + is_compound):
            if is_compound:
                own = letters[token.first_letter : token.last_letter]
                slot = _part_of_compound(lexicon.phrases, own, part == 0)
            if slot >= 0 and not _is_repeated(words[:at], slot):
                words[at].cue = slot
                _add_cues(lexicon, slot, words, at, last, is_compound, scratch, reading)
        unread = last + 1
    reading.matches = _keep_best(scratch, reading.matches, best)


@inline
def _is_repeated(earlier: Array, slot: int) -> bool:
    """A cue counts once, or a long text would be sure of whatever it says often."""
    is_repeated = False
    for word in earlier:
        is_repeated |= word.cue == slot
    return is_repeated


@inline
def _longest_phrase(
    lexicon: Tables, tokens: Array, words: Array, first: int, reading: Record
) -> tuple[int, int]:
    """Of those that start here and suggest a tag: its slot or -1, and its last token.

    So "hot dog" says nothing of dogs. A grave one counts even inside another.
    """
    found, end, letters, slot = -1, first, 0, int(words[first].slot)
    surely = maybe = 0.0
    for last in range(first, len(tokens)):
        token, after = tokens[last], min(last + 1, len(tokens) - 1)
        is_apart = last > first and token.bond == scanner.APART and token.kind == scanner.WORD
        if is_apart or (token.kind != scanner.WORD and token.kind != scanner.EMOJI):
            break
        letters = letters * words[last].power + words[last].letter_hash
        if last > first:
            slot = phrase_slot(lexicon.phrases, phrase_key(letters, last - first + 1))
        phrase = lexicon.phrases[slot]
        is_contracted = tokens[after].bond == scanner.GLUED and words[after].letter_hash == _T
        count = 0 if is_contracted else phrase.cues  # as "won" is in "won't"
        for cue in lexicon.cues[phrase.first_cue : phrase.first_cue + count]:
            weight = _weight_in(reading.language, cue, phrase)
            if weight and cue.entry != tables.GRAVE_MATTER:
                found, end = slot, last
                break  # grave cues come first
            if cue.kind == tables.WEAK:
                maybe = max(maybe, weight)
            else:
                surely = max(surely, weight)
        if not (phrase.goes_on and words[first].goes_on):
            break
    reading.surely_grave += surely
    reading.maybe_grave += maybe
    return found, end


@inline
def _part_of_compound(phrases: Array, letters: Array, is_head: bool) -> int:
    """The longest cue that ends the word, or that starts it."""
    for size in range(min(len(letters), 40) - 3, SHORTEST_PART - 1, -1):
        part = letters[len(letters) - size :] if is_head else letters[:size]
        slot = phrase_slot(phrases, phrase_key(letter_hash(part), 1))
        if phrases[slot].cues:
            return slot
    return -1


@inline
def _weight_in(language: int, cue: Record, phrase: Record) -> float:
    """Every language borrows English names and jargon."""
    form = INFLECTED if cue.is_inflected else 1.0
    if cue.language == language or cue.language == tables.EVERY_LANGUAGE:
        return form
    is_loan = cue.language == tables.ENGLISH and cue.kind != tables.WEAK and cue.entry >= 0
    return (
        form * FOREIGN if is_loan and phrase.zipfs[language] * tables.ZIPF_STEP < LOAN_ZIPF else 0.0
    )


@inline
def _add_cues(
    lexicon: Tables,
    slot: int,
    words: Array,
    first: int,
    last: int,
    is_part: bool,
    scratch: Scratch,
    reading: Record,
) -> None:
    phrase, rarity, most = lexicon.phrases[slot], np.float32(0), np.float32(0)
    for word in words[first : last + 1]:
        rarity += word.rarity + np.float32(0.2 * (last > first))
    rarity = min(rarity, np.float32(1))
    for cue in lexicon.cues[phrase.first_cue : phrase.first_cue + phrase.cues]:
        weight = cue.weight * _weight_in(reading.language, cue, phrase)
        is_inflected = cue.is_inflected or is_part
        weight *= INFLECTED if is_part else 1.0
        if not weight or cue.entry == tables.GRAVE_MATTER or reading.matches == MOST_MATCHED:
            continue
        match = _match_for(cue.entry, scratch, reading)
        if match.cues and match.last >= first:  # two spellings of one phrase both list it
            continue
        score = weight * KIND_WEIGHTS[cue.kind] * (np.float32(0.4) + rarity)
        match.score, match.cues, most = match.score + score, match.cues + 1, max(most, score)
        match.prior = cue.prior
        match.by_name += weight * (cue.kind == tables.NAME)
        match.by_strong += weight * (cue.kind == tables.STRONG)
        match.by_weak += weight * (cue.kind == tables.WEAK)
        match.by_narrower += score * cue.is_inherited
        match.by_inflected += score * is_inflected
        if score > match.best_weight:
            match.best_weight, match.best_rarity, match.first, match.last = (
                score,
                rarity,
                first,
                last,
            )
    reading.total += most


@inline
def _match_for(entry: int, scratch: Scratch, reading: Record) -> Record:
    clear(scratch.matches[reading.matches])  # in case it is new: that is quicker than a branch
    is_new = scratch.places[entry] == 0
    reading.matches += is_new
    scratch.places[entry] += is_new * reading.matches
    match = scratch.matches[scratch.places[entry] - 1]
    match.entry = entry
    return match


@inline
def _keep_best(scratch: Scratch, count: int, best: Array) -> int:
    for at, match in enumerate(scratch.matches[:count]):
        scratch.places[match.entry] = 0
        scratch.scores[at] = match.score = match.score * match.prior
    sort_few(scratch.scores, count, scratch.order)
    for at in range(min(count, len(best))):
        best[at] = scratch.matches[scratch.order[at]]
    return min(count, len(best))
