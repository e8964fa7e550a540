"""Learns a table's posts in order, and on the way sets the ranker's examples.

An example is a later post, without its tags, scored at a moment when the index holds only earlier
ones. So no signal can have seen the post itself or any after it.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tagsmith.methods.blend.evidence.candidates import Candidates, Hinter, Wanted
from tagsmith.methods.blend.evidence.finding import find_candidates
from tagsmith.methods.blend.evidence.workspace import workspace_for
from tagsmith.methods.blend.index.encoding import Encoded
from tagsmith.methods.blend.index.indexer import LEARN, REVIEW, ROWS_AT_ONCE, Indexer
from tagsmith.methods.blend.index.linear import MANY_POSTS
from tagsmith.methods.blend.ranker.gradients import Examples
from tagsmith.methods.blend.ranker.network import NO_NETWORK, Inputs
from tagsmith.methods.blend.training.everyday import Labelled, everyday_drafts
from tagsmith.methods.blend.training.examples import Drafts, drafts_of
from tagsmith.methods.blend.training.targets import set_targets
from tagsmith.support.arrays import Array
from tagsmith.support.threads import ahead

UP_TO_DATE = 0.35  # of the examples. The others meet an index that has fallen behind,
LONGEST_LAG = 0.12  # by up to this share of the table
MOMENTS = 500  # which those share, since every stop costs time
DRAFTS_A_POST = 4  # at most, on average
SKEW = 4  # late posts are likelier examples: they meet an index like the finished one


@dataclass
class Plan:
    """Example i is made of row `rows[i]`, once the rows before `moments[i]` are learned."""

    rows: Array
    moments: Array  # in order
    off_topic: float | None = None  # the share that get the `others`' texts, if not the usual
    others: Sequence[Labelled] = field(default_factory=everyday_drafts)


class Stride(NamedTuple):
    """A run of rows to learn, and the examples that fall due on the way."""

    rows: range
    posts: Encoded
    reviewed: Encoded
    due: slice  # of the plan
    drafts: Drafts
    asked: Encoded  # the drafts


def plan_examples(posts: int, most: int, rng: np.random.Generator, first: int = 1) -> Plan:
    """Examples from the rows from `first` on."""
    count = min(most, DRAFTS_A_POST * max(posts - first, 0))
    rows = first + (rng.power(SKEW, count) * (posts - first)).astype(np.int64)
    lags = (rng.random(count) ** 1.5 * LONGEST_LAG * posts).astype(np.int64)
    behind = rows - lags
    behind -= behind % (1 + posts // MOMENTS)
    moments = np.maximum(np.where(rng.random(count) > UP_TO_DATE, behind, rows), first)
    order = np.argsort(moments, kind="stable")
    return Plan(rows[order], moments[order])


def replay(
    indexer: Indexer,
    plan: Plan,
    examples: Examples,
    wanted: Wanted,
    hinter: Hinter,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> None:
    """Fill in the examples, one for each row of the plan."""
    indexer.make_room()
    work = workspace_for(indexer.index)
    with ThreadPoolExecutor(1) as recorder:
        recorded = []
        for stride in ahead(_strides(indexer, plan, examples, rng)):
            # First, as one long call lets the other threads have the GIL while they need it.
            indexer.add(stride.reviewed, REVIEW)
            moments = plan.moments[stride.due]
            hints = hinter(stride.drafts.posts, moments)
            out, learned = Candidates.room_for(hints, examples.targets.shape[1]), 0
            if not hints.signals:  # no more will be added, so they can be written in place
                out = out._replace(of_candidate=examples.of_candidate[stride.due])
            stops, firsts = np.unique(moments - stride.rows.start, return_index=True)
            lasts = [*firsts[1:].tolist(), len(moments)][: len(firsts)]
            for stop, first, last in zip(stops.tolist(), firsts.tolist(), lasts, strict=True):
                indexer.add(stride.posts, LEARN, learned, learned := stop)
                find_candidates(
                    indexer.index, stride.asked, first, last, wanted, NO_NETWORK, work, out
                )
            indexer.add(stride.posts, LEARN, learned)
            indexer.note_learned(len(stride.rows))
            recorded.append(recorder.submit(_record, stride, out, out.inputs(hints), examples))
            progress(stride.rows.stop / len(indexer.table))
        for each in recorded:
            each.result()


def _record(stride: Stride, out: Candidates, inputs: Inputs, examples: Examples) -> None:
    due = Examples(*(column[stride.due] for column in examples))
    for column, values in zip(due.inputs, inputs, strict=True):
        column[:] = values
    set_targets(due, stride.drafts, out)


def _strides(
    indexer: Indexer, plan: Plan, examples: Examples, rng: np.random.Generator
) -> Iterator[Stride]:
    table, encoder, rows = indexer.table, indexer.encoder, range(0)
    letter_hashes = indexer.index.names["letter_hash"].copy()
    while rows.start < len(table):  # the last has only reviews
        # Earlier posts again, or the linear model would know the latest weeks alone. Early in a
        # large table, little of that would last.
        reviews = int(len(rows) * max((rows.stop / len(table)) ** 3, rows.stop < MANY_POSTS))
        again = rng.integers(0, max(rows.stop, 1), reviews).tolist()
        rows = range(len(table))[rows.stop :][: min(max(rows.stop // 10, 20), ROWS_AT_ONCE)]
        due = slice(*plan.moments.searchsorted([rows.start, rows.stop]))
        made_of = plan.rows[due].tolist()
        drafts = drafts_of(table, made_of, letter_hashes, plan.others, rng, plan.off_topic)
        reviewed, asked = encoder.rows(again, with_vectors=False), encoder.drafts(drafts.posts)
        examples.of_candidate[due] = 0  # so that this thread, the less busy, waits for new memory
        yield Stride(rows, encoder.rows(rows), reviewed, due, drafts, asked)
