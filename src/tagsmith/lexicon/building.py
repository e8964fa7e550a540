"""From entries and word lists to the tables that compiled code reads."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import Stemmer

from tagsmith.jit import kernel
from tagsmith.lexicon import tables
from tagsmith.lexicon.embeddings import WORD_START, word_pieces
from tagsmith.lexicon.entries import LANGUAGES, PLATFORMS, Entry, by_name, grave_cues
from tagsmith.lexicon.frequencies import frequencies
from tagsmith.lexicon.tables import (
    DIMENSIONS,
    GRAVE_MATTER,
    LISTED_PIECES,
    NAME,
    STRONG,
    WEAK,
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
from tagsmith.text.keys import tag_key

INHERITED = 1.0, 0.75, 0.45  # the weight of a cue for its own tag, a broader one, and the next
SHARED = 0.35  # a cue that n tags list has n^-0.35 of its weight
COMMONER = 0.6  # a form that is this much commoner than its cue is another word, as "market" is
NAME_WEIGHT = 3  # in an entry's vector, where each cue has 1
LONGEST_INFLECTED = 3  # words
Cue = tuple[int, float, float, int, int, bool, bool]  # the fields of `tables.CUE`


def build(entries: list[Entry]) -> tuple[Tables, list[str]]:
    """The tables, and each entry's spelling."""
    hashes, _ = letter_hashes([entry.spelling for entry in entries])
    order = np.argsort(hashes, kind="stable")
    entries, zipfs = [entries[place] for place in order], frequencies()
    spellings = [entry.spelling for entry in entries]
    names = names_as_words(spellings)
    listed = _cues(entries, names, zipfs)
    counts = np.array([len(own) for own in listed.values()])
    cues = np.array([cue for own in listed.values() for cue in own], tables.CUE)

    pieces, piece_vectors = _piece_tables()
    phrase_filter = np.zeros(1 << tables.FILTER_BITS - 3, np.uint8)
    phrases = np.zeros(1 << 20, tables.PHRASE)
    while 2.5 * len(listed) > len(phrases):  # a user's own file may be large
        phrases = np.zeros(2 * len(phrases), tables.PHRASE)
    for language, words in enumerate(zipfs):
        slots = _slots(list(words), phrases, phrase_filter, pieces, False)
        steps = np.array(list(words.values())) / tables.ZIPF_STEP
        np.maximum.at(
            phrases["zipfs"][:, language], slots[slots >= 0], steps[slots >= 0].astype("u1")
        )
    slots = _slots(list(listed), phrases, phrase_filter, pieces, True)
    # Spellings that differ only in accents or hyphens are one phrase, so their cues go together.
    by_slot = np.lexsort([cues["entry"] != GRAVE_MATTER, np.repeat(slots, counts)])
    used, first, sizes = np.unique(np.repeat(slots, counts)[by_slot], True, False, True)
    phrases["first_cue"][used[used >= 0]] = first[used >= 0]
    phrases["cues"][used[used >= 0]] = sizes[used >= 0]
    rows, gravity = _entry_rows(entries, hashes[order]), np.zeros(DIMENSIONS + 1, np.float32)
    built = Tables(phrases, phrase_filter, cues[by_slot], rows, pieces, piece_vectors, gravity)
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
            _language_of(entry),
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


def _cues(
    entries: list[Entry], names: list[str], zipfs: list[dict[str, float]]
) -> dict[str, list[Cue]]:
    """By phrase, every form included."""
    suggested = _suggested_by(entries)
    owners: dict[tuple[int, str], dict[int, int]] = defaultdict(dict)  # and their kinds of cue
    for number, (entry, name) in enumerate(zip(entries, names, strict=True)):
        named = [name, entry.spelling], WEAK if "ambiguous" in entry.flags else NAME
        for phrases, kind in ((entry.weak, WEAK), (entry.strong, STRONG), named):
            for phrase in phrases:
                owners[_language_of(entry), phrase.lower()][number] = kind
    for language, code in enumerate(LANGUAGES):
        for strength, kind in (("weak", WEAK), ("strong", STRONG)):
            for phrase in grave_cues(code)[strength]:
                owners[language, phrase.lower()][GRAVE_MATTER] = kind

    forms, listed = _Forms(zipfs), defaultdict[str, list[Cue]](list)
    taken = set(owners)
    # A common tag goes before a rare one that has the same cues, and a tag before its variants.
    priors = [0.6 + 0.1 * entry.commonness - 0.08 * bool(entry.same_as) for entry in entries]
    for (language, phrase), kinds in owners.items():
        best: dict[int, tuple[bool, float, int, bool]] = {}
        for owner, kind in kinds.items():
            rivals = sum(other >= 0 and (k != WEAK or kind == WEAK) for other, k in kinds.items())
            for number, depth in suggested[owner] if owner >= 0 else [(owner, 0)]:
                weight = INHERITED[depth] * (rivals**-SHARED if owner >= 0 else 1)
                own_kind = STRONG if kind == NAME and number != owner else kind
                found = kind != WEAK, weight, -own_kind, depth > 0
                best[number] = max(found, best.get(number, found))
        cues = [
            (n, weight, priors[n] if n >= 0 else 0, language, -kind, deep)
            for n, (_, weight, kind, deep) in best.items()
        ]
        listed[phrase] += [(*cue, False) for cue in cues]
        for form, is_plural in forms.of(phrase, language):
            if (language, form) not in taken:
                taken.add((language, form))
                listed[form] += [(*cue, not is_plural) for cue in cues]
    return listed


