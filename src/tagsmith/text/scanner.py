"""One compiled pass that cuts texts of any language into tokens."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from tagsmith.jit import inline, kernel
from tagsmith.support.arrays import Array, Record, record
from tagsmith.text import grammar
from tagsmith.text.characters import (
    ALPHANUMERIC,
    FOLD_BITS,
    FOLDS,
    LETTER,
    LOWER,
    MARK,
    MOST_FOLDED,
    SILENT,
    SPACE,
    SYMBOL,
    TRAITS,
    UNSPACED,
    UPPER,
    code_points,
)

# A HASHTAG is followed by the TAG_WORDs that it is made of. A LINK's span is its host.
WORD, HASHTAG, TAG_WORD, MENTION, LINK, EMOJI = range(6)
# How a word follows the word before it: after punctuation, after a space or hyphen, or directly
# (as in "mother's", and in scripts without spaces, where each character is a word).
APART, SPACED, GLUED = range(3)

USUAL_TOKEN = 3  # characters, at least.
NEWLINE = ord("\n")

TOKEN = record(
    start="i4",  # in its own text
    end="i4",
    first_letter="i4",  # in `Scan.letters`
    last_letter="i4",  # one past the last
    script="i2",  # which of the scripts without spaces, or 0
    kind="i1",
    bond="i1",
    is_capital="?",
)


class Scan(NamedTuple):
    """Text number i has `tokens[bounds[i] : bounds[i + 1]]`."""

    tokens: Array
    bounds: Array
    letters: Array  # the tokens' code points, folded

    @classmethod
    def room_for(cls, texts: int, tokens: int) -> "Scan":
        letters = np.empty(MOST_FOLDED * tokens, np.int32)
        return cls(np.empty(tokens, TOKEN), np.zeros(texts + 1, np.int64), letters)


def scan(texts: Sequence[str]) -> Scan:
    """The tokens of all the texts, from one call to the kernel."""
    codes = code_points("".join(texts))
    ends = np.array([0, *accumulate(map(len, texts))], np.int64)
    out = Scan.room_for(len(texts), len(codes) // USUAL_TOKEN + max(map(len, texts), default=0))
    while not _scan_texts(codes, ends, TRAITS, FOLDS, out):
        out = Scan.room_for(len(texts), len(codes))
    return Scan(out.tokens[: out.bounds[-1]], out.bounds, out.letters)


@kernel
def _scan_texts(codes: Array, ends: Array, traits: Array, folds: Array, out: Scan) -> bool:
    """Whether there was room. There is for a token for each character."""
    written = 0
    for i in range(len(ends) - 1):
        text, first = codes[ends[i] : ends[i + 1]], out.bounds[i]
        if max(MOST_FOLDED * first, written) + MOST_FOLDED * len(text) > len(out.letters):
            return False
        out.bounds[i + 1] = _cut(text, traits, out.tokens, first)
        written = _fold(text, folds, out.tokens[first : out.bounds[i + 1]], out, written)
    return True


@inline
def _cut(text: Array, traits: Array, tokens: Array, count: int) -> int:
    at, bond, tag_end = 0, APART, -1
    while at < len(text):
        code, trait = text[at], traits[text[at]]
        kind, start, end, resume = -1, at, at, at
        if trait & ALPHANUMERIC:
            kind, end = WORD, _word_end(text, traits, at, False)
            resume = end
            is_mid_run = trait & UNSPACED and bond == GLUED
            if end < len(text) and not (traits[text[end]] & SPACE or is_mid_run):
                host, host_end, link_end = grammar.link_span(text, traits, at)
                email_end = grammar.email_end(text, traits, at)
                if email_end > at:
                    kind, resume = -1, email_end
                elif link_end > at and not trait & UNSPACED:
                    kind, start, end, resume = LINK, host, host_end, link_end
        elif grammar.is_sign(code):
            kind, start, follows_tag = HASHTAG, at + 1, at == tag_end
            end = at if follows_tag else grammar.enclosed_tag_end(text, traits, at)
            resume = end + 1
            if end == at:
                end = resume = tag_end = grammar.hashtag_end(text, traits, at, follows_tag)
        elif code == grammar.AT or code == grammar.WIDE_AT:
            kind, start, end = MENTION, at + 1, grammar.mention_end(text, traits, at)
            resume = end
        elif code == grammar.AMPERSAND:
            resume = grammar.entity_end(text, traits, at)
        elif trait & SYMBOL:
            kind, end, resume = EMOJI, at + 1, at + 1

        if resume == at:
            bond = min(bond, _bond_across(code, trait))
            at += 1
            continue
        if kind >= 0:
            _write(tokens[count], kind, start, end, trait, bond if kind == WORD else APART)
            count += 1
        if kind == HASHTAG:
            count = _cut_hashtag(text[:end], traits, start, tokens, count)
        at, bond = resume, GLUED if kind == WORD else APART
    return count


@inline
def _cut_hashtag(text: Array, traits: Array, at: int, tokens: Array, count: int) -> int:
    bond = APART
    while at < len(text):
        trait = traits[text[at]]
        if trait & ALPHANUMERIC:
            end = _word_end(text, traits, at, True)
            _write(tokens[count], TAG_WORD, at, end, trait, bond)
            at, count, bond = end, count + 1, GLUED if trait & UNSPACED else SPACED
        else:
            at += 1
    return count


@inline
def _word_end(text: Array, traits: Array, at: int, at_capitals: bool) -> int:
    before = traits[text[at]]
    goes_on = MARK if before & UNSPACED else ALPHANUMERIC | SILENT
    for end in range(at + 1, len(text)):
        trait = traits[text[end]]
        if not trait & goes_on or trait & UNSPACED:
            return end
        if at_capitals and trait & UPPER:
            starts_word = end + 1 < len(text) and traits[text[end + 1]] & LOWER  # USSenate
            if before & LOWER or (starts_word and before & LETTER):
                return end
        before = trait
    return len(text)


@inline
def _bond_across(code: int, trait: int) -> int:
    if code in (grammar.APOSTROPHE, grammar.CURLY_APOSTROPHE):
        return GLUED
    joins = trait & SPACE or code == grammar.HYPHEN or code == grammar.UNDERSCORE
    return SPACED if joins and code != NEWLINE else APART


@inline
def _write(token: Record, kind: int, start: int, end: int, trait: int, bond: int) -> None:
    token.kind, token.start, token.end = kind, start, end
    token.script, token.bond = trait & UNSPACED, bond
    token.is_capital = trait & UPPER != 0


@inline
def _fold(text: Array, folds: Array, tokens: Array, out: Scan, written: int) -> int:
    for token in tokens:
        token.first_letter = written
        if token.kind != HASHTAG:  # its words hold its letters
            for at in range(token.start, token.end):
                fold = folds[text[at]]
                while fold:
                    out.letters[written] = fold & ((1 << FOLD_BITS) - 1)
                    fold >>= FOLD_BITS
                    written += 1
        token.last_letter = written
    return written
