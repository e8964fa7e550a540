"""What a text is about, as a vector: the sum of the static embeddings of its words' pieces."""

import numpy as np

from tagsmith.jit import dot, inline, kernel, prefetch
from tagsmith.jit.simd import WIDTH, as_float_vector, load, spread, store
from tagsmith.lexicon.tables import DIMENSIONS, LISTED_PIECES, Tables, phrase_key, phrase_slot
from tagsmith.lexicon.words import WORD, find_words, hash_words
from tagsmith.support.arrays import CACHE_LINE, Array
from tagsmith.text import scanner
from tagsmith.text.hashing import BASE

LONGEST_PIECE = 16  # letters
MOST_PIECES = 4000  # of a text
LENGTH = 127  # of a vector in whole numbers, whose sums can be taken back exactly
STARTING, FOLLOWING = range(2)  # a piece's place in its word


@inline
def list_pieces(lexicon: Tables, tokens: Array, words: Array, letters: Array, out: Array) -> int:
    """Write the numbers of a text's pieces, start loading their vectors, and return how many."""
    count = 0
    for at, token in enumerate(tokens):
        known = lexicon.phrases[words[at].slot]
        if known.piece_count and count + LISTED_PIECES <= len(out):
            for n in range(LISTED_PIECES):
                out[count + n] = known.pieces[n]
            count += known.piece_count * (token.kind == scanner.WORD)
        elif token.kind == scanner.WORD:
            own = letters[token.first_letter : token.last_letter]
            count += cut_into_pieces(lexicon.pieces, own, token.script != 0, out[count:])
    for piece in out[:count]:
        for d in range(0, DIMENSIONS, CACHE_LINE):
            prefetch(lexicon.piece_vectors, piece * DIMENSIONS + d)
    return count


@inline
def cut_into_pieces(pieces: Array, letters: Array, is_unspaced: bool, out: Array) -> int:
    """Write the numbers of a word's, the longest first, as far as there is room."""
    count, done = 0, 0
    while done < len(letters) and count < len(out):
        place = FOLLOWING if done or is_unspaced else STARTING
        out[count], size = _longest_piece(pieces, letters[done:], place)
        count, done = count + 1, done + size
    return count


@inline
def embed(vectors: Array, pieces: Array, total: Array, out: Array) -> None:
    """Write a text's vector, which is zero if it has no piece. `total` is room for the sum."""
    for d in range(0, DIMENSIONS, 2 * WIDTH):
        low = high = spread(np.float32(0))
        for piece in pieces:
            low += as_float_vector(load(vectors[piece], d))
            high += as_float_vector(load(vectors[piece], d + WIDTH))
        store(total, d, low)
        store(total, d + WIDTH, high)
    scale = np.float32(LENGTH) / np.sqrt(dot(total, total) + np.float32(1))
    for d in range(DIMENSIONS):
        out[d] = np.int32(np.rint(total[d] * scale))


def vectors_of(lexicon: Tables, texts: list[str]) -> Array:
    """A row for each text."""
    scanned, out = scanner.scan(texts), np.empty((len(texts), DIMENSIONS), np.int8)
    words = np.empty(len(scanned.tokens), WORD)
    room = np.empty(MOST_PIECES, np.uint16), np.empty(DIMENSIONS, np.float32)
    _embed_texts(lexicon, scanned, words, *room, out)
    return out


@inline
def _longest_piece(pieces: Array, letters: Array, place: int) -> tuple[int, int]:
    """Its number and length. If none starts so, piece 0 takes one letter."""
    number, size, start = 0, 1, 0
    for at in range(min(len(letters), LONGEST_PIECE)):
        start = start * BASE + letters[at]
        found = pieces[phrase_slot(pieces, phrase_key(start, place))]
        number, size = (int(found.number), at + 1) if found.key else (number, size)
    return number, size


@kernel
def _embed_texts(
    lexicon: Tables, scanned: scanner.Scan, words: Array, pieces: Array, total: Array, out: Array
) -> None:
    for i in range(len(out)):
        tokens = scanned.tokens[scanned.bounds[i] : scanned.bounds[i + 1]]
        hash_words(lexicon.phrases, tokens, scanned.letters, words)
        find_words(lexicon, tokens, words)
        count = list_pieces(lexicon, tokens, words, scanned.letters, pieces)
        embed(lexicon.piece_vectors, pieces[:count], total, out[i])
