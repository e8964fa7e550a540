"""The community's tags by meaning. Like blend's own signals, these rest on earlier posts only."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial

import numpy as np

from tagsmith.jit import dot, inline, kernel
from tagsmith.jit.highest import RANKED, keep_best
from tagsmith.methods.blend.evidence.windows import TURNS
from tagsmith.methods.blend.index.indexer import Indexer
from tagsmith.methods.blend.index.layout import Index, postings_of
from tagsmith.methods.blend.index.terms import TAG, key_of
from tagsmith.methods.blend_deep.classifier import Classifier
from tagsmith.methods.blend_deep.embeddings import Embeddings
from tagsmith.methods.protocol import NO_TAG
from tagsmith.posts.constants import NOBODY
from tagsmith.support.arrays import Array

Votes = dict[int, float]

_FOR_A_TAG = """
    like_its_newest like_its_posts like_its_nearest among_its_posts like_its_name
    by_like_posts by_likest_posts class_evidence class_share
""".split()  # noqa: SIM905
_BEHIND = [f"{name}_behind_best" for name in _FOR_A_TAG]
NAMES = [*_FOR_A_TAG, *_BEHIND, "cohesion", "nearest_meaning"]
COSINES = 5  # the first of those

SEARCHED = 50_000  # the newest posts, among which the most alike are looked for
LIKE_POSTS, HINTS_BY_POSTS, HINTS_BY_NAME, HINTS_BY_CLASS = 100, 10, 5, 15
SOFT, SHARP = 10, 30  # a post whose cosine is 0.1 less has e^-1 of the vote, or e^-3
NEWEST, OLDER = 20, 60  # of a tag's posts, which stand for it; the older ones are evenly spaced
DRAFTS_AT_ONCE = 256


def hints_for(
    indexer: Indexer, embeddings: Embeddings, classifier: Classifier, vectors: Array, moments: Array
) -> tuple[Array, Callable[[Array], Array]]:
    """The tags that each draft may mean, and a function from candidates to `NAMES`.

    A draft may see the rows before its moment.
    """
    tags = len(indexer.table.vocabulary.keys)
    hints = np.full((len(vectors), HINTS_BY_POSTS + HINTS_BY_NAME), NO_TAG, np.int32)
    like = np.zeros((len(vectors), LIKE_POSTS), RANKED)
    named = np.zeros((len(vectors), HINTS_BY_NAME), RANKED)
    for start in range(0, len(vectors), DRAFTS_AT_ONCE):
        some = slice(start, start + DRAFTS_AT_ONCE)
        rows = np.arange(max(moments[some].min() - SEARCHED, 0), moments[some].max())
        if len(rows):
            posts = embeddings.posts[rows[0] : rows[-1] + 1]
            _keep_nearest(vectors[some] @ posts.T, rows + 1, moments[some], like[some])
            like["item"][some] += rows[0]
        _keep_nearest(
            vectors[some] @ embeddings.names[:tags].T,
            embeddings.first_rows,
            moments[some],
            named[some],
        )
    hints[:, HINTS_BY_POSTS:] = np.where(named["value"] > 0, named["item"], NO_TAG)

    votes = [_votes(indexer, posts) for posts in like.tolist()]
    for own, (voted, _) in zip(hints, votes, strict=True):
        best = sorted(voted, key=voted.__getitem__, reverse=True)[:HINTS_BY_POSTS]
        own[: len(best)] = best
    nearest = like["value"][:, 0]
    classes, _, shares = judged = classifier.judge(vectors)
    count = min(HINTS_BY_CLASS, len(classes))
    likeliest = (
        classes[np.argpartition(-shares, count - 1, axis=1)[:, :count]] if count else hints[:, :0]
    )
    signals = partial(_signals, indexer, embeddings, vectors, moments, votes, judged, nearest)
    return np.hstack([hints, likeliest]).astype(np.int32), signals


def _votes(indexer: Indexer, like_posts: list[tuple[float, int]]) -> tuple[Votes, Votes]:
    """Each tag's share of the like posts: with all of them heard, and with the likest loudest."""
    table, turns, heard = indexer.table, Counter[int](), []
    for cosine, row in like_posts:
        if cosine > 0:
            turns[author := table.authors[row]] += 1
            if author in (NOBODY, table.own_author) or turns[author] <= TURNS:
                heard.append((cosine, table.tags_of(row)))

    def shares(sharpness: float) -> Votes:
        votes: Votes = {}
        weights = [math.exp(sharpness * cosine) for cosine, _ in heard]
        total = sum(weights)
        for weight, (_, tags) in zip(weights, heard, strict=True):
            for tag in tags:
                votes[tag] = votes.get(tag, 0) + weight / total
        return votes

    return shares(SOFT), shares(SHARP)


