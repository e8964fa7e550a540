"""What the linear model's links say: the tags that the draft's terms have long gone with."""

import math
from typing import Any

import numpy as np

from tagsmith.jit import Float, inline, kernel, quick_exp, quick_log
from tagsmith.jit.simd import WIDTH
from tagsmith.methods.blend.evidence.explanation import NEWEST, Explanation
from tagsmith.methods.blend.evidence.source import COMMUNITY, Draft, Signal, Source, evidence_for
from tagsmith.methods.blend.index.encoding import NO_PLACE, Encoded, tokens_of
from tagsmith.methods.blend.index.layout import (
    Index,
    postings_of,
)
from tagsmith.methods.blend.index.linear import all_telling, list_inputs
from tagsmith.methods.blend.index.links import ROWS, choose_leaders, place_of, sum_links, tag_in
from tagsmith.support.arrays import Array, Record
from tagsmith.text import scanner

BY_WEIGHT, BY_SHARE = 0.1, 0.5  # what the sums of links add to a tag's priority
LEAST_PRIORITY = 0.04
LEADING_BY_SHARE = 2.0  # what a share counts in choosing a lane's leader, where a weight counts 1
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
    out, total, best = work.draft[0], np.float32(index.totals[0].tags), np.float32(0)
    inputs = work.inputs[: out.inputs]
    out.all_telling = all_telling(draft.keys, draft.rarities)
    for own in inputs:
        out.familiarity += own.telling / out.all_telling
    out.familiarity_lift = _lift(out.familiarity, index.totals[0].usual_familiarity)
    choose_leaders(index.links, inputs, LEADING_BY_SHARE, work.leaders)
    for row in range(ROWS):
        sums = work.leaders[row]
        sum_links(index.links, inputs, row, sums)
        for column in range(WIDTH):
            tag = tag_in(sums.codes[column])
            if tag >= 0:
                odds = quick_exp(sums.linear[column])
                total, best = total + odds - np.float32(1), max(best, odds)
                out.top_telling = max(out.top_telling, sums.telling_share[column])
                priority = BY_WEIGHT * max(sums.linear[column], 0)
                priority += BY_SHARE * sums.lasting_share[column]
                if priority > LEAST_PRIORITY:
                    evidence_for(work, tag).priority += priority
    out.linear_total = max(total, 1)
    out.top_linear = best / out.linear_total


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    """The lanes' leaders are summed already. The other candidates take their places in turns."""
    waiting, inputs = 0, work.inputs[: work.draft[0].inputs]
    for i, candidate in enumerate(candidates):
        waiting |= int(candidate.origin == COMMUNITY) << i
    while waiting:
        for i, candidate in enumerate(candidates):
            if waiting >> i & 1:
                learned = index.learned[candidate.tag]
                row, column = place_of(learned.code, ROWS)
                if work.leaders[row].codes[column] == learned.code:
                    out, uses = work.signals[i], index.tags[candidate.tag].uses
                    _copy_sums(work.leaders[row], column, uses, work.draft[0].linear_total, out)
                    out.predicted, out.usual_linear = learned.predicted, learned.usual_linear
                    out.fit = work.leaders[row].fit[column] / work.draft[0].all_telling
                    out.usual_fit, out.fit_lift = (
                        learned.usual_fit,
                        _lift(out.fit, learned.usual_fit),
                    )
                    out.tag_familiarity_lift = _lift(
                        work.draft[0].familiarity, learned.usual_familiarity
                    )
                    waiting ^= 1 << i
        rows = 0
        for i, candidate in enumerate(candidates):
            if waiting >> i & 1:
                code = index.learned[candidate.tag].code
                row, column = place_of(code, ROWS)
                work.leaders[row].codes[column], rows = code, rows | 1 << row
        for row in range(ROWS):
            if rows >> row & 1:
                sum_links(index.links, inputs, row, work.leaders[row])


@inline
def _lift(value: float, usual: float) -> Float:
    return quick_log((value + SMOOTHING) / (usual + SMOOTHING))


@inline
def _copy_sums(sums: Record, column: int, uses: int, total: float, out: Record) -> None:
    out.linear, out.linear_share = (
        max(sums.linear[column], 0),
        quick_exp(sums.linear[column]) / total,
    )
    out.lasting_share = sums.lasting_share[column]
    out.best_lasting_share = sums.best_lasting_share[column]
    out.telling_share = sums.telling_share[column]
    out.best_telling_share = sums.best_telling_share[column]
    out.root_share, out.linked = sums.root_share[column], sums.linked[column]
    out.centroid = sums.centroid[column] / (uses + 2)
    out.cosine = sums.cosine[column] / math.sqrt(uses + 2)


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
    draft_fields={"inputs": "i8", "linear_total": "f8", "all_telling": "f8"},
    prepare=_prepare,
    gather=_gather,
    describe=_describe,
    reason=_reason,
)
