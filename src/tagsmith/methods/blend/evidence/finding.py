"""Runs the sources over drafts: gather evidence, shortlist the tags, and describe each."""

import numpy as np

from tagsmith.jit import clear, inline, kernel, lightened, prefetch, quick_log, viewed
from tagsmith.jit.simd import WIDTH
from tagsmith.lexicon.tables import ENTRY
from tagsmith.methods.blend.evidence import sources
from tagsmith.methods.blend.evidence.candidates import NO_NUMBERS, Candidates, Wanted, no_hints
from tagsmith.methods.blend.evidence.shortlist import shortlist
from tagsmith.methods.blend.evidence.source import COMMUNITY, Draft, evidence_for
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
from tagsmith.methods.blend.index.terms import rarity
from tagsmith.methods.blend.ranker.network import (
    BLOCK,
    LARGEST,
    NO_NETWORK,
    UNIT,
    Network,
    forwards,
)
from tagsmith.methods.protocol import NO_TAG
from tagsmith.support.arrays import Array
from tagsmith.text.scanner import Scan

_GATHERED = len(sources.GATHERED)
_TILED_SCALES = np.tile(sources.CANDIDATE_SCALES, BLOCK)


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
    """Fill rows `start` to `stop` of `out`. Scoring at once keeps the signals in the cache."""
    for i in range(start, stop):
        hinted = out.hinted_entries[i]
        parts = Draft(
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
        draft = lightened(parts)
        _count_terms(index, work.slots[: look_up(index, drafts, i, work.slots)], work)
        gather_all((index, draft, work))
        for tag in out.hinted_tags[i]:
            if tag != NO_TAG:
                evidence_for(work, tag).priority += 1

        count = out.counts[i] = shortlist(index, draft, wanted.tags, work, out.found[i])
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
