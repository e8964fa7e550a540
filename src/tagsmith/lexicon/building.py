"""From entries and word lists to the tables that compiled code reads."""

import zlib
from collections.abc import Sequence

import numpy as np

from tagsmith.jit import kernel
from tagsmith.lexicon import tables
from tagsmith.lexicon.cues import cues_of, language_of
from tagsmith.lexicon.embeddings import WORD_START, word_pieces
from tagsmith.lexicon.entries import PLATFORMS, Entry, grave_cues
from tagsmith.lexicon.frequencies import frequencies
from tagsmith.lexicon.tables import (
    DIMENSIONS,
    FILTER_BITS,
    GRAVE_MATTER,
    LISTED_PIECES,
    Tables,
    filter_bit,
    phrase_key,
    phrase_slot,
)
from tagsmith.lexicon.vectors import FOLLOWING, STARTING, cut_into_pieces, vectors_of
from tagsmith.support.arrays import Array
from tagsmith.text import scanner
from tagsmith.text.hashing import letter_hash, letter_hashes
from tagsmith.text.hashtags import names_as_words

NAME_WEIGHT = 3  # in an entry's vector, where each cue has 1


def build(entries: list[Entry]) -> tuple[Tables, list[str]]:
    """The tables, and each entry's spelling."""
    hashes, _ = letter_hashes([entry.spelling for entry in entries])
    order = np.argsort(hashes, kind="stable")
    entries, zipfs = [entries[place] for place in order], frequencies()
    spellings = [entry.spelling for entry in entries]
    names = names_as_words(spellings)
    listed, counts, cues = cues_of(entries, names, zipfs)

    size = max(1 << 20, 1 << int(2.5 * len(listed)).bit_length())  # a user's file may be large
    phrases, phrase_filter = np.zeros(size, tables.PHRASE), np.zeros(1 << FILTER_BITS - 3, np.uint8)
    rows, gravity = _entry_rows(entries, hashes[order]), np.zeros(DIMENSIONS + 1, np.float32)
    built = Tables(phrases, phrase_filter, cues, rows, *_piece_tables(), gravity)
    for language, words in enumerate(zipfs):
        slots = _slots(built, list(words), False)
        steps = np.array(list(words.values())) / tables.ZIPF_STEP
        np.maximum.at(
            phrases["zipfs"][:, language], slots[slots >= 0], steps[slots >= 0].astype("u1")
        )
    # Spellings that differ only in accents or hyphens are one phrase, so their cues go together.
    slots = _slots(built, listed, True).repeat(counts)
    by_slot = np.argsort(2 * slots + (cues["entry"] != GRAVE_MATTER), kind="stable")
    cues[:] = cues.take(by_slot)
    sizes = np.bincount(slots[slots >= 0], minlength=size)
    phrases["first_cue"], phrases["cues"] = (slots < 0).sum() + sizes.cumsum() - sizes, sizes
    described = [
        [name] * NAME_WEIGHT + e.strong + e.weak for name, e in zip(names, entries, strict=True)
    ]
    rows["vector"] = vectors_of(built, list(map(", ".join, described)))
    gravity[:] = _gravity(built, entries)
    return built, spellings


def _piece_tables() -> tuple[Array, Array]:
    pieces, vectors = word_pieces()
    hashes, _ = letter_hashes([piece.removeprefix(WORD_START) for piece in pieces])
    places = np.array([STARTING if piece[0] == WORD_START else FOLLOWING for piece in pieces])
    table = np.zeros(1 << len(pieces).bit_length() + 1, tables.PIECE)
    _insert_pieces(hashes, places, table)
    return table, np.vstack([np.zeros(DIMENSIONS, np.int8), vectors])


def _gravity(built: Tables, entries: list[Entry]) -> Array:
    """From usual cues to grave ones, in units of the usual ones' deviation."""
    usual = [e for e in entries if e.language == "en" and "grave" not in e.flags]
    ours = vectors_of(built, [cue for cues in grave_cues("en").values() for cue in cues])
    theirs = vectors_of(built, [cue for e in usual for cue in e.strong[:2] + e.weak[:2]])
    direction = ours.mean(axis=0) - theirs.mean(axis=0)
    scores = theirs @ direction
    return np.append(direction, scores.mean()) / scores.std()


def _entry_rows(entries: list[Entry], hashes: Array) -> Array:
    rows = [
        (
            letters,
            zlib.crc32(entry.subject.encode()) >> 1,
            *(entry.days or (-1, -1)),
            len(entry.spelling),
            language_of(entry),
            entry.commonness,
            PLATFORMS.index(entry.platform) if entry.platform else -1,
            -1 if entry.weekday is None else entry.weekday,
            "cheerful" in entry.flags,
            "grave" in entry.flags,
            bool(entry.same_as),
            0,
        )
        for entry, letters in zip(entries, hashes.tolist(), strict=True)
    ]
    return np.array(rows, tables.ENTRY)


def _slots(built: Tables, texts: Sequence[str], are_cues: bool) -> Array:
    slots = np.empty(len(texts), np.int64)
    _insert(built, scanner.scan(texts), are_cues, np.empty(LISTED_PIECES + 1, np.uint16), slots)
    return slots


@kernel
def _insert(built: Tables, scanned: scanner.Scan, are_cues: bool, cut: Array, slots: Array) -> None:
    """A text with no token gets -1, and so does a listed word that we take for several."""
    for i in range(len(slots)):
        tokens, slots[i] = scanned.tokens[scanned.bounds[i] : scanned.bounds[i + 1]], -1
        for count in range(1, len(tokens) + 1 if are_cues or len(tokens) == 1 else 0):
            letters = scanned.letters[tokens[0].first_letter : tokens[count - 1].last_letter]
            key = phrase_key(letter_hash(letters), count)
            slots[i] = phrase_slot(built.phrases, key)
            phrase = built.phrases[slots[i]]
            built.phrase_filter[filter_bit(key) >> 3] |= (count == 2) << (filter_bit(key) & 7)
            if count == 1 and not phrase.key:
                size = cut_into_pieces(built.pieces, letters, tokens[0].script != 0, cut)
                phrase.piece_count = size * (size <= LISTED_PIECES)
                for n in range(phrase.piece_count):
                    phrase.pieces[n] = cut[n]
            phrase.key, phrase.goes_on = key, phrase.goes_on or count < len(tokens)


@kernel
def _insert_pieces(hashes: Array, places: Array, pieces: Array) -> None:
    for i in range(len(hashes)):
        key = phrase_key(hashes[i], places[i])
        piece = pieces[phrase_slot(pieces, key)]
        piece.key, piece.number = key, i + 1
