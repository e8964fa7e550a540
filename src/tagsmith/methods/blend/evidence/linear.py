"""What the linear model's links say: the tags that the draft's terms have long gone with."""

import math
from typing import Any

import numpy as np

from tagsmith.jit import Float, inline, kernel, quick_exp, quick_log
from tagsmith.jit.simd import WIDTH, bits_of, load, trailing_zeros
from tagsmith.methods.blend.evidence.explanation import NEWEST, Explanation
from tagsmith.methods.blend.evidence.source import COMMUNITY, Draft, Signal, Source, evidence_for
from tagsmith.methods.blend.index.encoding import NO_PLACE, Encoded, tokens_of
from tagsmith.methods.blend.index.layout import Index, postings_of
from tagsmith.methods.blend.index.linear import all_telling, list_inputs
from tagsmith.methods.blend.index.links import (
    LANES,
    ROWS,
    choose_leaders,
    place_of,
    sum_links,
    tag_in,
)
from tagsmith.support.arrays import Array, Record
from tagsmith.text import scanner

LEADING_BY_SHARE = 4.0  # what a share counts in a lane's lead, where a weight counts 1
BY_LEAD, LEAST_LEAD = 0.07, 0.25  # what a lead adds to its tag's priority, if it is worth any
SMOOTHING = 0.01
LEAST_LIFT = 3  # how many times likelier a word must make the tag, to be named
LEAST_SHARE = 0.15  # of the word's posts that must have the tag
LEAST_RARITY = 0.1  # in the language at large


@inline
def _prepare(index: Index, draft: Draft, work: Any) -> None:
    slots = work.slots[: len(draft.keys)]
    work.draft[0].inputs = list_inputs(index, slots, draft.rarities, False, work.inputs)


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    """The tag that the links favour in each lane."""
    out, inputs = work.draft[0], work.inputs[: work.draft[0].inputs]
    out.all_telling, telling = all_telling(draft.keys, draft.rarities), np.float32(0)
    for own in inputs:
        telling += own.telling
    out.familiarity = telling / out.all_telling
    out.familiarity_lift = _lift(out.familiarity, index.totals[0].usual_familiarity)
    choose_leaders(index.links, inputs, LEADING_BY_SHARE, work.leaders)
    for row in work.leaders:
        columns = bits_of(load(row.leads) > LEAST_LEAD)
        while columns:
            column, columns = trailing_zeros(columns), columns & columns - 1
            if tag_in(row.codes[column]) >= 0:
                evidence_for(work, tag_in(row.codes[column])).priority += (
                    BY_LEAD * row.leads[column]
                )


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    """Candidates take their lanes in turns. In the first, leaders keep the other lanes."""
    waiting, rows, inputs = 0, (1 << ROWS) - 1, work.inputs[: work.draft[0].inputs]
    for i, candidate in enumerate(candidates):
        waiting |= int(candidate.origin == COMMUNITY) << i
    while rows or waiting:
        others = waiting
        while others:  # the last of each lane stays
            code = index.learned[candidates[trailing_zeros(others)].tag].code
            row, column = place_of(code, ROWS)
            work.leaders[row].codes[column] = code
            rows, others = rows | 1 << row, others & others - 1
        while rows:
            sum_links(index.links, inputs, trailing_zeros(rows), work.leaders[trailing_zeros(rows)])
            rows &= rows - 1
        if not work.draft[0].linear_total:
            _describe_lanes(index.totals[0].tags, work.leaders, work.draft[0])
        others = waiting
        while others:
            i, others = trailing_zeros(others), others & others - 1
            tag = candidates[i].tag
            row, column = place_of(index.learned[tag].code, ROWS)
            if work.leaders[row].codes[column] == index.learned[tag].code:
                _copy_sums(index, tag, work.leaders[row], column, work.draft[0], work.signals[i])
                waiting ^= 1 << i


@inline
def _describe_lanes(tags: int, lanes: Array, out: Record) -> None:
    """Every tag that has no lane scores 0."""
    total, best, telling = np.float32(tags), np.float32(0), np.float32(0)
    for row in lanes:
        for column in range(WIDTH):
            is_taken = np.float32(row.codes[column] >= LANES)
            row.errors[column] = quick_exp(row.linear[column]) * is_taken
            total += row.errors[column] - is_taken
        for column in range(WIDTH):
            best, telling = max(best, row.errors[column]), max(telling, row.telling_share[column])
    out.linear_total = max(total, np.float32(1))
    out.top_linear, out.top_telling = best / out.linear_total, telling


