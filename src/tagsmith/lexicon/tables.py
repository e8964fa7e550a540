"""The lexicon as compiled code reads it."""

from typing import NamedTuple

from tagsmith.jit import inline, prefetch
from tagsmith.lexicon.entries import LANGUAGES
from tagsmith.support.arrays import Array, record
from tagsmith.text.hashing import mix

ENGLISH, GERMAN, OTHER_LANGUAGE = LANGUAGES.index("en"), LANGUAGES.index("de"), len(LANGUAGES)
EVERY_LANGUAGE = OTHER_LANGUAGE + 1
ZIPF_STEP = 0.04
DIMENSIONS = 128  # of a vector
LISTED_PIECES = 4
FILTER_BITS = 22
NO_ENTRY, GRAVE_MATTER = -1, -2  # in place of an entry's number
NAME, STRONG, WEAK = range(3)  # kinds of cue

# A word or a phrase, in a hash table.
PHRASE = record(
    key="i8",
    first_cue="u4",
    cues="u2",
    goes_on="?",  # a longer phrase starts so
    zipfs=("u1", OTHER_LANGUAGE + 1),  # by language, in steps; 0 for a word that is too rare
    piece_count="u2",  # of a word, or 0 if they are too many to list
    pieces=("u2", LISTED_PIECES),
)
PIECE = record(key="i8", number="u2")  # of a word, in a hash table
CUE = record(
    entry="i4",
    weight="f4",  # less for a broader tag, and for a cue that many tags have
    prior="f4",  # its entry's, which is kept here to spare a read
    language="i1",
    kind="i1",
    is_inherited="?",  # from a narrower tag
    is_inflected="?",  # the phrase is another form of the cue
)
ENTRY = record(
    letter_hash="i8",
    subject="i4",  # a hash of its file's name
    first_day="i2",  # of the year, or -1
    last_day="i2",
    letters="i2",
    language="i1",
    commonness="i1",
    platform="i1",  # a place in `PLATFORMS`, or -1
    weekday="i1",  # or -1
    is_cheerful="?",
    is_grave="?",
    is_variant="?",  # of another tag, whose cues it has
    vector=("i1", DIMENSIONS),  # of its name and cues
)
RECORDS = PHRASE, PIECE, CUE, ENTRY


class Tables(NamedTuple):
    """Entries are sorted by their `letter_hash`."""

    phrases: Array
    phrase_filter: Array  # a bit for each hash of two words that start a phrase
    cues: Array
    entries: Array
    pieces: Array
    piece_vectors: Array  # by their numbers. The first is zero.
    gravity: Array  # the direction in which grave matters lie, and then where they begin


@inline
def phrase_key(letters: int, tokens: int) -> int:
    """With the count, "car pet" is not "carpet"."""
    return mix(mix(letters, tokens), tokens) | 1


@inline
def first_slot(phrases: Array, key: int) -> int:
    """Where the search for a key starts."""
    return key >> 8 & len(phrases) - 1


@inline
def phrase_slot(phrases: Array, key: int) -> int:
    """Where the key is in the hash table, or the empty slot where it would go."""
    mask = len(phrases) - 1
    slot = first_slot(phrases, key)
    while phrases[slot].key != key and phrases[slot].key != 0:
        slot = slot + 1 & mask
    return slot


@inline
def prefetch_phrase(phrases: Array, key: int) -> None:
    """Start loading what `phrase_slot` will read."""
    prefetch(phrases, first_slot(phrases, key))
    prefetch(phrases, first_slot(phrases, key) + 2)


@inline
def filter_bit(key: int) -> int:
    """Its place in `phrase_filter`."""
    return key >> 40 & (1 << FILTER_BITS) - 1
