"""What a source of evidence is. docs/architecture.md shows how to add one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from tagsmith.jit import inline
from tagsmith.lexicon.tables import NO_ENTRY
from tagsmith.methods.protocol import NO_TAG
from tagsmith.support.arrays import Array, Record, record

if TYPE_CHECKING:
    from tagsmith.methods.blend.evidence.explanation import Explanation

COMMUNITY, LEXICON, OWN_WORDS, SERIES = range(4)  # where a candidate comes from
NONE = -1
MINUTES = 600.0  # the unit of ages
CANDIDATE = record(
    letter_hash="i8",
    tag="i4",  # or NO_TAG
    entry="i4",  # in the lexicon, or NO_ENTRY
    place="i4",  # of its evidence, for a tag of the community's
    number="i4",  # a year or the next in a series, to write in place of the tag's own, or 0
    origin="i1",
    match="i1",  # among the draft's, or NONE
    phrase="i2",  # that spells it, or NONE
    first="i2",  # that phrase's tokens
    last="i2",
)


class Signal(NamedTuple):
    """A number that the ranker reads, as log(1 + scale * |value|) with the value's sign."""

    scale: float = 1.0  # so that 1 is about the least that matters
    priority: float = 0.0  # what a gathered one counts for in the shortlist
    revision: int = 1  # raise it with the meaning, and rankers from before give it no weight


@dataclass(frozen=True)
class Source:
    """Its signals and fields are by name, and start at zero for each draft.

    `prepare(index, draft, work)` runs first, and may start loading what the source will read.
    `gather(index, draft, work)` writes `work.draft[0]`, adds to any tag's
    `evidence_for`, and may `propose` tags that the community lacks. Once the candidates are chosen,
    `describe(index, draft, work, candidates)` writes `work.signals[i]` for each.
    """

    of_draft: Mapping[str, Signal] = field(default_factory=dict)  # in `work.draft[0]`
    gathered: Mapping[str, Signal] = field(default_factory=dict)  # in a tag's evidence
    of_candidate: Mapping[str, Signal] = field(default_factory=dict)  # in `work.signals[i]`
    draft_fields: Mapping[str, Any] = field(default_factory=dict)  # beside those, for its own use
    evidence_fields: Mapping[str, Any] = field(default_factory=dict)
    prepare: Callable[..., None] | None = None
    gather: Callable[..., None] | None = None
    describe: Callable[..., None] | None = None
    reason: Callable[["Explanation"], str | None] | None = None


class Draft(NamedTuple):
    """One draft's part of an `Encoded`, with the lexicon's entries and the caller's choice."""

    head: Record
    typed: Array  # the numbers of its own tags
    tokens: Array
    words: Array  # beside them
    letters: Array
    keys: Array  # of its terms
    rarities: Array  # beside them, in the language at large
    reading: Record
    matches: Array
    vector: Array
    entries: Array
    is_allowed: Array  # by entry: whether it may be proposed
    further_entries: Array  # to propose, whatever the words say


@inline
def evidence_for(work: Any, tag: int) -> Record:
    """What speaks for one of the community's tags. Asking makes it a possible candidate."""
    # Whether a tag is new is a coin toss, so arithmetic beats a branch.
    draft, place = work.draft[0], work.places[tag]
    draft.evidence += place == 0
    place += (place == 0) * draft.evidence
    work.places[tag] = place
    found = work.evidence[place - 1]
    found.tag = tag
    return found


@inline
def propose(work: Any, origin: int, letter_hash: int) -> Record:
    """The candidate for a tag that the community lacks. Two sources may propose the same."""
    draft = work.draft[0]
    for candidate in work.proposed[: draft.proposed]:
        if candidate.letter_hash == letter_hash:
            return candidate
    candidate = work.proposed[draft.proposed]
    draft.proposed += 1
    start_candidate(candidate, origin, letter_hash)
    return candidate


@inline
def start_candidate(candidate: Record, origin: int, letter_hash: int) -> None:
    """With nothing else known of it."""
    candidate.origin, candidate.letter_hash, candidate.number = origin, letter_hash, 0
    candidate.tag, candidate.entry = NO_TAG, NO_ENTRY
    candidate.place = candidate.match = candidate.phrase = candidate.first = candidate.last = NONE