@inline
def _lift(value: Float, usual: Float) -> Float:
    return quick_log((value + np.float32(SMOOTHING)) / (usual + np.float32(SMOOTHING)))


@inline
def _copy_sums(
    index: Index, tag: int, sums: Record, column: int, whole: Record, out: Record
) -> None:
    learned, uses = index.learned[tag], np.float32(index.tags[tag].uses + 2)
    out.predicted, out.usual_linear = learned.predicted, learned.usual_linear
    out.fit, out.usual_fit = sums.fit[column] / whole.all_telling, learned.usual_fit
    out.fit_lift = _lift(out.fit, learned.usual_fit)
    out.tag_familiarity_lift = _lift(whole.familiarity, learned.usual_familiarity)
    out.linear = max(sums.linear[column], np.float32(0))
    out.linear_share = quick_exp(sums.linear[column]) / whole.linear_total
    out.lasting_share = sums.lasting_share[column]
    out.best_lasting_share = sums.best_lasting_share[column]
    out.telling_share = sums.telling_share[column]
    out.best_telling_share = sums.best_telling_share[column]
    out.root_share, out.linked = sums.root_share[column], sums.linked[column]
    out.centroid = sums.centroid[column] / uses
    out.cosine = sums.cosine[column] / math.sqrt(uses)


def _reason(about: Explanation) -> str | None:
    """The two words whose posts have the tag most often."""
    if not len(about.rows):
        return None
    index, encoded, text = about.indexer.index, about.encoded, about.draft.text
    counts = np.zeros((len(encoded.tokens), 2), np.int64)
    _count_shared_posts(index, encoded, about.rows, counts)
    usual = len(about.rows) / max(index.totals[0]["posts"], 1)
    telling: dict[str, float] = {}
    start = end = 0
    for i, (shared, posts) in enumerate(counts.tolist()):
        token, share = encoded.tokens[i], shared / (posts + 2)
        if shared > 1 and share > max(min(LEAST_LIFT * usual, (1 + usual) / 2), LEAST_SHARE):
            if not token["script"]:
                start = token["start"]
            elif end == token["start"]:  # pairs of characters that overlap make one word
                share = max(share, telling.pop(text[start:end].lower(), 0))
            else:
                start = encoded.tokens[i - 1]["start"]
            end = token["end"]
            telling[text[start:end].lower()] = share
    words = sorted(telling, key=telling.__getitem__, reverse=True)[:2]
    return "goes with " + " and ".join(f"'{word}'" for word in words) if words else None


@kernel
def _count_shared_posts(index: Index, encoded: Encoded, rows: Array, counts: Array) -> None:
    """For each word: how many of its newest posts are among `rows`, and out of how many."""
    for i, token in enumerate(tokens_of(encoded, 0)):
        word = encoded.words[i]
        is_word = token.kind == scanner.WORD and word.rarity >= LEAST_RARITY
        if is_word and (token.bond == scanner.GLUED or not token.script):
            # Without spaces, one character says too little.
            place, at = word.pair if token.script else word.plain, 0
            for row in postings_of(index, encoded.keys[place] if place != NO_PLACE else 0)[
                -NEWEST:
            ]:
                while at < len(rows) and rows[at] < row:
                    at += 1
                counts[i, 0] += at < len(rows) and rows[at] == row
                counts[i, 1] += 1


SOURCE = Source(
    of_draft={
        "top_linear": Signal(30),
        "top_telling": Signal(50),
        "familiarity": Signal(30),  # the share of what it says that has been said here
        "familiarity_lift": Signal(3),  # against the usual post's, as a logarithm
    },
    of_candidate={
        "linear": Signal(),
        "linear_share": Signal(3000),
        # index/links.py says what these sum.
        "lasting_share": Signal(100),
        "best_lasting_share": Signal(50),
        "telling_share": Signal(200),
        "best_telling_share": Signal(200),
        "root_share": Signal(10),
        "linked": Signal(3),
        "centroid": Signal(10),
        "cosine": Signal(30),
        "fit": Signal(100),  # the share of what the draft says that has gone with the tag
        "usual_fit": Signal(100),
        "fit_lift": Signal(3),
        "tag_familiarity_lift": Signal(3),  # the draft's, against that of the tag's usual post
        "predicted": Signal(30),
        "usual_linear": Signal(),
    },
    draft_fields={"inputs": "i8", "linear_total": "f4", "all_telling": "f4"},
    prepare=_prepare,
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
