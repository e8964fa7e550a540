"""Runs the sources over drafts: gather evidence, shortlist the tags, and describe each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tagsmith.jit import clear, inline, kernel, lightened, prefetch, quick_log, viewed
from tagsmith.jit.highest import keep_highest
from tagsmith.jit.simd import WIDTH, load, spread, sum_of, where
from tagsmith.lexicon.tables import ENTRY
from tagsmith.methods.blend.evidence import sources
from tagsmith.methods.blend.evidence.limits import MOST_COINED, MOST_FROM_LEXICON
from tagsmith.methods.blend.evidence.source import (
    CANDIDATE,
    COMMUNITY,
    LEXICON,
    Draft,
    evidence_for,
    start_candidate,
)
from tagsmith.methods.blend.evidence.sources import describe_all, gather_all
from tagsmith.methods.blend.evidence.workspace import Workspace, workspace_for
from tagsmith.methods.blend.index.encoding import (
    HEAD,
    Encoded,
    keys_of,
    tags_in,
    tokens_of,
    words_of,
)
from tagsmith.methods.blend.index.layout import Index, empty_index
from tagsmith.methods.blend.index.postings import look_up
from tagsmith.methods.blend.index.terms import prefetch_term, rarity, use_key
from tagsmith.methods.blend.ranker.network import (
    BLOCK,
    LARGEST,
    NO_NETWORK,
    UNIT,
    Inputs,
    Network,
    forwards,
)
from tagsmith.methods.protocol import NO_TAG
from tagsmith.post import Post
from tagsmith.support.arrays import Array
from tagsmith.text.scanner import Scan

NO_NUMBERS = np.zeros(0, np.int32)
_GATHERED = len(sources.GATHERED)
_TILED_SCALES = np.tile(sources.CANDIDATE_SCALES, BLOCK)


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


def find_none() -> None:
    """Call `find_candidates` on no drafts, which needs no other kernel, so as to compile it."""
    index, scanned = empty_index(), Scan.room_for(0, 0)
    drafts = Encoded.room_for(scanned, np.empty(0, HEAD), NO_NUMBERS, NO_NUMBERS, 0, False)
    wanted = Wanted(NO_NUMBERS, np.empty(0, ENTRY), np.empty(0, np.bool_), NO_NUMBERS)
    out = Candidates.room_for(no_hints([]), BLOCK)
    find_candidates(index, drafts, 0, 0, wanted, NO_NETWORK, workspace_for(index), out)


@kernel
def find_candidates(
    index: Index,
    drafts: Encoded,
    start: int,
    stop: int,
    wanted: Wanted,
    network: Network,
    work: Workspace,
    out: Candidates,
) -> None:
    """Fill rows `start` to `stop` of `out`."""
    for i in range(start, stop):
        hinted = out.hinted_entries[i]
        draft = lightened(
            Draft(
                drafts.heads[i],
                tags_in(drafts, i),
                tokens_of(drafts, i),
                words_of(drafts, i),
                drafts.letters,
                keys_of(drafts, i),
                drafts.rarities[drafts.key_bounds[i] :],
                drafts.readings[i],
                drafts.matches[i][: drafts.readings[i].matches],
                drafts.vectors[i],
                wanted.entries,
                wanted.is_allowed,
                wanted.further_entries if len(wanted.further_entries) else hinted,
            )
        )
        _count_terms(index, work.slots[: look_up(index, drafts, i, work.slots)], work)
        gather_all((index, draft, work))
        for tag in out.hinted_tags[i]:
            if tag != NO_TAG:
                evidence_for(work, tag).priority += 1

        count = out.counts[i] = _shortlist(index, draft, wanted.tags, work, out.found[i])
        _start_signals(out.found[i][:count], work)
        describe_all((index, draft, work, out.found[i][:count]))
        row = i % len(out.of_draft)
        of_draft, of_candidate = out.of_draft[row], out.of_candidate[row]
        _squash(viewed(work.draft, np.float32), sources.DRAFT_SCALES, of_draft)
        for place in range(0, len(of_candidate), BLOCK):
            signals = viewed(work.signals[place:], np.float32)
            _squash(signals, _TILED_SCALES, viewed(of_candidate[place:], np.int16))
        if len(out.scores):
            forwards(of_draft, of_candidate, count, network, work.layers, out.scores[i])

        used = work.evidence[: work.draft[0].evidence]
        for evidence in used:
            work.places[evidence.tag] = 0
        clear(used)
        clear(work.draft)
        clear(work.signals[:count])


@inline
def _count_terms(index: Index, slots: Array, work: Workspace) -> None:
    for at, slot in enumerate(slots):
        term = index.terms[slot]
        work.counts[at] = term.count
        prefetch(index.postings, term.start + max(term.count - WIDTH, 0))
    posts = index.totals[0].posts
    for at in range(len(slots)):
        work.rarities[at] = rarity(work.counts[at], posts)


@inline
def _prefetch_tag(index: Index, author: int, tag: int) -> None:
    """What the sources will read to describe it."""
    prefetch_term(index.terms, use_key(author, tag))
    prefetch(index.tag_grams, index.names[tag].first_gram)
    prefetch(index.tags, tag + 1)
    prefetch(index.learned, tag)
    prefetch(index.tag_profiles, tag * WIDTH)


@inline
def _shortlist(index: Index, draft: Draft, among: Array, work: Workspace, out: Array) -> int:
    """Choose among the hundreds of tags that something speaks for, and return how many."""
    for tag in among:
        evidence_for(work, tag).is_wanted = True
    priorities = work.values[: work.draft[0].evidence]
    for place in range(len(priorities)):
        numbers, priority = viewed(work.evidence[place], np.float32), spread(np.float32(0))
        for at in range(0, len(numbers), WIDTH):
            weights = load(sources.PRIORITIES, at)
            priority += where(weights > 0, load(numbers, at), 0) * weights
        priorities[place] = sum_of(priority)
    for place in range(len(priorities) if len(among) else 0):
        priorities[place] = priorities[place] if work.evidence[place].is_wanted else -1
    for tag in draft.typed:
        if work.places[tag]:
            priorities[work.places[tag] - 1] = -1

    count, best = 0, work.ranked[: len(out) - MOST_FROM_LEXICON - MOST_COINED]
    for chosen in best[: keep_highest(work.values, len(priorities), best)]:
        tag = work.evidence[chosen.item].tag
        start_candidate(out[count], COMMUNITY, index.names[tag].letter_hash)
        out[count].tag, out[count].entry, out[count].place = (
            tag,
            index.names[tag].entry,
            chosen.item,
        )
        _prefetch_tag(index, draft.head.author, tag)
        count += index.tags[tag].uses > 0  # a link or a hint may have outlived its tag
    room = len(out) - count
    for proposed in work.proposed[: work.draft[0].proposed]:
        room -= proposed.origin != LEXICON
    for proposed in work.proposed[: work.draft[0].proposed]:
        room -= proposed.origin == LEXICON
        if proposed.origin != LEXICON or room >= 0:
            out[count] = proposed
            count += 1
    for place in range(count, len(out)):
        start_candidate(out[place], COMMUNITY, 0)
    return count


@inline
def _start_signals(candidates: Array, work: Workspace) -> None:
    for i, candidate in enumerate(candidates):
        if candidate.origin == COMMUNITY:
            signals = viewed(work.signals[i], np.float32)
            gathered = viewed(work.evidence[candidate.place], np.float32)
            for at in range(_GATHERED):
                signals[at] = gathered[at]


@inline
def _squash(signals: Array, scales: Array, out: Array) -> None:
    """A logarithm keeps both ends of a wide range apart."""
    for at in range(len(scales)):
        size = quick_log(abs(signals[at]) * scales[at] + np.float32(1)) * np.float32(1 / UNIT)
        size = min(size, np.float32(LARGEST))
        out[at] = np.int32(size if signals[at] >= 0 else -size)
