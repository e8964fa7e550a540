"""Posts and drafts in the form that compiled code reads: tokens, matches, and their terms' keys."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from tagsmith.jit import clear, dot, inline, kernel
from tagsmith.lexicon.matching import MATCH, READING, Scratch, match_words
from tagsmith.lexicon.tables import DIMENSIONS, Tables
from tagsmith.lexicon.vectors import MOST_PIECES, embed, list_pieces
from tagsmith.lexicon.words import STEM_LETTERS, WORD, find_words, hash_words, rate_words
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.terms import key_of, use_key
from tagsmith.post import Post, spellings_of
from tagsmith.posts.constants import NOBODY, SECONDS_A_DAY
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array, Record, record, runs
from tagsmith.text import scanner
from tagsmith.text.hashing import mix
from tagsmith.text.keys import has_sign, tag_key

STRANGER = -2  # an author with no post in the table
MOST_TAGS = 40  # of a post. More is stuffing, and would slow every draft that resembles it.
MOST_TOKENS = 400  # of a post; the rest of an essay is not read
MOST_MATCHES, CONCEPTS = 16, 4  # of a draft in the lexicon, and the best of them that are terms
LEAST_CONCEPT = 0.3  # of a match's score
TERMS_A_TOKEN = len(["word", "stem", "pair", "word in a tag"])
TERMS_A_TAG = len(["tag", "use"])
OTHER_TERMS = len(["form", "author", "weekday", "day", "day", "everyone"]) + 2 * CONCEPTS
MOST_TERMS = TERMS_A_TOKEN * MOST_TOKENS + TERMS_A_TAG * MOST_TAGS + OTHER_TERMS
NO_PLACE = MOST_TERMS  # among a post's keys
FORM_WORDS = 9  # posts that differ in length by so many have another form
_SEEN = 1 << (2 * MOST_TERMS).bit_length()  # slots to tell which keys a post has already

HEAD = record(time="f8", clock="f8", local_time="f8", row="i4", author="i4")


class Encoded(NamedTuple):
    """Post i has `tags[tag_bounds[i] : tag_bounds[i + 1]]`; a draft's are those already typed."""

    heads: Array
    tags: Array
    tag_bounds: Array
    tokens: Array
    token_bounds: Array
    letters: Array
    words: Array  # beside `tokens`
    keys: Array
    rarities: Array  # beside them: how rare each is in the language at large
    key_bounds: Array
    readings: Array  # by post
    matches: Array  # by post, best first
    vectors: Array  # by post

    @classmethod
    def room_for(
        cls,
        scanned: scanner.Scan,
        heads: Array,
        tags: Array,
        tag_counts: Array,
        matches: int,
        with_vectors: bool,
    ) -> "Encoded":
        count = len(heads)
        tag_bounds, key_bounds = np.zeros((2, count + 1), np.int64)
        tag_counts.cumsum(out=tag_bounds[1:])
        most = TERMS_A_TOKEN * len(scanned.tokens) + TERMS_A_TAG * len(tags) + OTHER_TERMS * count
        return cls(
            heads,
            tags,
            tag_bounds,
            *scanned,
            np.empty(len(scanned.tokens), WORD),
            np.empty(most, np.int64),
            np.empty(most, np.float32),
            key_bounds,
            np.empty(count, READING),
            np.empty((count, matches), MATCH),
            np.empty((count * with_vectors, DIMENSIONS), np.int8),
        )


