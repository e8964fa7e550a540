"""Tags as they would be suggested now: their spelling and what the rules say, as a table."""

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from tagsmith.posts.constants import NO_TAG
from tagsmith.support.arrays import Array, grown, record
from tagsmith.text.keys import tag_key
from tagsmith.text.platforms import Platform

if TYPE_CHECKING:
    from tagsmith.rules.policy import Policy

Name = int | str  # a known tag's number, or any tag's spelling
OFFER = record(
    meant="i8",  # a hash of the key that aliases share
    likeness="i8",  # a hash that tags too like each other share
    tag="i4",  # or NO_TAG
    length="i4",  # that it adds to a post on the platform
    is_barred="?",
    is_unfit="?",  # for an author who has never used it
)


class Offers(dict[Name, int]):
    """From a name to its row, which is worked out when first asked for. Threads may share it."""

    def __init__(self, policy: "Policy", as_is: bool, platform: Platform | None) -> None:
        self._policy, self._as_is, self._platform = policy, as_is, platform
        self.rows = np.empty(16, OFFER)
        self.meant: list[str] = []  # keys, beside the rows
        self.shown: list[str] = []
        self._lock = threading.Lock()

    def numbers(self, names: Iterable[Name]) -> Array:
        """Of their rows."""
        return np.fromiter(map(self.__getitem__, names), np.int64)

    def __missing__(self, name: Name) -> int:
        policy, platform, vocabulary = self._policy, self._platform, self._policy.table.vocabulary
        key = tag_key(name) if isinstance(name, str) else vocabulary.keys[name]
        meant, spelling, skeleton, is_barred = policy.verdict(key)
        tag = vocabulary.numbers.get(meant, NO_TAG)
        if tag == NO_TAG and spelling and (alias := policy.most_used(meant)) is not None:
            tag = alias  # the community knows it by another name
        if spelling or tag == NO_TAG:
            shown = "#" + (spelling or (name if isinstance(name, str) else key))
        else:
            shown = vocabulary.shown(tag)
        is_unfit = not (self._as_is or is_barred) and policy.is_unfit(meant, shown)
        length, likeness = 0, meant if self._as_is else skeleton
        if platform:
            is_barred, shown = is_barred or not platform.accepts(shown), platform.written(shown)
            length = platform.length(" " + shown)
        with self._lock:
            number = len(self.shown)
            self.rows = grown(self.rows, number + 1)
            self.rows[number] = hash(meant), hash(likeness), tag, length, is_barred, is_unfit
            self.meant.append(meant)
            self.shown.append(shown)
        return self.setdefault(name, number)
