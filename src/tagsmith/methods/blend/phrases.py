"""Runs of a draft's own words: the known tags that they spell, and the new ones they could make."""

import math

import numpy as np

from tagsmith.compiled import Array, Record, part
from tagsmith.methods.blend.index import SHAPE_MASK, Index, postings_of
from tagsmith.methods.blend.terms import (
    SHAPE,
    TAG_WORD,
    WORD,
    key_of,
    mix,
    mix_letters,
    pair_key,
    rarity,
    stem_of,
    word_of,
)
from tagsmith.methods.blend.workspace import (
    GRAM_BITS,
    LONGEST_PHRASE,
    Workspace,
    evidence_for,
    keep_best,
)
from tagsmith.text import scanner
from tagsmith.text.characters import OTHER_UNSPACED

MOST_SPELLED_WORDS = 6
MOST_COINED_WORDS = 4
LONGEST_COINED = 30  # letters
GRAM = 4
NINE, LETTER_T = map(ord, "9t")


@part
def gather_phrases(index: Index, tokens: Array, letters: Array, work: Workspace) -> int:
    """Add evidence for the tags that are spelled. Return how many are in `work.coined`."""
    _describe_words(index, tokens, letters, work.words)
    _note_grams(tokens, letters, work.grams)
    draft, coined = work.draft[0], 0
    for first in range(len(tokens)):
        shape = 0
        longest = LONGEST_PHRASE if tokens[first].script else MOST_SPELLED_WORDS
        for last in range(first, min(len(tokens), first + longest)):
            token = tokens[last]
            if token.kind != scanner.WORD or (last > first and token.bond == scanner.APART):
                break
            shape = mix_letters(shape, letters, token.first_letter, token.last_letter)
            phrase = work.phrases[draft.phrases]
            phrase.shape, phrase.first, phrase.last, phrase.repeats = shape, first, last, 0
            phrase.letters = token.last_letter - tokens[first].first_letter
            if index.shapes[shape & SHAPE_MASK] and len(postings_of(index, key_of(SHAPE, shape))):
                _spell(index, postings_of(index, key_of(SHAPE, shape)), work)
            elif tokens[first].script or last - first < MOST_COINED_WORDS:
                promise = _promise_of(phrase, work.words)
                is_promising = coined < len(work.coined) or promise >= 0.99 * work.coined[-1].value
                if is_promising and _can_coin(tokens, letters, phrase):
                    coined = _coin(phrase, promise, coined, work)
    return coined


@part
def plain_uses(words: Array, phrase: Record) -> float:
    """At most this many posts have the phrase as plain words."""
    uses = words[phrase.first].as_word
    for word in words[phrase.first + 1 : phrase.last + 1]:
        uses = min(uses, word.as_pair)
    return uses


@part
def overlap(grams: Array, letters: Array) -> tuple[float, float]:
    """The share of a tag's runs of letters that the draft has, and the longest stretch of them.

    This finds 'ukraine' in #standwithukraine, with no need to know where its words end.
    """
    shared = run = longest = 0
    for end in range(GRAM, len(letters) + 1):
        found = grams[_gram(letters, end)]
        run = run + 1 if found else 0
        shared, longest = shared + found, max(longest, run)
    return shared / max(len(letters) - GRAM + 1, 1), longest


@part
def _gram(letters: Array, end: int) -> int:
    packed = letters[end - 4] ^ letters[end - 3] << 16 ^ letters[end - 2] << 32
    return mix(packed, letters[end - 1] << 48) >> 40 & (1 << GRAM_BITS) - 1


@part
def _note_grams(tokens: Array, letters: Array, grams: Array) -> None:
    for i in range(len(grams)):
        grams[i] = False
    if len(tokens):
        for end in range(tokens[0].first_letter + GRAM, tokens[-1].last_letter + 1):
            grams[_gram(letters, end)] = True


