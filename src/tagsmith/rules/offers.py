"""Tags as they would be suggested now: their spelling and what the rules say, as a table."""

import threading
from itertools import repeat
from typing import TYPE_CHECKING

import numpy as np

from tagsmith.posts.constants import NO_TAG
from tagsmith.support.arrays import Array, grown, record
from tagsmith.text.keys import skeletons, tag_keys
from tagsmith.text.platforms import Platform

if TYPE_CHECKING:
    from tagsmith.rules.policy import Policy

OFFER = record(
    meant="i8",  # a hash of the key that aliases share
    likeness="i8",  # a hash that tags too like each other share
    tag="i4",  # or NO_TAG
    length="i4",  # that it adds to a post on the platform
    is_barred="?",
    is_unfit="?",  # for an author who has never used it
)


class Offers:
    """Rows are worked out when first asked for, many at once. Threads may share it."""

    def __init__(self, policy: "Policy", as_is: bool, platform: Platform | None) -> None:
        self._policy, self._as_is, self._platform = policy, as_is, platform
        self.rows, self.shown = np.empty(64, OFFER), np.empty(64, object)
        self.meant = [""]  # keys, beside the rows. Row 0 stands for one that is still to come.
        self._by_tag = np.zeros(len(policy.table.vocabulary.keys) + 1, np.int32)  # NO_TAG is last
        self._by_spelling: dict[str, int] = {}
        self._lock = threading.Lock()

    def numbers(self, tags: Array, spellings: list[str]) -> Array:
        """Of these tags' rows. For each that is `NO_TAG`, the next of `spellings` stands in."""
        numbers, by_spelling = self._by_tag[tags].astype(np.int64), self._by_spelling
        if not len(lacking := (numbers == 0).nonzero()[0]):
            return numbers
        asked = tags[lacking]
        known = list(set(asked.tolist()) - {NO_TAG})
        unseen = [spelling for spelling in dict.fromkeys(spellings) if spelling not in by_spelling]
        if known or unseen:
            self._add(known, unseen)
        found = self._by_tag[asked]
        found[asked == NO_TAG] = list(map(by_spelling.__getitem__, spellings))
        numbers[lacking] = found
        return numbers

    def _add(self, known: list[int], unseen: list[str]) -> None:
        policy, platform, vocabulary = self._policy, self._platform, self._policy.table.vocabulary
        keys = list(map(vocabulary.keys.__getitem__, known))
        meant = policy.meant(keys + tag_keys(unseen))
        tags, shown = self._named(meant, keys + unseen)
        rows = np.zeros(len(meant), OFFER)
        rows["tag"], rows["meant"] = tags, list(map(hash, meant))
        rows["likeness"] = rows["meant"] if self._as_is else list(map(hash, skeletons(meant)))
        if barred := policy.barred(meant):
            rows["is_barred"][barred] = True
        if not self._as_is and (unfit := policy.unfit(meant, shown)):
            rows["is_unfit"][unfit] = True
        if platform:
            rows["is_barred"] |= [not platform.accepts(tag) for tag in shown]
            shown = list(map(platform.written, shown))
            rows["length"] = [platform.length(" " + tag) for tag in shown]
        with self._lock:
            start, end = len(self.meant), len(self.meant) + len(meant)
            if end > len(self.rows):
                self.rows, self.shown = grown(self.rows, 2 * end), np.resize(self.shown, 2 * end)
            self.rows[start:end], self.shown[start:end] = rows, shown
            self.meant += meant
        self._by_tag[known] = np.arange(start, start + len(known))
        self._by_spelling.update(zip(unseen, range(start + len(known), end), strict=True))

    def _named(self, keys: list[str], spellings: list[str]) -> tuple[list[int], list[str]]:
        """Each key's tag, and how to show it: as the rules do, else the community, else given."""
        policy, vocabulary = self._policy, self._policy.table.vocabulary
        tags = list(map(vocabulary.numbers.get, keys, repeat(NO_TAG)))
        shown = [
            "#" + spelling if tag == NO_TAG else vocabulary.shown(tag)
            for tag, spelling in zip(tags, spellings, strict=True)
        ]
        for at, key in enumerate(keys if policy.spellings else ()):
            if spelling := policy.spellings.get(key):
                shown[at] = "#" + spelling
                if tags[at] == NO_TAG and (alias := policy.most_used(key)) is not None:
                    tags[at] = alias  # the community knows it by another name
        return tags, shown
