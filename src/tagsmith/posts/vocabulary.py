"""The tags in use, each with a number and its spellings."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Self

import numpy as np

from tagsmith.support.arrays import Array
from tagsmith.support.state import require
from tagsmith.text.keys import preferred_spelling, tag_keys

_NONE = -1  # in place of a spelling's number


class Vocabulary:
    """Numbers are never reused: a tag that lost its last post comes back as a new tag."""

    def __init__(self) -> None:
        self.keys: list[str] = []  # by number, dead tags included
        self.numbers: dict[str, int] = {}  # by key, living tags only
        self._totals: list[int] = []  # by number
        self._newest: list[int] = []  # by number: its last spelling
        self._shown: dict[int, str] = {}
        self._sorted_keys: list[str] | None = None

        self.spellings: list[str] = []  # they have numbers too, by which these four lists go
        self._tags: list[int] = []
        self._uses: list[int] = []
        self._earlier: list[int] = []  # the same tag's spelling before this one
        self._by_spelling: dict[str, int] = {}  # of living tags only

    @classmethod
    def of(cls, spellings: Sequence[str], uses: Array) -> tuple[Self, Array]:
        """As if these spellings were added so often. Their tags' numbers come with it."""
        own = cls()
        own.spellings, own._uses, numbers = list(spellings), uses.tolist(), own.numbers
        own._by_spelling = dict(zip(spellings, range(len(spellings)), strict=True))
        require(uses.all() and len(own._by_spelling) == len(spellings), "spellings")
        own._tags = [numbers.setdefault(key, len(numbers)) for key in tag_keys(spellings)]
        tags = np.array(own._tags, np.int32)
        own.keys, own._totals = list(numbers), np.bincount(tags, uses).astype(np.int64).tolist()
        order, counts = np.argsort(tags, kind="stable"), np.bincount(tags)
        earlier, ends = np.empty_like(order), counts.cumsum()
        earlier[order] = np.roll(order, 1)
        earlier[order[ends - counts]] = _NONE
        own._newest, own._earlier = order[ends - 1].tolist(), earlier.tolist()
        return own, tags

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, spellings: Sequence[str]) -> tuple[list[int], list[int]]:
        """Count a use of each spelling. It returns their tags' numbers, and their own."""
        known, uses, totals = self._by_spelling, self._uses, self._totals
        spelled = [known[each] if each in known else self._number(each) for each in spellings]
        tags = list(map(self._tags.__getitem__, spelled))
        for number, tag in zip(spelled, tags, strict=True):
            uses[number] += 1
            totals[tag] += 1
        for tag in tags if self._shown else ():
            self._shown.pop(tag, None)
        return tags, spelled

    def remove(self, spelling: int) -> None:
        """Take back one use of the spelling with this number."""
        tag = self._tags[spelling]
        self._uses[spelling] -= 1
        self._totals[tag] -= 1
        self._shown.pop(tag, None)
        if not self._totals[tag]:
            del self.numbers[key := self.keys[tag]]
            for each in self._spellings_of(tag):
                del self._by_spelling[self.spellings[each]]
            if self._sorted_keys is not None:
                del self._sorted_keys[bisect_left(self._sorted_keys, key)]

    def uses(self, number: int) -> int:
        return self._totals[number]

    def shown(self, number: int) -> str:
        """The tag as people see it, with its sign."""
        if number not in self._shown:
            uses, newest = self._uses, self._newest[number]
            spelling = self.spellings[newest]
            if self._earlier[newest] != _NONE:  # most have only the one
                used = {self.spellings[n]: uses[n] for n in self._spellings_of(number) if uses[n]}
                spelling = preferred_spelling(used)
            self._shown[number] = "#" + spelling
        return self._shown[number]

    def starting_with(self, prefix: str) -> list[int]:
        """The numbers of the tags whose keys start with `prefix`."""
        if self._sorted_keys is None:
            self._sorted_keys = sorted(self.numbers)
        keys = self._sorted_keys
        onwards = map(keys.__getitem__, range(bisect_left(keys, prefix), len(keys)))
        return [self.numbers[key] for key in takewhile(lambda k: k.startswith(prefix), onwards)]

    def _number(self, spelling: str) -> int:
        """Give a new spelling its number, and its tag too if that is new."""
        (key,), number = tag_keys([spelling]), len(self.spellings)
        tag = self.numbers.setdefault(key, len(self.keys))
        if tag == len(self.keys):
            self.keys.append(key)
            self._totals.append(0)
            self._newest.append(_NONE)
            if self._sorted_keys is not None:
                insort(self._sorted_keys, key)
        self._tags.append(tag)
        self._uses.append(0)
        self._earlier.append(self._newest[tag])
        self._newest[tag] = self._by_spelling[spelling] = number
        self.spellings.append(spelling)
        return number

    def _spellings_of(self, tag: int) -> Iterator[int]:
        spelling = self._newest[tag]
        while spelling != _NONE:
            yield spelling
            spelling = self._earlier[spelling]
