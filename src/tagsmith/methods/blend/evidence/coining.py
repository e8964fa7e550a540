"""Which runs of words could be a tag."""

import numpy as np

from tagsmith.jit import inline
from tagsmith.support.arrays import Array, Record
from tagsmith.text import scanner
from tagsmith.text.characters import OTHER_UNSPACED

MOST_COINED_WORDS = 4
LONGEST_COINED = 30  # letters
NINE, LETTER_T = map(ord, "9t")


@inline
def can_coin(tokens: Array, letters: Array, phrase: Record) -> bool:
    """Whole words only. Without spaces, a run of one script is the best guess at a word."""
    first, last = tokens[phrase.first], tokens[phrase.last]
    for edge in (np.int64(phrase.first), phrase.last + 1):
        is_glued = 0 < edge < len(tokens) and tokens[edge].bond == scanner.GLUED
        if is_glued and tokens[edge].script and tokens[edge].script == tokens[edge - 1].script:
            return False
    if not first.script and phrase.last - phrase.first >= MOST_COINED_WORDS:
        return False
    if first.script == OTHER_UNSPACED or last.script == OTHER_UNSPACED:
        return False
    if not first.script and _is_fragment(tokens, letters, phrase.first, phrase.last):
        return False
    has_letter = False
    for letter in letters[first.first_letter : last.last_letter]:
        has_letter |= letter > NINE
    length = last.last_letter - first.first_letter
    return has_letter and (2 if first.script else 3) <= length <= LONGEST_COINED


@inline
def _is_fragment(tokens: Array, letters: Array, first: int, last: int) -> bool:
    """As "s day" is of "mother's day", "000 people" of "10,000 people", and "don" of "don't"."""
    start, end, before = tokens[first], tokens[last], tokens[max(first - 1, 0)]
    is_number = _initial(letters, start) <= NINE
    follows_mark = first > 0 and start.bond == scanner.APART and start.start == before.end + 1
    is_stub = start.end - start.start < (3 if start.bond == scanner.GLUED else 2)
    if (is_number and follows_mark) or (is_stub and not is_number):
        return True
    if end.end - end.start == 1 and end.bond == scanner.SPACED and _initial(letters, end) > NINE:
        return True
    after = tokens[min(last + 1, len(tokens) - 1)]
    is_contracted = after.bond == scanner.GLUED and after.end == end.end + 2
    return is_contracted and _initial(letters, after) == LETTER_T


@inline
def _initial(letters: Array, token: Record) -> int:
    """Or 0: a lone accent is a word with no letters."""
    return letters[token.first_letter] if token.last_letter > token.first_letter else 0
