"""The tags in use, each with a number and its spellings."""

from bisect import bisect_left, insort
from collections.abc import Sequence
from itertools import takewhile
from typing import Self

import numpy as np

from tagsmith.support.arrays import Array
from tagsmith.text.keys import preferred_spelling, tag_key


class _Uses(dict[int, dict[str, int]]):
    """By tag, then by spelling. Those given at the start are sorted out when they are asked for."""

    def __init__(self, spellings: Sequence[str], tags: Array, uses: Array) -> None:
        self._spellings, self._uses, self._order = spellings, uses, np.argsort(tags, kind="stable")
        self._bounds = np.r_[0, np.bincount(tags).cumsum()]

    def __missing__(self, tag: int) -> dict[str, int]:
        places = self._order[self._bounds[tag] : self._bounds[tag + 1]].tolist()
        return self.setdefault(tag, {self._spellings[at]: self._uses.item(at) for at in places})


class Vocabulary:
    """A number is never reused: a tag that lost its last post comes back as a new tag."""

    def __init__(self) -> None:
        self.keys: list[str] = []  # by number, dead tags included
        self.numbers: dict[str, int] = {}  # by key, living tags only
        self._uses: dict[int, dict[str, int]] = {}  # by number, then by spelling
        self._totals: list[int] = []  # by number
        self._shown: dict[int, str] = {}
        self._sorted_keys: list[str] | None = None

    @classmethod
    def of(cls, spellings: Sequence[str], uses: Array) -> tuple[Self, Array]:
        """As if these distinct spellings were added so often. Their tags' numbers come with it."""
        own = cls()
        numbers = own.numbers
        tags = np.array([numbers.setdefault(_key(s), len(numbers)) for s in spellings], np.int32)
        own.keys, own._uses = list(numbers), _Uses(spellings, tags, uses)
        own._totals = np.bincount(tags, uses).astype(np.int64).tolist()
        return own, tags

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, spelling: str) -> int:
        """Count a use of a spelling, and return its tag's number."""
        number = self.numbers.get(key := _key(spelling))
        if number is None:
            number = self.numbers[key] = len(self.keys)
            self.keys.append(key)
            self._uses[number] = {}
            self._totals.append(0)
            if self._sorted_keys is not None:
                insort(self._sorted_keys, key)
        spellings = self._uses[number]
        spellings[spelling] = spellings.get(spelling, 0) + 1
        self._totals[number] += 1
        self._shown.pop(number, None)
        return number

    def remove(self, spelling: str) -> None:
        """Take back one use."""
        key = _key(spelling)
        number = self.numbers[key]
        spellings = self._uses[number]
        spellings[spelling] -= 1
        self._totals[number] -= 1
        self._shown.pop(number, None)
        if not spellings[spelling]:
            del spellings[spelling]
        if not spellings:
            del self.numbers[key]
            if self._sorted_keys is not None:
                del self._sorted_keys[bisect_left(self._sorted_keys, key)]

    def uses(self, number: int) -> int:
        return self._totals[number]

    def shown(self, number: int) -> str:
        """The tag as people see it, with its sign."""
        if number not in self._shown:
            self._shown[number] = "#" + preferred_spelling(self._uses[number])
        return self._shown[number]

    def starting_with(self, prefix: str) -> list[int]:
        """The numbers of the tags whose keys start with `prefix`."""
        if self._sorted_keys is None:
            self._sorted_keys = sorted(self.numbers)
        keys = self._sorted_keys
        onwards = map(keys.__getitem__, range(bisect_left(keys, prefix), len(keys)))
        return [self.numbers[key] for key in takewhile(lambda k: k.startswith(prefix), onwards)]


def _key(spelling: str) -> str:
    """`tag_key`, several times as quickly for most."""
    return spelling.lower() if spelling.isascii() and spelling.isalnum() else tag_key(spelling)
