"""From drafts to their candidates and signals, reading nothing but the index."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, Record, kernel, part, record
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
from tagsmith.methods.blend.terms import list_terms, tokens_of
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
    signals: Callable[[Array], Array] | None = None  # further ones, given the candidates found


# It is given drafts, and for each how many of the table's rows it may look at.
Adviser = Callable[[Sequence[Post], Array], Advice]


def no_advice(drafts: Sequence[Post], moments: Array) -> Advice:
    return Advice(np.zeros((len(drafts), 0), np.int32))


class Candidates(NamedTuple):
    """A row for each draft, with a column for each candidate."""

    hints: Array
    found: Array
    signals: Array

    @classmethod
    def room_for(cls, advice: Advice) -> "Candidates":
        shape = len(advice.hints), CANDIDATES
        return cls(advice.hints, np.zeros(shape, CANDIDATE), np.zeros(shape, SIGNALS))

    def inputs(self, advice: Advice) -> Array:
        """For the ranker, by draft, candidate and signal. It spends the signals."""
        own = self.signals.view(np.float32).reshape(*self.found.shape, len(NAMES))
        own += 1
        np.log(own, out=own)
        return np.concatenate([own, advice.signals(self.found)], axis=2) if advice.signals else own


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

        describe_draft(index, head, typed, draft, out.signals[i, 0])
        for rival in work.known[:known]:
            describe_rival(work.evidence[rival.item], draft, out.signals[i, 0])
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
    draft, count = work.draft[0], 0
    scored = 0
    for evidence in work.evidence[: draft.evidence]:
        if evidence.linear != 0 and index.tags[evidence.tag].uses:
            draft.linear_total += math.exp(min(evidence.linear, np.float32(40)))
            scored += 1
    draft.linear_total += max(index.totals[0].tags - scored, 1)

    for tag in typed:
        evidence_for(draft, work.places, work.evidence, tag).voter = TYPED
    for tag in among:
        evidence_for(draft, work.places, work.evidence, tag)
    for i in range(len(among) or draft.evidence):
        place = work.places[among[i]] - 1 if len(among) else i
        evidence = work.evidence[place]
        promise = _promise(evidence)
        is_promising = count < len(work.known) or promise > work.known[count - 1].value
        if is_promising and evidence.voter != TYPED and index.tags[evidence.tag].uses:
            count = keep_best(work.known, count, promise, place)
    return count


@part
def _promise(e: Record) -> float:
    """A rough score, only good enough to tell the best few dozen from the other thousand."""
    return (
        0.1 * e.linear
        + 0.2 * e.lasting_share
        + 0.2 * (e.by_words + e.by_pairs + e.by_names)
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
