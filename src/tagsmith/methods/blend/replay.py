"""Learns a table's posts in order, and on the way sets the ranker's examples.

An example is a later post, without its tags, scored at a moment when the memory holds only earlier
ones. So no signal can have seen the post itself or any after it.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, ahead, kernel
from tagsmith.methods.blend.batch import Batch, batch_of_drafts, batch_of_rows
from tagsmith.methods.blend.candidates import (
    ANY_TAG,
    Adviser,
    Candidates,
    find_candidates,
    no_advice,
)
from tagsmith.methods.blend.index import Index, shape_of
from tagsmith.methods.blend.memory import REVIEW, ROWS_AT_ONCE, Memory
from tagsmith.methods.blend.ranker import Examples
from tagsmith.methods.blend.signals import NAMES
from tagsmith.methods.blend.workspace import CANDIDATES, workspace_for
from tagsmith.methods.protocol import NO_TAG
from tagsmith.post import Post
from tagsmith.table import PostTable
from tagsmith.text.hashtags import without_hashtags

# One ranker serves every way of asking, so each has its share of the examples.
FRESH = 0.35  # the others meet a memory that has fallen behind,
LONGEST_LAG = 0.12  # by up to this share of the table
AS_WORDS = 0.33  # tags inside the sentence become words; otherwise they are cut out
TYPED = 0.2  # of posts with several tags: some stay, as if typed already
NO_AUTHOR, NO_TIME, NEITHER = 0.04, 0.06, 0.22
GIBBERISH = 0.03  # no tag is right for these
SCRAP_EVERY = 25  # one example in so many is a word or two, as when a draft is just begun
DRAFTS_A_POST = 3  # at most, on average
SKEW = 3  # late posts are likelier examples: they meet a memory like the finished one


class Plan(NamedTuple):
    """Example i is made of row `rows[i]`, once the rows before `moments[i]` are learned."""

    rows: Array
    moments: Array


class Stride(NamedTuple):
    """A run of rows to learn, and the examples that fall due on the way."""

    rows: range
    posts: Batch
    reviewed: Batch
    due: slice  # of the plan
    drafts: list[Post]
    asked: Batch  # the drafts
    answers: list[list[int]]


def plan_examples(posts: int, most: int, rng: np.random.Generator, first: int = 1) -> Plan:
    """Examples from the rows from `first` on."""
    count = min(most, DRAFTS_A_POST * max(posts - first, 0))
    rows = first + (rng.power(SKEW, count) * (posts - first)).astype(np.int64)
    lags = (rng.random(count) ** 1.5 * LONGEST_LAG * posts).astype(np.int64)
    moments = np.maximum(rows - lags * (rng.random(count) > FRESH), first)
    order = np.argsort(moments, kind="stable")
    return Plan(rows[order], moments[order])


def replay(
    memory: Memory,
    plan: Plan,
    rng: np.random.Generator,
    progress: Callable[[float], None],
    adviser: Adviser = no_advice,
    signals: int = len(NAMES),
) -> Examples:
    table, shape = memory.table, (len(plan.rows), CANDIDATES)
    inputs, worth = np.zeros((*shape, signals), np.float32), np.zeros(shape[0], np.float32)
    examples = Examples(inputs, np.zeros(shape, np.bool_), np.zeros(shape, np.bool_), worth)
    memory.make_room()
    work = workspace_for(memory.index)
    with ThreadPoolExecutor(1) as recorder:
        recorded = []
        for stride in ahead(_strides(table, plan, rng)):
            advice, learned = adviser(stride.drafts, plan.moments[stride.due]), 0
            out = Candidates.room_for(advice)
            for i, moment in enumerate((plan.moments[stride.due] - stride.rows.start).tolist()):
                if moment > learned:
                    memory.add(stride.posts, learned, moment)
                    learned = moment
                find_candidates(memory.index, stride.asked, i, i + 1, ANY_TAG, work, out)
            memory.add(stride.posts, learned, len(stride.rows))
            memory.add(stride.reviewed, 0, len(stride.reviewed.heads), REVIEW)
            further = advice.signals(out.found)
            recorded.append(recorder.submit(_record, memory.index, stride, out, further, examples))
            progress(stride.rows.stop / len(table))
        for each in recorded:
            each.result()
    return examples


def _record(
    index: Index, stride: Stride, out: Candidates, further: Array | None, examples: Examples
) -> None:
    due, answers = stride.due, stride.answers
    examples.inputs[due], examples.is_filled[due] = out.inputs(further), out.found["is_filled"]
    examples.worth[due] = [1 / max(len(tags), 1) for tags in answers]
    bounds = np.cumsum([0, *map(len, answers)])
    tags = np.array([tag for own in answers for tag in own], np.int32)
    _mark_right(index, out.found, tags, bounds, examples.is_right[due])


def _strides(table: PostTable, plan: Plan, rng: np.random.Generator) -> Iterator[Stride]:
    rows = range(0)
    while rows.stop < len(table):
        rows = range(len(table))[rows.stop :][: min(max(rows.stop // 10, 20), ROWS_AT_ONCE)]
        due = slice(*plan.moments.searchsorted([rows.start, rows.stop]))
        drafts, answers = _drafts(table, plan.rows[due].tolist(), rng)
        # As many earlier posts again, or the linear model would know the latest weeks alone.
        reviewed = batch_of_rows(table, rng.integers(0, rows.stop, len(rows)).tolist())
        asked = batch_of_drafts(table, drafts)
        yield Stride(rows, batch_of_rows(table, rows), reviewed, due, drafts, asked, answers)


def _drafts(
    table: PostTable, rows: list[int], rng: np.random.Generator
) -> tuple[list[Post], list[list[int]]]:
    """The rows as drafts, and the tags that each still lacks."""
    typed, answers = [], []
    for row in rows:
        tags = list(table.tags_of(row))
        shown = 0
        if len(tags) > 1 and rng.random() < TYPED:
            rng.shuffle(tags)
            shown = int(rng.integers(1, len(tags)))
        typed.append([table.vocabulary.keys[tag] for tag in tags[:shown]])
        answers.append(tags[shown:])
    posts = [table.post(row) for row in rows]
    as_words = (rng.random(len(rows)) < AS_WORDS).tolist()
    texts = without_hashtags([post.text for post in posts], as_words, typed)

    drafts = []
    for i, (post, text) in enumerate(zip(posts, texts, strict=True)):
        if i % SCRAP_EVERY == SCRAP_EVERY - 1 and not typed[i] and (words := text.split()):
            text = " ".join(words[rows[i] % len(words) :][: 1 + rows[i] % 3 // 2])
        if rng.random() < GIBBERISH:
            text, typed[i], answers[i] = _gibberish(rng), [], []
        hide = rng.random()
        author = None if hide < NO_AUTHOR + NEITHER else post.author
        time = None if NO_AUTHOR <= hide < NO_AUTHOR + NEITHER + NO_TIME else post.created_at
        drafts.append(Post(text, author, time, tags=typed[i]))
    return drafts, answers


def _gibberish(rng: np.random.Generator) -> str:
    lengths = rng.integers(1, rng.integers(4, 13), rng.geometric(0.25))
    return " ".join("".join(map(chr, rng.integers(ord("a"), ord("z") + 1, n))) for n in lengths)


@kernel
def _mark_right(index: Index, found: Array, tags: Array, bounds: Array, is_right: Array) -> None:
    for i in range(len(found)):
        for tag in tags[bounds[i] : bounds[i + 1]]:
            shape = shape_of(index, tag)
            for place in range(found.shape[1]):
                candidate = found[i, place]
                is_coined = candidate.is_filled and candidate.tag == NO_TAG
                is_right[i, place] |= (
                    candidate.shape == shape if is_coined else candidate.tag == tag
                )
