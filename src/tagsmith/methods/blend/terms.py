"""Terms: whatever a post can be looked up by. Words, authors, tags and days are all alike here."""

import math

import numpy as np

from tagsmith.compiled import Array, Record, part, prefetch, record, view
from tagsmith.methods.blend.batch import MOST_TAGS, Batch
from tagsmith.table import SECONDS_A_DAY
from tagsmith.text import scanner

# A term's key is a hash with its kind in the low bits. Saved weights are filed under these keys.
(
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
    SHAPE,  # a tag's folded letters. It lists tags, where the others list posts.
) = range(1, 13)
KIND_MASK = 15
LAST_WEIGHTED = EVERYONE  # the linear model reads the kinds up to here

STEM_LETTERS = 5
MOST_TOKENS = 400  # of a post; the rest of an essay is not read
MOST_TERMS = 4 * MOST_TOKENS + 2 * MOST_TAGS + 8

TERM = record(
    key="i8",
    start="i4",  # its list is postings[start : start + count], oldest first
    count="i4",
    room="i4",
    first_link="i4",  # the same for its weights in the linear model
    links="i2",
    link_room="i2",
)

_MULTIPLIER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


@part
def mix(state: int, value: int) -> int:
    mixed = (np.uint64(state) ^ np.uint64(value)) * _MULTIPLIER
    return int(np.int64(mixed ^ (mixed >> _HALF)))


@part
def mix_letters(state: int, letters: Array, start: int, end: int) -> int:
    for at in range(start, end):
        state = mix(state, letters[at])
    return state


@part
def key_of(kind: int, value: int) -> int:
    return mix(mix(kind, value), kind) & ~KIND_MASK | kind


@part
def use_key(author: int, tag: int) -> int:
    return key_of(USE, author << 32 | tag)


@part
def word_of(letters: Array, token: Record) -> int:
    return mix_letters(0, letters, token.first_letter, token.last_letter)


@part
def stem_of(letters: Array, token: Record) -> int:
    end = min(token.last_letter, token.first_letter + STEM_LETTERS)
    return mix_letters(0, letters, token.first_letter, end)


@part
def pair_key(first_stem: int, second_stem: int) -> int:
    return key_of(PAIR, mix(mix(first_stem, PAIR), second_stem))


@part
def slot_of(terms: Array, key: int) -> int:
    """Where the key is in the hash table, or the empty slot where it would go."""
    mask = len(terms) - 1
    slot = key >> 4 & mask
    while terms[slot].key != key and terms[slot].key != 0:
        slot = slot + 1 & mask
    return slot


@part
def prefetch_terms(terms: Array, keys: Array) -> None:
    for key in keys:
        prefetch_term(terms, key)


@part
def prefetch_term(terms: Array, key: int) -> None:
    prefetch(terms, key >> 4 & len(terms) - 1)


@view
def tokens_of(batch: Batch, i: int) -> Array:
    return batch.tokens[batch.token_bounds[i] : batch.token_bounds[i + 1]][:MOST_TOKENS]


@part
def list_terms(batch: Batch, i: int, is_draft: bool, keys: Array) -> int:
    """Write the keys of a post's terms, each once, and return their number.

    A draft lists what it looks up instead: its words may have stood inside hashtags, and what
    matters of its date is the same day a year before.
    """
    count, previous = 0, 0
    for token in tokens_of(batch, i):
        word, stem = word_of(batch.letters, token), stem_of(batch.letters, token)
        if token.kind == scanner.WORD or token.kind == scanner.EMOJI:
            count = _put(keys, count, key_of(WORD, word))
        if token.kind == scanner.WORD:
            if token.last_letter - token.first_letter >= STEM_LETTERS:
                count = _put(keys, count, key_of(STEM, stem))
            if previous:
                count = _put(keys, count, pair_key(previous, stem))
            previous = stem
        if token.kind == scanner.TAG_WORD or (is_draft and token.kind == scanner.WORD):
            count = _put(keys, count, key_of(TAG_WORD, word))
        if token.kind == scanner.MENTION or token.kind == scanner.LINK:
            count = _put(keys, count, key_of(NAME, word))

    head = batch.heads[i]
    for tag in batch.tags[batch.tag_bounds[i] : batch.tag_bounds[i + 1]]:
        count = _put(keys, count, key_of(TAG, tag))
        if head.author >= 0 and not is_draft:
            count = _put(keys, count, use_key(head.author, tag))
    if head.author >= 0:
        count = _put(keys, count, key_of(AUTHOR, head.author))
    if not math.isnan(head.time):
        day = int(head.time // SECONDS_A_DAY)
        count = _put(keys, count, key_of(WEEKDAY, day % 7))
        if is_draft:
            count = _put(keys, count, key_of(DAY, day - 365))
            count = _put(keys, count, key_of(DAY, day - 364))  # the same day of the week
        else:
            count = _put(keys, count, key_of(DAY, day))
    return _put(keys, count, key_of(EVERYONE, 0))


@part
def _put(keys: Array, count: int, key: int) -> int:
    seen = False
    for i in range(count):
        seen |= keys[i] == key
    keys[count] = key
    return count + (not seen)


@part
def rarity(posts_with_term: int, posts: int) -> float:
    """Inverse document frequency, scaled so that a term of one post has about 1."""
    return math.log((posts + 2.0) / (posts_with_term + 0.5)) / math.log(posts + 2.0)
