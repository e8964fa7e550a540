"""What each phrase suggests: its own tags, broader ones, and the same in its other forms."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
import Stemmer

from tagsmith.lexicon import tables
from tagsmith.lexicon.entries import LANGUAGES, Entry, by_name, grave_cues
from tagsmith.lexicon.tables import GRAVE_MATTER, NAME, STRONG, WEAK
from tagsmith.support.arrays import Array, runs
from tagsmith.text.keys import tag_key

INHERITED = 1.0, 0.75, 0.45  # the weight of a cue for its own tag, a broader one, and the next
SHARED = 0.35  # a cue that n tags list has n^-0.35 of its weight
COMMONER = 0.6  # a form that is this much commoner than its cue is another word, as "market" is
LONGEST_INFLECTED = 3  # words
Owners = dict[tuple[int, str], dict[int, int]]  # by language and phrase: entries, and kinds of cue


def cues_of(
    entries: list[Entry], names: list[str], zipfs: list[dict[str, float]]
) -> tuple[list[str], Array, Array]:
    """Phrases in every form, how many cues each has, and those. A phrase may come again."""
    owners, suggested, forms = _owners(entries, names), _suggested_by(entries), _Forms(zipfs)
    taken, cues = set(owners), list[tuple[float, ...]]()
    phrases, starts, counts, are_inflected = list[str](), list[int](), list[int](), list[bool]()
    # A common tag goes before a rare one that has the same cues, and a tag before its variants.
    priors = [0.6 + 0.1 * entry.commonness - 0.08 * bool(entry.same_as) for entry in entries]
    for (language, phrase), kinds in owners.items():
        own, best = [phrase], _strongest(kinds, suggested)
        are_inflected.append(False)
        for form, is_plural in forms.of(phrase, language):
            if (language, form) not in taken:
                taken.add((language, form))
                own.append(form)
                are_inflected.append(not is_plural)
        phrases += own
        starts += [len(cues)] * len(own)
        counts += [len(best)] * len(own)
        cues += [
            (n, weight, priors[n] if n >= 0 else 0, language, -kind, is_inherited, False)
            for n, (_, weight, kind, is_inherited) in best.items()
        ]
    every = np.array(cues, tables.CUE).take(runs(np.array(starts), np.array(counts)))
    every["is_inflected"] = np.repeat(are_inflected, counts)
    return phrases, np.array(counts), every


def language_of(entry: Entry) -> int:
    """As the tables number it."""
    return LANGUAGES.index(entry.language) if entry.language else tables.EVERY_LANGUAGE


def _owners(entries: list[Entry], names: list[str]) -> Owners:
    owners: Owners = defaultdict(dict)
    for number, (entry, name) in enumerate(zip(entries, names, strict=True)):
        language = language_of(entry)
        named = [name, entry.spelling], WEAK if "ambiguous" in entry.flags else NAME
        for phrases, kind in ((entry.weak, WEAK), (entry.strong, STRONG), named):
            for phrase in phrases:
                owners[language, phrase.lower()][number] = kind
    for language, code in enumerate(LANGUAGES):
        for strength, kind in (("weak", WEAK), ("strong", STRONG)):
            for phrase in grave_cues(code)[strength]:
                owners[language, phrase.lower()][GRAVE_MATTER] = kind
    return owners


def _strongest(
    kinds: dict[int, int], suggested: list[list[tuple[int, int]]]
) -> dict[int, tuple[bool, float, int, bool]]:
    """For each entry that one phrase suggests, the best way in which it does."""
    best: dict[int, tuple[bool, float, int, bool]] = {}
    listed = [kind for owner, kind in kinds.items() if owner >= 0]
    for owner, kind in kinds.items():
        rivals = len(listed) - listed.count(WEAK) * (kind != WEAK)
        share = rivals**-SHARED if owner >= 0 else 1
        for number, depth in suggested[owner] if owner >= 0 else [(owner, 0)]:
            own_kind = STRONG if kind == NAME and number != owner else kind
            found = kind != WEAK, INHERITED[depth] * share, -own_kind, depth > 0
            if number not in best or found > best[number]:
                best[number] = found
    return best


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
        self._of_word = cache(self._list)

    def of(self, phrase: str, language: int) -> Iterator[tuple[str, bool]]:
        """Each with whether it differs only by a plural's s. A phrase varies at either end."""
        language = tables.ENGLISH if language == tables.EVERY_LANGUAGE else language
        words = phrase.split()
        if language not in self._stemmers or not 0 < len(words) <= LONGEST_INFLECTED:
            return
        for at in {0, len(words) - 1}:
            for form, is_plural in self._of_word(words[at], language, at + 1 == len(words), not at):
                yield " ".join([*words[:at], form, *words[at + 1 :]]), is_plural

    def _list(
        self, word: str, language: int, is_last: bool, is_first: bool
    ) -> list[tuple[str, bool]]:
        zipfs, forms = self._zipfs[language], list[tuple[str, bool]]()
        if len(word) < 3 or not word.isalpha() or zipfs.get(word, 0) > 6:
            return forms
        plural = [word + "s"] if is_last and word not in zipfs and word[-1] != "s" else []
        for form in plural + self._by_stem[language, self._stemmers[language].stemWord(word)]:
            is_plural = word + "s" == form or form + "s" == word
            is_commoner = zipfs.get(form, 0) > zipfs.get(word, 2) + COMMONER + is_plural
            if form != word and not (is_commoner and is_first and is_last):
                forms.append((form, is_plural))
        return forms