class Encoder:
    """For one table. With no `concepts`, the lexicon gives only the words' frequencies."""

    def __init__(self, table: PostTable, lexicon: Tables, concepts: bool) -> None:
        self._table, self._lexicon, self._concepts = table, lexicon, concepts
        self._idle_scratch: list[tuple[Array, Scratch, Array, Array]] = []

    def rows(self, rows: Sequence[int], with_vectors: bool = True) -> Encoded:
        """Posts of the table. A review needs no vectors."""
        table = self._table
        texts, places = table.texts(rows), np.array(rows, np.int64)
        for i, text in enumerate(texts):
            if not has_sign(text):  # tags that came beside the text have words to teach too
                texts[i] = " #".join([text, *table.spellings(rows[i])])
        heads = np.empty(len(rows), HEAD)
        heads["row"], heads["author"] = places, np.asarray(table.authors)[places]
        heads["time"] = heads["local_time"] = np.asarray(table.times)[places]
        heads["clock"], bounds = np.asarray(table.clock)[places], np.asarray(table.tag_bounds)
        counts = np.minimum(bounds[places + 1] - bounds[places], MOST_TAGS)
        tags = np.asarray(table.tags)[runs(bounds[places], counts)]
        return self._encoded(texts, heads, tags, counts, CONCEPTS, with_vectors)

    def drafts(self, drafts: Sequence[Post]) -> Encoded:
        """Posts that are not in it."""
        table, heads = self._table, np.empty(len(drafts), HEAD)
        names, whens = [draft.author for draft in drafts], [draft.created_at for draft in drafts]
        authors = {n: table.author_numbers.get(n, STRANGER) if n else NOBODY for n in set(names)}
        times = np.array([when.timestamp() if when else math.nan for when in whens])
        offsets = [when and when.utcoffset() for when in whens]
        heads["time"], heads["clock"], heads["row"] = times, times - table.origin, -1
        heads["local_time"] = times + [each.total_seconds() if each else 0.0 for each in offsets]
        heads["author"], numbers = list(map(authors.__getitem__, names)), table.vocabulary.numbers
        typed = [
            [numbers[key] for key in map(tag_key, own) if key in numbers][:MOST_TAGS] if own else ()
            for own in spellings_of(drafts)
        ]
        tags, counts = np.array(list(chain(*typed)), np.int32), np.array(list(map(len, typed)), int)
        texts = [draft.text for draft in drafts]
        return self._encoded(texts, heads, tags, counts, MOST_MATCHES, True)

    def _encoded(
        self,
        texts: list[str],
        heads: Array,
        tags: Array,
        tag_counts: Array,
        matches: int,
        with_vectors: bool,
    ) -> Encoded:
        matches *= self._concepts
        encoded = Encoded.room_for(
            scanner.scan(texts), heads, tags, tag_counts, matches, with_vectors
        )
        try:
            scratch = self._idle_scratch.pop()
        except IndexError:
            scratch = (
                np.empty(_SEEN, np.uint16),
                Scratch.new(self._lexicon),
                np.empty(MOST_PIECES, np.uint16),
                np.empty(DIMENSIONS, np.float32),
            )
        _encode(encoded, self._lexicon, *scratch)
        self._idle_scratch.append(scratch)
        return encoded


@inline
def tokens_of(encoded: Encoded, i: int) -> Array:
    """Those that are read, of post i."""
    return encoded.tokens[encoded.token_bounds[i] : encoded.token_bounds[i + 1]][:MOST_TOKENS]


@inline
def words_of(encoded: Encoded, i: int) -> Array:
    """Beside those tokens."""
    return encoded.words[encoded.token_bounds[i] :]


@inline
def keys_of(encoded: Encoded, i: int) -> Array:
    """Of post i's terms."""
    return encoded.keys[encoded.key_bounds[i] : encoded.key_bounds[i + 1]]


@inline
def tags_in(encoded: Encoded, i: int) -> Array:
    """The numbers of post i's tags."""
    return encoded.tags[encoded.tag_bounds[i] : encoded.tag_bounds[i + 1]]


@kernel
def _encode(
    encoded: Encoded, lexicon: Tables, seen: Array, scratch: Scratch, pieces: Array, total: Array
) -> None:
    """The steps are in the order that leaves most time for what each reads to be loaded."""
    for i in range(-1, len(encoded.heads)):
        if i + 1 < len(encoded.heads):
            tokens = tokens_of(encoded, i + 1)
            hash_words(lexicon.phrases, tokens, encoded.letters, words_of(encoded, i + 1))
        if i < 0:
            continue
        head, tokens, words = encoded.heads[i], tokens_of(encoded, i), words_of(encoded, i)
        reading, matches = encoded.readings[i], encoded.matches[i]
        keys = encoded.keys[encoded.key_bounds[i] :]
        rarities = encoded.rarities[encoded.key_bounds[i] :]
        find_words(lexicon, tokens, words)
        rate_words(lexicon.phrases, tokens, words, reading)
        embedded = tokens[: len(tokens) * len(encoded.vectors)]
        own_pieces = pieces[: list_pieces(lexicon, embedded, words, encoded.letters, pieces)]
        clear(seen)
        _list_words(tokens, words, head.row < 0, keys, rarities, seen)
        match_words(lexicon, tokens, words, encoded.letters, scratch, reading, matches)
        if len(encoded.vectors):
            embed(lexicon.piece_vectors, own_pieces, total, encoded.vectors[i])
            reading.gravity = dot(encoded.vectors[i], lexicon.gravity) - lexicon.gravity[DIMENSIONS]
        for match in matches[: min(reading.matches, CONCEPTS)]:
            if match.score >= LEAST_CONCEPT:
                entry, weight = lexicon.entries[match.entry], min(match.score, 1) / 2
                rarities[_put(keys, seen, key_of(terms.CONCEPT, entry.letter_hash))] = weight
                count, at = seen[0], _put(keys, seen, key_of(terms.SUBJECT, entry.subject))
                rarities[at] = weight if at == count else rarities[at]
        first = seen[0]
        _put(keys, seen, key_of(terms.FORM, _form_of(tokens)))
        _list_others(head, tags_in(encoded, i), keys, seen)
        for at in range(first, seen[0]):
            rarities[at] = 0
        encoded.key_bounds[i + 1] = encoded.key_bounds[i] + seen[0]