@part
def _describe_words(index: Index, tokens: Array, letters: Array, words: Array) -> None:
    previous = 0
    for at in range(len(tokens)):
        token, word = tokens[at], words[at]
        word.tag_rate = word.spelled_rate = 0
        if token.kind == scanner.WORD:
            whole, stem = word_of(letters, token), stem_of(letters, token)
            in_tags = len(postings_of(index, key_of(TAG_WORD, whole)))
            plain = len(postings_of(index, key_of(WORD, whole)))
            word.as_word, word.as_pair = plain, len(postings_of(index, pair_key(previous, stem)))
            word.tag_rate = (in_tags + 0.3) / (in_tags + plain + 2)
            word.rarity = rarity(max(in_tags, plain), index.totals[0].posts)
            previous = stem


@part
def _spell(index: Index, tags: Array, work: Workspace) -> None:
    draft = work.draft[0]
    phrase = work.phrases[draft.phrases]
    draft.phrases += 1
    for tag in tags:
        evidence = evidence_for(draft, work.places, work.evidence, tag)
        if evidence.phrase:
            work.phrases[evidence.phrase - 1].repeats += 1
        else:
            evidence.phrase = draft.phrases
        uses = index.tags[tag].uses
        rate = uses / (uses + plain_uses(work.words, phrase) + 1)
        draft.best_spelled_rate = max(draft.best_spelled_rate, rate)
        for word in work.words[phrase.first : phrase.last + 1]:
            word.spelled_rate = max(word.spelled_rate, rate)


@part
def _can_coin(tokens: Array, letters: Array, phrase: Record) -> bool:
    """Whole words only. Without spaces, a run of one script is the best guess at a word."""
    first, last = tokens[phrase.first], tokens[phrase.last]
    for edge in (np.int64(phrase.first), phrase.last + 1):
        is_glued = 0 < edge < len(tokens) and tokens[edge].bond == scanner.GLUED
        if is_glued and tokens[edge].script and tokens[edge].script == tokens[edge - 1].script:
            return False
    if first.script == OTHER_UNSPACED or last.script == OTHER_UNSPACED:
        return False
    if not first.script and _is_fragment(tokens, letters, phrase.first, phrase.last):
        return False
    has_letter = False
    for letter in letters[first.first_letter : last.last_letter]:
        has_letter |= letter > NINE
    return has_letter and (2 if first.script else 3) <= phrase.letters <= LONGEST_COINED


@part
def _is_fragment(tokens: Array, letters: Array, first: int, last: int) -> bool:
    """As "s day" is of "mother's day", "000 people" of "10,000 people", and "don" of "don't"."""
    start, end, before = tokens[first], tokens[last], tokens[first - 1]
    is_number = letters[start.first_letter] <= NINE
    follows_mark = first > 0 and start.bond == scanner.APART and start.start == before.end + 1
    is_stub = start.end - start.start < (3 if start.bond == scanner.GLUED else 2)
    if (is_number and follows_mark) or (is_stub and not is_number):
        return True
    if end.end - end.start == 1 and end.bond == scanner.SPACED and letters[end.first_letter] > NINE:
        return True
    after = tokens[min(last + 1, len(tokens) - 1)]
    is_contracted = after.bond == scanner.GLUED and after.end == end.end + 2
    return is_contracted and letters[after.first_letter] == LETTER_T


@part
def _promise_of(phrase: Record, all_words: Array) -> float:
    """A rough guess that spares the ranker most phrases: words that are often in tags, and few."""
    words, rate = all_words[phrase.first : phrase.last + 1], 0.0
    for word in words:
        rate += word.tag_rate
    edges = math.sqrt(words[0].tag_rate * words[-1].tag_rate) * (words[0].rarity + words[-1].rarity)
    return rate * edges / ((1 + plain_uses(all_words, phrase)) * len(words) ** 4)


@part
def _coin(phrase: Record, promise: float, count: int, work: Workspace) -> int:
    draft = work.draft[0]
    for kept in work.coined[:count]:
        if work.phrases[kept.item].shape == phrase.shape:
            work.phrases[kept.item].repeats += 1
            return count
    draft.phrases += 1
    return keep_best(work.coined, count, promise, draft.phrases - 1)
