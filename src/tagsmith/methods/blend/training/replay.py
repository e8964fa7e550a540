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
from tagsmith.methods.blend.evidence.limits import MOST_CANDIDATES
from tagsmith.methods.blend.evidence.sources import OF_DRAFT
from tagsmith.methods.blend.index.encoding import Encoded
from tagsmith.methods.blend.index.indexer import REVIEW, ROWS_AT_ONCE, Indexer
from tagsmith.methods.blend.index.linear import MANY_POSTS
from tagsmith.methods.blend.ranker.gradients import Examples
from tagsmith.methods.blend.ranker.network import Inputs
from tagsmith.methods.blend.ranker.ranker import Ranker
from tagsmith.methods.blend.training.everyday import Labelled, everyday_drafts
from tagsmith.methods.blend.training.examples import Drafts, drafts_of
from tagsmith.methods.blend.training.stops import Learner
from tagsmith.methods.blend.training.targets import examples_of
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
    candidates: int = MOST_CANDIDATES  # the most that an example keeps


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
    columns: int,
    wanted: Wanted,
    hinter: Hinter,
    ranker: Ranker,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> Examples:
    """An example for each row of the plan. Of `columns` candidates, it keeps the ranker's best."""
    shape = len(plan.rows), min(columns, plan.candidates), len(OF_DRAFT)
    examples = Examples.zeros(*shape, len(ranker.signals) - len(OF_DRAFT))
    indexer.make_room()
    learner = Learner(indexer, wanted)
    with ThreadPoolExecutor(1) as recorder:
        recorded = []
        for stride in ahead(_strides(indexer, plan, rng)):
            indexer.add(stride.reviewed, REVIEW)
            moments = plan.moments[stride.due]
            hints = hinter(stride.drafts.posts, moments)
            out = Candidates.room_for(hints, columns)
            learner.learn(stride.posts, moments - stride.rows.start, stride.asked, out)
            indexer.note_learned(len(stride.rows))
            due = Examples(*(column[stride.due] for column in examples))
            inputs = out.inputs(hints)
            recorded.append(recorder.submit(_record, stride.drafts, out, inputs, ranker, due))
            progress(stride.rows.stop / len(indexer.table))
        for each in recorded:
            each.result()
    return examples


def _record(drafts: Drafts, out: Candidates, inputs: Inputs, ranker: Ranker, due: Examples) -> None:
    whole, kept = examples_of(inputs, drafts, out), due.targets.shape[1]
    places = np.argsort(-ranker.probabilities(inputs), kind="stable")[:, :kept]
    for column, values in zip(due, whole.only(places), strict=True):
        column[:] = values


def _strides(indexer: Indexer, plan: Plan, rng: np.random.Generator) -> Iterator[Stride]:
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
        yield Stride(rows, encoder.rows(rows), reviewed, due, drafts, asked)
