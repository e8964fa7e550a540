"""The encoder's candidates and signals. Like blend's own, they rest on earlier posts only."""

import math
from functools import partial

import numpy as np

from tagsmith.compiled import Array, kernel, part
from tagsmith.methods.blend.candidates import Advice
from tagsmith.methods.blend.index import Index, postings_of
from tagsmith.methods.blend.memory import Memory
from tagsmith.methods.blend.terms import TAG, key_of
from tagsmith.methods.blend.workspace import RANKED, keep_best
from tagsmith.methods.blend_deep.meanings import Meanings
from tagsmith.methods.protocol import NO_TAG

_FOR_A_TAG = ["like_its_posts", "like_its_nearest", "like_its_name", "by_like_posts"]
NAMES = [*_FOR_A_TAG, *(f"{name}_behind_best" for name in _FOR_A_TAG), "nearest_meaning"]

SEARCHED = 50_000  # the newest posts, among which the most alike are looked for
LIKE_POSTS, HINTS_BY_POSTS, HINTS_BY_NAME = 40, 10, 5
SHARPNESS = 15  # a post whose cosine is 0.1 less has e^-1.5 of the vote
TURNS = 8  # of one author among the like posts
TAG_POSTS = 30  # a tag's newest, which stand for it
DRAFTS_AT_ONCE = 256


def advise(memory: Memory, meanings: Meanings, vectors: Array, moments: Array) -> Advice:
    """For drafts with these vectors, each of which may see the rows before its moment."""
    tags = len(memory.table.vocabulary.keys)
    hints = np.full((len(vectors), HINTS_BY_POSTS + HINTS_BY_NAME), NO_TAG, np.int32)
    like = np.zeros((len(vectors), LIKE_POSTS), RANKED)
    named = np.zeros((len(vectors), HINTS_BY_NAME), RANKED)
    for start in range(0, len(vectors), DRAFTS_AT_ONCE):
        some = slice(start, start + DRAFTS_AT_ONCE)
        rows = np.arange(max(moments[some].min() - SEARCHED, 0), moments[some].max())
        if len(rows):
            posts = meanings.posts[rows[0] : rows[-1] + 1]
            _keep_nearest(vectors[some] @ posts.T, rows + 1, moments[some], like[some])
            like["item"][some] += rows[0]
        _keep_nearest(
            vectors[some] @ meanings.names[:tags].T, meanings.first_rows, moments[some], named[some]
        )
    hints[:, HINTS_BY_POSTS:] = np.where(named["value"] > 0, named["item"], NO_TAG)

    votes = [_votes(memory, posts) for posts in like.tolist()]
    for own, voted in zip(hints, votes, strict=True):
        best = sorted(voted, key=voted.__getitem__, reverse=True)[:HINTS_BY_POSTS]
        own[: len(best)] = best
    nearest = like["value"][:, 0]
    return Advice(hints, partial(_signals, memory, meanings, vectors, moments, votes, nearest))


def _votes(memory: Memory, like_posts: list[tuple[float, int]]) -> dict[int, float]:
    table, total = memory.table, 0.0
    votes: dict[int, float] = {}
    turns: dict[int, int] = {}
    for cosine, row in like_posts:
        author = table.authors[row] if cosine > 0 else None
        if author is None or (author >= 0 and turns.get(author, 0) == TURNS):
            continue
        turns[author], vote = turns.get(author, 0) + 1, math.exp(SHARPNESS * cosine)
        total += vote
        for tag in table.tags_of(row):
            votes[tag] = votes.get(tag, 0) + vote
    return {tag: vote / total for tag, vote in votes.items()}


def _signals(
    memory: Memory,
    meanings: Meanings,
    vectors: Array,
    moments: Array,
    votes: list[dict[int, float]],
    nearest: Array,
    found: Array,
) -> Array:
    tags, own = found["tag"].copy(), len(_FOR_A_TAG)
    out = np.zeros((*found.shape, len(NAMES)), np.float32)
    total = np.zeros(vectors.shape[1], np.float32)
    _compare(memory.index, meanings.posts, meanings.names, vectors, moments, tags, total, out)
    out[..., :3] *= 6  # to about the spread of the other signals
    shares = [
        [voted.get(tag, 0) for tag in row] for voted, row in zip(votes, tags.tolist(), strict=True)
    ]
    out[..., 3] = np.log1p(100 * np.array(shares, np.float32).reshape(tags.shape))
    out[..., own:-1] = out[..., :own].max(axis=1, keepdims=True) - out[..., :own]
    out[..., -1] = 6 * nearest[:, None]
    return out


@kernel
def _keep_nearest(cosines: Array, visible_from: Array, moments: Array, best: Array) -> None:
    for i in range(len(cosines)):
        count, least = 0, np.float32(0)
        for column in range(cosines.shape[1]):
            if cosines[i, column] > least and visible_from[column] <= moments[i]:
                count = keep_best(best[i], count, cosines[i, column], column)
                least = best[i, -1].value


@kernel
def _compare(
    index: Index,
    posts: Array,
    names: Array,
    vectors: Array,
    moments: Array,
    tags: Array,
    total: Array,
    out: Array,
) -> None:
    """A draft's cosine to the mean of each tag's newest posts, to the nearest, and to its name."""
    for i in range(len(tags)):
        for place in range(tags.shape[1]):
            if tags[i, place] == NO_TAG:
                continue
            rows = postings_of(index, key_of(TAG, tags[i, place]))
            end = len(rows)
            while end and rows[end - 1] >= moments[i]:
                end -= 1
            for d in range(len(total)):
                total[d] = 0
            for row in rows[max(end - TAG_POSTS, 0) : end]:
                post = posts[row]
                out[i, place, 1] = max(out[i, place, 1], _dot(vectors[i], post))
                for d in range(len(total)):
                    total[d] += post[d]
            out[i, place, 0] = _dot(vectors[i], total) / math.sqrt(_dot(total, total) + 1e-9)
            out[i, place, 2] = _dot(vectors[i], names[tags[i, place]])


@part
def _dot(a: Array, b: Array) -> np.float32:
    total = np.float32(0)
    for d in range(len(a)):
        total += a[d] * b[d]
    return total
