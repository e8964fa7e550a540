"""What is asked of the sources, and the candidates that come back."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tagsmith.methods.blend.evidence import sources
from tagsmith.methods.blend.evidence.source import CANDIDATE
from tagsmith.methods.blend.ranker.network import LARGEST, UNIT, Inputs
from tagsmith.post import Post
from tagsmith.support.arrays import Array

NO_NUMBERS = np.zeros(0, np.int32)


class Wanted(NamedTuple):
    """Which tags a caller can use."""

    tags: Array  # the community's, or empty for all
    entries: Array  # the lexicon's table
    is_allowed: Array  # by entry
    further_entries: Array  # to propose whatever the words say, as when completing


class Hints(NamedTuple):
    """What a source outside the index, such as an encoder, has to say about some drafts."""

    tags: Array  # for each draft, those that deserve a place among its candidates, or NO_TAG
    entries: Array  # the same, of the lexicon
    signals: Callable[[Array], Array] | None = None  # further ones, for the candidates found


# It is given drafts, and for each how many of the table's rows it may look at.
Hinter = Callable[[Sequence[Post], Array], Hints]


def no_hints(drafts: Sequence[Post], moments: Array | None = None) -> Hints:
    """Those of `blend` itself."""
    none = np.zeros((len(drafts), 0), np.int32)
    return Hints(none, none)


class Candidates(NamedTuple):
    """A row for each draft, whose first `counts` columns are filled."""

    hinted_tags: Array
    hinted_entries: Array
    found: Array
    counts: Array
    of_draft: Array  # signals, as the ranker reads them
    of_candidate: Array
    scores: Array

    @classmethod
    def room_for(cls, hints: Hints, columns: int, scored: bool = False) -> "Candidates":
        """If they are `scored` as they are found, their signals needn't be kept."""
        rows, kept = len(hints.tags), 1 if scored else len(hints.tags)
        found = np.empty((rows, columns), CANDIDATE)
        of_draft = np.empty((kept, len(sources.OF_DRAFT)), np.int16)
        of_candidate = np.empty((kept, columns, len(sources.OF_CANDIDATE)), np.int16)
        scores = np.empty((rows * scored, columns), np.float32)
        return cls(*hints[:2], found, np.empty(rows, np.int32), of_draft, of_candidate, scores)

    def inputs(self, hints: Hints) -> Inputs:
        """For the ranker."""
        own = self.of_candidate
        if hints.signals:
            further = np.clip(hints.signals(self.found) / UNIT, -LARGEST, LARGEST)
            own = np.concatenate([own, further.astype(np.int16)], axis=2)
        return Inputs(self.of_draft, own, self.counts)

    def squashed(self, name: str) -> Array:
        """A signal as the ranker reads it: by draft, and for a candidate's by candidate too."""
        if name in sources.OF_DRAFT:
            return self.of_draft[:, list(sources.OF_DRAFT).index(name)]
        return self.of_candidate[..., list(sources.OF_CANDIDATE).index(name)]

    def has(self, name: str) -> Array:
        """Where a signal is above zero."""
        return self.squashed(name) > 0

    def signal(self, name: str) -> Array:
        """In its own units."""
        squashed, declared = UNIT * self.squashed(name), sources.OF_DRAFT | sources.OF_CANDIDATE
        return np.sign(squashed) * np.expm1(np.abs(squashed)) / declared[name].scale
