"""The one list of sources. The signals, their records and the compiled steps derive from it."""

from typing import Any

import numpy as np

from tagsmith.jit import in_turn
from tagsmith.methods.blend.evidence import (
    calendar,
    camps,
    facts,
    habit,
    history,
    lexicon,
    linear,
    meaning,
    neighbours,
    overlap,
    phrases,
    series,
    subjects,
    topicality,
    trends,
    votes,
)
from tagsmith.methods.blend.evidence.source import Signal
from tagsmith.support.arrays import in_whole_lines, record

# In the order of their reasons, the most telling first. One may read what those before it wrote.
# `phrases` is first: its `gather` needs `work.values` as its `prepare` left it, and no proposals.
SOURCES = [
    phrases.SOURCE,
    habit.SOURCE,
    votes.SOURCE,
    linear.SOURCE,
    lexicon.SOURCE,
    neighbours.SOURCE,
    series.SOURCE,
    trends.SOURCE,
    calendar.SOURCE,
    history.SOURCE,
    camps.SOURCE,
    meaning.SOURCE,
    overlap.SOURCE,
    subjects.SOURCE,
    topicality.SOURCE,
    facts.SOURCE,
]


def _declared(part: str) -> dict[str, Any]:
    pairs = [pair for source in SOURCES for pair in getattr(source, part).items()]
    assert len(dict(pairs)) == len(pairs), f"two sources declare one name in {part}"
    return dict(pairs)


OF_DRAFT: dict[str, Signal] = _declared("of_draft")
GATHERED: dict[str, Signal] = _declared("gathered")
OF_CANDIDATE: dict[str, Signal] = GATHERED | _declared("of_candidate")
assert len(OF_DRAFT | OF_CANDIDATE) == len(OF_DRAFT) + len(GATHERED) + len(
    _declared("of_candidate")
)

# The signals come first in each record, so that they can be read as one run of numbers.
DRAFT = record(
    **dict.fromkeys(OF_DRAFT, "f4"), evidence="i8", proposed="i8", **_declared("draft_fields")
)
EVIDENCE = in_whole_lines(
    record(
        **dict.fromkeys(GATHERED, "f4"),
        priority="f4",  # in the shortlist, beyond its signals'
        tag="i4",
        is_wanted="i4",  # by a caller who names the tags to choose among
        **_declared("evidence_fields"),
    )
)
SIGNALS = record(**dict.fromkeys(OF_CANDIDATE, "f4"))
DRAFT_SCALES, CANDIDATE_SCALES = (
    np.array([signal.scale for signal in part.values()], np.float32)
    for part in (OF_DRAFT, OF_CANDIDATE)
)
PRIORITIES = np.zeros(EVIDENCE.itemsize // 4, np.float32)  # by its place in the record
PRIORITIES[: len(GATHERED) + 1] = [*(signal.priority for signal in GATHERED.values()), 1]

gather_all = in_turn(
    [source.prepare for source in SOURCES if source.prepare]
    + [source.gather for source in SOURCES if source.gather]
)
describe_all = in_turn([source.describe for source in SOURCES if source.describe])
