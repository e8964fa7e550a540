"""Telling when a post only repeats another, which would reward remembering bots."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise

from tagsmith.text.scanner import MENTION, WORD, scan

NEAR_COPY_PERCENT = 80  # of two posts' words together are in both: their Jaccard similarity


def words_of(texts: Sequence[str]) -> list[list[str]]:
    """Each text's words and mentions, without case or accents. Hashtags and links are no words."""
    tokens, bounds, letters = scan(texts)
    used = tokens["last_letter"].max(initial=0)
    folded = letters[:used].astype("<u4").tobytes().decode("utf-32-le")
    places = ((tokens["kind"] == WORD) | (tokens["kind"] == MENTION)).nonzero()[0]
    firsts, lasts = tokens["first_letter"][places].tolist(), tokens["last_letter"][places].tolist()
    words = [folded[first:last] for first, last in zip(firsts, lasts, strict=True)]
    return [words[start:end] for start, end in pairwise(places.searchsorted(bounds).tolist())]


def near_copies(wordings: Sequence[str], start: int) -> list[bool]:
    """For each wording from `start` on, whether it nearly repeats any that comes before it."""
    uses = Counter(chain.from_iterable(set(wording.split()) for wording in wordings))
    rarity = {word: rank for rank, word in enumerate(sorted(uses, key=uses.__getitem__))}
    bags = [sorted(set(map(rarity.__getitem__, wording.split()))) for wording in wordings]
    holders: defaultdict[int, list[int]] = defaultdict(list)
    found = []
    for number, bag in enumerate(bags):
        # Prefix filtering: if none of these is shared, too few words are left to reach the bar.
        prefix = bag[: len(bag) * (100 - NEAR_COPY_PERCENT) // 100 + 1]
        if number >= start:
            own, rivals = set(bag), chain.from_iterable(holders[word] for word in prefix)
            found.append(any(_alike(own, bags[rival]) for rival in rivals))
        for word in prefix:
            holders[word].append(number)
    return found


def _alike(one: set[int], other: list[int]) -> bool:
    shared = len(one.intersection(other))
    return 100 * shared >= NEAR_COPY_PERCENT * (len(one) + len(other) - shared)
