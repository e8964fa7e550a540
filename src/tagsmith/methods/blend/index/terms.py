"""Terms: whatever a post can be looked up by. Words, authors, tags and days are all alike here."""

from typing import Any

import numpy as np

from tagsmith.jit import Float, inline, prefetch, quick_log
from tagsmith.support.arrays import Array, record
from tagsmith.text.hashing import mix

# A term's key is a hash with its kind in the low bits. Saved weights are filed under these keys,
# so a kind keeps its number.
KINDS = (
    WORD,
    STEM,  # the first letters of a longer word, in every language
    PAIR,  # of consecutive words' stems
    NAME,  # a mention, or a link's host
    WEEKDAY,
    EVERYONE,  # every post has it
    TAG_WORD,  # a word inside a hashtag
    TAG,
    AUTHOR,
    DAY,
    USE,  # an author and a tag
    CONCEPT,  # an entry of the lexicon that the words suggest
    SUBJECT,  # of such entries
    FORM,  # what kind of post it is, whatever it says
) = (*range(1, 12), *range(13, 16))
KIND_MASK = 15
assert max(KINDS) <= KIND_MASK


def kinds(*some: int) -> int:
    """A set of kinds, for `is_of`."""
    return sum(1 << kind for kind in some)


def by_kind(values: dict[int, Any], number: Any = np.int32) -> Array:
    """A table for compiled code, which is quicker than branches. Other kinds have 0."""
    return np.array([values.get(kind, 0) for kind in range(KIND_MASK + 1)], number)


PROSE = kinds(WORD, STEM, PAIR)
CONTENT = PROSE | kinds(NAME)
WEIGHTED = CONTENT | kinds(CONCEPT, SUBJECT, FORM, WEEKDAY, EVERYONE)  # by the linear model

# A list that is full moves to the next of these sizes. Long ones take small steps, to waste little.
ROOMS = np.array([0, 1, 2, 4, 8, 16, 32, *(m << n for n in range(4, 29) for m in range(4, 8))])
TERM = record(
    key="i8",
    start="u4",  # its list is postings[start : start + count], oldest first
    count="i4",
    first_row="u4",  # of its links in the linear model
    rows="u1",
    room="u1",  # for `ROOMS[room]` postings
)


@inline
def is_of(some_kinds: int, key: int) -> bool:
    """Whether a key's kind is in the set."""
    return some_kinds >> (key & KIND_MASK) & 1 != 0


@inline
def key_of(kind: int, value: int) -> int:
    """The key of a term."""
    return mix(mix(kind, value), kind) & ~KIND_MASK | kind


@inline
def use_key(author: int, tag: int) -> int:
    """The key that lists an author's posts with a tag."""
    return key_of(USE, author << 32 | tag)


@inline
def slot_of(terms: Array, key: int) -> int:
    """Where the key is in the hash table, or the empty slot where it would go."""
    mask = len(terms) - 1
    slot = key >> 4 & mask
    while terms[slot].key != key and terms[slot].key != 0:
        slot = slot + 1 & mask
    return slot


@inline
def prefetch_term(terms: Array, key: int) -> None:
    """Start loading what `slot_of` will read."""
    slot = key >> 4 & len(terms) - 1
    prefetch(terms, slot)
    prefetch(terms, slot + 3)


@inline
def rarity(posts_with_term: float, posts: int) -> Float:
    """Inverse document frequency, scaled so that a term of one post has about 1."""
    return np.float32(1) - quick_log(np.float32(posts_with_term) + np.float32(0.5)) / quick_log(
        posts + 2.0
    )