def _signals(
    indexer: Indexer,
    embeddings: Embeddings,
    vectors: Array,
    moments: Array,
    votes: list[tuple[Votes, Votes]],
    judged: tuple[Array, Array, Array],
    nearest: Array,
    found: Array,
) -> Array:
    tags, own = found["tag"].copy(), len(_FOR_A_TAG)
    out = np.zeros((*found.shape, len(NAMES)), np.float32)
    total = np.zeros(vectors.shape[1], np.float32)
    _compare(indexer.index, embeddings.posts, embeddings.names, vectors, moments, tags, total, out)
    out[..., -1] = nearest[:, None]
    out *= 6  # to about the spread of the other signals
    shares = [
        [[voted.get(tag, 0) for tag in row] for voted in both]
        for both, row in zip(votes, tags.tolist(), strict=True)
    ]
    by_kind = np.array(shares, np.float32).reshape(len(tags), 2, tags.shape[1])
    out[..., COSINES : own - 2] = np.log1p(200 * by_kind.transpose(0, 2, 1))
    classes, evidence, class_shares = judged
    places = np.full(len(indexer.table.vocabulary.keys) + 1, -1)  # the last is NO_TAG's
    places[classes] = np.arange(len(classes))
    drafts, columns = np.nonzero(places[tags] >= 0)
    cells = drafts, places[tags[drafts, columns]]
    out[drafts, columns, own - 2] = evidence[cells] / 2
    out[drafts, columns, own - 1] = np.log1p(3000 * class_shares[cells])
    out[..., own : 2 * own] = out[..., :own].max(axis=1, keepdims=True) - out[..., :own]
    return out


@kernel
def _keep_nearest(cosines: Array, visible_from: Array, moments: Array, best: Array) -> None:
    for i in range(len(cosines)):
        count, least = 0, np.float32(0)
        for column in range(cosines.shape[1]):
            if cosines[i, column] > least and visible_from[column] <= moments[i]:
                count = keep_best(best[i], count, cosines[i, column], column)
                least = best[i][-1].value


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
    """Fill in the cosines of each draft to its tags, and how alike each tag's posts are."""
    for i in range(len(tags)):
        for place in range(tags.shape[1]):
            if tags[i, place] != NO_TAG:
                rows = postings_of(index, key_of(TAG, tags[i, place]))
                end = len(rows)
                while end and rows[end - 1] >= moments[i]:
                    end -= 1
                _compare_posts(vectors[i], posts, rows[:end], total, out[i, place])
                out[i, place, 4] = dot(vectors[i], names[tags[i, place]])


@inline
def _compare_posts(vector: Array, posts: Array, rows: Array, total: Array, out: Array) -> None:
    for d in range(len(total)):
        total[d] = 0
    count, older, density = min(len(rows), NEWEST + OLDER), len(rows) - NEWEST, 0.0
    for n in range(count):
        at = len(rows) - 1 - n if n < NEWEST else (n - NEWEST) * older // (count - NEWEST)
        post = posts[rows[at]]
        cosine = dot(vector, post)
        out[2] = max(out[2], cosine)
        density += math.exp(SOFT * cosine) / count
        for d in range(len(total)):
            total[d] += post[d]
        if n == min(count, NEWEST) - 1:
            out[0] = dot(vector, total) / math.sqrt(dot(total, total) + 1e-9)
    if count:
        squares = dot(total, total)
        out[1], out[3] = dot(vector, total) / math.sqrt(squares + 1e-9), math.log(density) / SOFT
        pairs = max(count * (count - 1), 1)
        out[-2] = max(float(squares) - count, 0.0) / pairs  # their mean cosine