@inline
def _list_words(
    tokens: Array,
    words: Array,
    is_draft: bool,
    keys: Array,
    rarities: Array,
    seen: Array,
) -> None:
    """A draft also looks its words up among those that have stood inside hashtags."""
    previous, previous_rarity = 0, np.float32(0)
    for at, token in enumerate(tokens):
        word = words[at]
        if token.kind == scanner.WORD or token.kind == scanner.EMOJI:
            word.plain = _put(keys, seen, key_of(terms.WORD, word.letter_hash))
            rarities[word.plain] = word.rarity if token.kind == scanner.WORD else 0.3
        if token.kind == scanner.WORD:
            if token.last_letter - token.first_letter >= STEM_LETTERS:
                rarities[_put(keys, seen, key_of(terms.STEM, word.stem))] = word.rarity / 2
            word.pair = NO_PLACE
            if previous:
                word.pair = _put(keys, seen, key_of(terms.PAIR, mix(previous, word.stem)))
                both = min(previous_rarity, word.rarity) + (previous_rarity + word.rarity) / 2
                rarities[word.pair] = min(both, 1)
            previous, previous_rarity = mix(word.stem, terms.PAIR), word.rarity
        if token.kind == scanner.TAG_WORD or (is_draft and token.kind == scanner.WORD):
            word.in_tag = _put(keys, seen, key_of(terms.TAG_WORD, word.letter_hash))
            rarities[word.in_tag] = word.rarity
        if token.kind == scanner.MENTION or token.kind == scanner.LINK:
            rarities[_put(keys, seen, key_of(terms.NAME, word.letter_hash))] = word.rarity


@inline
def _form_of(tokens: Array) -> int:
    """Whether it is a reply, has links and emoji, and is long. Hashtags make no difference."""
    words = links = emoji = is_reply = 0
    for token in tokens:
        is_reply |= token.kind == scanner.MENTION and not words
        words, links = words + (token.kind == scanner.WORD), links + (token.kind == scanner.LINK)
        emoji |= token.kind == scanner.EMOJI
    return is_reply | emoji << 1 | min(links, 2) << 2 | min(words // FORM_WORDS, 3) << 4


@inline
def _list_others(head: Record, tags: Array, keys: Array, seen: Array) -> None:
    """What matters of a draft's date is the same day a year before."""
    is_draft = head.row < 0
    for tag in tags:
        _put(keys, seen, key_of(terms.TAG, tag))
        if head.author >= 0 and not is_draft:
            _put(keys, seen, use_key(head.author, tag))
    if head.author >= 0:
        _put(keys, seen, key_of(terms.AUTHOR, head.author))
    if not math.isnan(head.time):
        day = int(head.time // SECONDS_A_DAY)
        _put(keys, seen, key_of(terms.WEEKDAY, day % 7))
        _put(keys, seen, key_of(terms.DAY, day - 365 * is_draft))
        _put(keys, seen, key_of(terms.DAY, day - 364 * is_draft))  # the same day of the week
    _put(keys, seen, key_of(terms.EVERYONE, 0))


@inline
def _put(keys: Array, seen: Array, key: int) -> int:
    """The key's place. `seen` is a hash table of places plus one. Its first cell counts them."""
    slot = key >> 4 & _SEEN - 1
    while slot == 0 or (seen[slot] and keys[seen[slot] - 1] != key):
        slot = slot + 1 & _SEEN - 1
    if not seen[slot]:
        keys[seen[0]] = key
        seen[0] = seen[slot] = seen[0] + 1
    return seen[slot] - 1
