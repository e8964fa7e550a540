"""From drafts to their candidates and signals, reading nothing but the index."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, Record, kernel, part, prefetch, quick_exp, record
from tagsmith.methods.blend.batch import Batch
from tagsmith.methods.blend.index import Index
from tagsmith.methods.blend.phrases import gather_phrases
from tagsmith.methods.blend.signals import (
    NAMES,
    SIGNALS,
    describe_draft,
    describe_evidence,
    describe_phrase,
    describe_rival,
    describe_tag,
)
from tagsmith.methods.blend.terms import list_terms, prefetch_term, tokens_of, use_key
from tagsmith.methods.blend.votes import gather_votes
from tagsmith.methods.blend.workspace import CANDIDATES, Workspace, evidence_for, keep_best
from tagsmith.methods.protocol import NO_TAG
from tagsmith.post import Post

# A known tag; or NO_TAG, and the batch's first and last tokens of a new one.
CANDIDATE = record(shape="i8", tag="i4", first="i4", last="i4", is_filled="?")
TYPED = -1  # in place of a voter
ANY_TAG = np.zeros(0, np.int32)


class Advice(NamedTuple):
    """What a source outside the index, such as an encoder, has to say about some drafts."""

    hints: Array  # for each draft, tags that deserve a place among its candidates, or NO_TAG
    signals: Callable[[Array], Array | None] = lambda found: None  # further ones, for candidates


# It is given drafts, and for each how many of the table's rows it may look at.
Adviser = Callable[[Sequence[Post], Array], Advice]


def no_advice(drafts: Sequence[Post], moments: Array | None = None) -> Advice:
    return Advice(np.zeros((len(drafts), 0), np.int32))


class Candidates(NamedTuple):
    """A row for each draft, with a column for each candidate."""

    hints: Array
    found: Array
    signals: Array

    @classmethod
    def room_for(cls, advice: Advice) -> "Candidates":
        shape = len(advice.hints), CANDIDATES
        return cls(advice.hints, np.zeros(shape, CANDIDATE), np.empty(shape, SIGNALS))

    def inputs(self, further: Array | None) -> Array:
        """For the ranker, by draft, candidate and signal. It spends the signals."""
        own = self.signals.view(np.float32).reshape(*self.found.shape, len(NAMES))
        own += 1
        np.log(own, out=own)
        return own if further is None else np.concatenate([own, further], axis=2)


@kernel
def find_candidates(
    index: Index,
    batch: Batch,
    start: int,
    stop: int,
    among: Array,
    work: Workspace,
    out: Candidates,
) -> None:
    """Fill rows `start` to `stop` of `out`."""
    draft = work.draft[0]
    for i in range(start, stop):
        head, tokens = batch.heads[i], tokens_of(batch, i)
        typed = batch.tags[batch.tag_bounds[i] : batch.tag_bounds[i + 1]]
        gather_votes(index, work.keys[: list_terms(batch, i, True, work.keys)], head.author, work)
        coined = gather_phrases(index, tokens, batch.letters, work)
        for tag in out.hints[i]:
            if tag != NO_TAG:
                evidence_for(draft, work.places, work.evidence, tag).hinted = 1
        known = _shortlist(index, typed, among, work)

        _clear(out.signals[i, :1].view(np.int32))
        describe_draft(index, head, typed, draft, out.signals[i, 0])
        for rival in work.known[:known]:
            evidence = work.evidence[rival.item]
            prefetch_term(index.terms, use_key(head.author, evidence.tag))
            prefetch(index.tag_letters, index.tags[evidence.tag].first_letter)
            describe_rival(evidence, draft, out.signals[i, 0])
        for place in range(CANDIDATES):
            out.signals[i, place] = out.signals[i, 0]
            out.found[i, place].tag = NO_TAG
        for place in range(known + coined):
            found, signals = out.found[i, place], out.signals[i, place]
            found.is_filled = True
            if place < known:
                evidence = work.evidence[work.known[place].item]
                found.tag, number = evidence.tag, evidence.phrase - 1
                describe_evidence(evidence, draft, place, signals)
                describe_tag(index, evidence.tag, head.author, work.grams, signals)
            else:
                number = work.coined[place - known].item
            if number >= 0:
                phrase, offset = work.phrases[number], batch.token_bounds[i]
                found.shape = phrase.shape
                found.first, found.last = offset + phrase.first, offset + phrase.last
                describe_phrase(phrase, tokens, work.words, signals)

        for evidence in work.evidence[: draft.evidence]:
            work.places[evidence.tag] = 0
        _clear(work.evidence[: draft.evidence].view(np.int32))
        _clear(work.draft.view(np.int32))


@part
def _shortlist(index: Index, typed: Array, among: Array, work: Workspace) -> int:
    """Put the most promising known tags in `work.known`, and return their number."""
    draft, totals = work.draft[0], index.totals[0]
    for tag in typed:
        evidence_for(draft, work.places, work.evidence, tag).voter = TYPED
    for tag in among:
        evidence_for(draft, work.places, work.evidence, tag)
    count = 0
    for i in range(len(among) or draft.evidence):
        count = _offer(index, work.places[among[i]] - 1 if len(among) else i, count, work)

    # Few of the tags that have links alone can beat those, so they get evidence only if they do.
    total, least = np.float32(0), _least(work.known, count, among)
    for linked in work.linked[: draft.linked]:
        cell = work.by_links[linked]
        if not totals.dead_tags or index.tags[linked].uses:
            total += quick_exp(cell.linear) - np.float32(1)
        if _linked_promise(cell) > least and not work.places[linked]:
            evidence_for(draft, work.places, work.evidence, int(np.int64(linked)))
            count = _offer(index, draft.evidence - 1, count, work)
            least = _least(work.known, count, among)
        cell.linear = cell.lasting_share = cell.root_share = cell.linked = 0
    draft.linear_total = max(total + totals.tags, 1)
    return count


@part
def _least(known: Array, count: int, among: Array) -> float:
    """The promise that a further tag must beat."""
    return math.inf if len(among) else known[-1].value if count == len(known) else -math.inf


@part
def _offer(index: Index, place: int, count: int, work: Workspace) -> int:
    evidence = work.evidence[place]
    cell = work.by_links[evidence.tag]
    promise = _linked_promise(cell) + _promise(evidence)
    is_promising = count < len(work.known) or promise > work.known[count - 1].value
    if not is_promising or evidence.voter == TYPED or not index.tags[evidence.tag].uses:
        return count
    evidence.linear, evidence.lasting_share = cell.linear, cell.lasting_share
    evidence.root_share, evidence.linked = cell.root_share, cell.linked
    return keep_best(work.known, count, promise, place)


@part
def _linked_promise(cell: Record) -> float:
    return np.float32(0.1) * cell.linear + np.float32(0.2) * cell.lasting_share


@part
def _promise(e: Record) -> float:
    """A rough score, only good enough to tell the best few dozen from the other thousand."""
    return (
        0.2 * (e.by_words + e.by_pairs + e.by_names)
        + 0.4 * e.by_tag_words
        + 1.0 * e.by_typed_tags
        + 1.0 * e.by_fresh_posts
        + 1.0 * (e.by_neighbours + e.by_fresh_neighbours + e.by_own_neighbours)
        + 4.0 * e.habit
        + 2.0 * e.fresh_habit
        + 2.0 * (e.trend + e.fresh_trend)
        + 1.0 * e.season
        + 0.5 * ((e.phrase > 0) + e.hinted)
    )


@part
def _clear(raw: Array) -> None:
    for i in range(len(raw)):
        raw[i] = 0
