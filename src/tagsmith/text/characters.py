"""What the scanner knows about each character, looked up the first time that it appears."""

import unicodedata
from collections.abc import Iterable

import numpy as np

from tagsmith.support.arrays import Array

KNOWN, LETTER, MARK, DIGIT, TAG_EXTRA, UPPER, LOWER, SPACE, SYMBOL, SILENT = (
    1 << bit for bit in range(10)
)
HAN, KATAKANA, OTHER_UNSPACED, HANGUL = (1 << bit for bit in range(10, 14))
UNSPACED = HAN | KATAKANA | OTHER_UNSPACED
ALPHANUMERIC = LETTER | MARK | DIGIT
IN_TAG = ALPHANUMERIC | TAG_EXTRA

FOLD_BITS = 21  # a code point's width
MOST_FOLDED = 3  # so many fit in one number, and are enough for a Hangul syllable

_TAG_EXTRAS = "_\u200c\u200d·\u05be\u05f3\u05f4\u0f0b\u0f0c〃〜\u309b\u309c゠・\ua67e～"
_EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"  # marks to Unicode, but they belong to an emoji, not to a word
_SILENT = "\u00ad\u200c\u200d"  # invisible, and no end to the word that they stand in
_SCRIPTS = {
    HAN: ("CJK", "IDEOGRAPHIC"),
    KATAKANA: ("KATAKANA", "HALFWIDTH KATAKANA"),
    OTHER_UNSPACED: ("HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR"),
    HANGUL: ("HANGUL",),
}

ASCII = 128
TRAITS = np.zeros(0x110000, np.int16)
FOLDS = np.zeros(0x110000, np.int64)


def code_points(text: str) -> Array:
    """The text's code points, each now present in `TRAITS` and `FOLDS`."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
    if not text.isascii():
        others = codes[codes >= ASCII]
        _look_up(set(others[TRAITS[others] == 0].tolist()))
    return codes


def _look_up(codes: Iterable[int]) -> None:
    for code in codes:
        FOLDS[code] = _fold(chr(code))
        TRAITS[code] = _traits(chr(code))  # last, since other threads take it to mean "ready"


def _traits(char: str) -> int:
    category = unicodedata.category(char)
    holds = {
        LETTER: category[0] == "L",
        MARK: category[0] == "M" and char not in _EMOJI_MARKS,
        DIGIT: category == "Nd",
        TAG_EXTRA: char in _TAG_EXTRAS,
        UPPER: category in ("Lu", "Lt"),
        LOWER: category == "Ll",
        SPACE: char.isspace(),
        SYMBOL: category == "So",
        SILENT: char in _SILENT,
    }
    if holds[LETTER]:
        name = unicodedata.name(char, "")
        holds |= {script: name.startswith(prefixes) for script, prefixes in _SCRIPTS.items()}
    return KNOWN | sum(trait for trait, held in holds.items() if held)


def _fold(char: str) -> int:
    """The character without case, width or accents, which people type as they please."""
    if char in _SILENT:
        return 0
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", char).casefold())
    kept = [ord(part) for part in parts if not "\u0300" <= part <= "\u036f"]
    return sum(code << FOLD_BITS * place for place, code in enumerate(kept[:MOST_FOLDED]))


_look_up(range(ASCII))