def _suggested_by(entries: list[Entry]) -> list[list[tuple[int, int]]]:
    """For each entry, those that its cues suggest, and how much broader each is."""
    places = by_name(entries)

    def place_of(name: str | None, entry: Entry) -> int | None:
        key = tag_key(name or "")
        return places.get((entry.language, key), places.get(("en", key)))

    variants = defaultdict(list)
    for number, entry in enumerate(entries):
        variants[place_of(entry.same_as, entry)].append(number)
    suggested = []
    for number, entry in enumerate(entries):
        depths, level = dict[int, int](), {number, place_of(entry.same_as, entry)}
        for depth in range(len(INHERITED)):
            found = sorted(place for place in level if place is not None)
            for place in found:
                for each in (place, *variants[place]):
                    depths.setdefault(each, depth)
            level = {place_of(name, entry) for p in found for name in entries[p].broader}
        suggested.append(list(depths.items()))
    return suggested


class _Forms:
    """The inflections of a cue: the known words that have its stem."""

    def __init__(self, zipfs: list[dict[str, float]]) -> None:
        self._zipfs, self._stemmers, self._by_stem = zipfs, {}, defaultdict(list)
        for language, code in enumerate(LANGUAGES):
            if code != "ja":
                stemmer = self._stemmers[language] = Stemmer.Stemmer(code, 0)
                words = [word for word in zipfs[language] if word.isalpha()]
                for word, stem in zip(words, stemmer.stemWords(words), strict=True):
                    self._by_stem[language, stem].append(word)

    def of(self, phrase: str, language: int) -> Iterator[tuple[str, bool]]:
        """Each with whether it differs only by a plural's s. A phrase varies at either end."""
        language = tables.ENGLISH if language == tables.EVERY_LANGUAGE else language
        words = phrase.split()
        if language not in self._stemmers or not 0 < len(words) <= LONGEST_INFLECTED:
            return
        for at in {0, len(words) - 1}:
            word, zipfs = words[at], self._zipfs[language]
            if len(word) < 3 or not word.isalpha() or zipfs.get(word, 0) > 6:
                continue
            is_last = at == len(words) - 1
            plural = [word + "s"] if is_last and word not in zipfs and word[-1] != "s" else []
            for form in plural + self._by_stem[language, self._stemmers[language].stemWord(word)]:
                is_plural = word + "s" == form or form + "s" == word
                is_commoner = zipfs.get(form, 0) > zipfs.get(word, 2) + COMMONER + is_plural
                if form != word and (len(words) > 1 or not is_commoner):
                    yield " ".join([*words[:at], form, *words[at + 1 :]]), is_plural


def _language_of(entry: Entry) -> int:
    return LANGUAGES.index(entry.language) if entry.language else tables.EVERY_LANGUAGE


def _slots(
    texts: Sequence[str], phrases: Array, phrase_filter: Array, pieces: Array, are_cues: bool
) -> Array:
    slots = np.empty(len(texts), np.int64)
    _insert(
        scanner.scan(texts),
        are_cues,
        phrases,
        phrase_filter,
        pieces,
        np.empty(LISTED_PIECES + 1, "u2"),
        slots,
    )
    return slots


@kernel
def _insert(
    scanned: scanner.Scan,
    are_cues: bool,
    phrases: Array,
    phrase_filter: Array,
    pieces: Array,
    cut: Array,
    slots: Array,
) -> None:
    """A text with no token gets -1, and so does a listed word that we take for several."""
    for i in range(len(slots)):
        tokens, slots[i] = scanned.tokens[scanned.bounds[i] : scanned.bounds[i + 1]], -1
        for count in range(1, len(tokens) + 1 if are_cues or len(tokens) == 1 else 0):
            letters = scanned.letters[tokens[0].first_letter : tokens[count - 1].last_letter]
            key = phrase_key(letter_hash(letters), count)
            slots[i] = phrase_slot(phrases, key)
            phrase = phrases[slots[i]]
            phrase_filter[filter_bit(key) >> 3] |= (count == 2) << (filter_bit(key) & 7)
            if count == 1 and not phrase.key:
                size = cut_into_pieces(pieces, letters, tokens[0].script != 0, cut)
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
