"""Telling when a post only repeats another, which would reward remembering bots."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

NEAR_COPY_PERCENT = 80  # of two posts' words together are in both: their Jaccard similarity


def near_copies(wordings: Sequence[str], start: int) -> list[bool]:
    """For each wording from `start` on, whether it nearly repeats any that comes before it."""
    uses = Counter(chain.from_iterable(set(wording.split()) for wording in wordings))
    rarity = {word: rank for rank, word in enumerate(sorted(uses, key=uses.__getitem__))}
    bags = [sorted(set(map(rarity.__getitem__, wording.split()))) for wording in wordings]
    holders: defaultdict[int, list[int]] = defaultdict(list)
    found = []
    for number, bag in enumerate(bags):
        # Prefix filtering: unless two of these are shared, too few words are left to reach the bar.
        prefix = bag[: len(bag) * (100 - NEAR_COPY_PERCENT) // 100 + 2]
        if number >= start:
            own, met = set(bag), Counter(chain.from_iterable(holders[word] for word in prefix))
            rivals = (rival for rival, shared in met.items() if shared > 1 or len(bag) == 1)
            found.append(any(_alike(own, bags[rival]) for rival in rivals))
        for word in prefix:
            holders[word].append(number)
    return found


def _alike(one: set[int], other: list[int]) -> bool:
    shared = len(one.intersection(other))
    return 100 * shared >= NEAR_COPY_PERCENT * (len(one) + len(other) - shared)
