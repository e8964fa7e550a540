"""Which tags go together."""

import numpy as np

from tagsmith.methods.blend.evidence.explanation import NEWEST, posts_with
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.protocol import Scores
from tagsmith.posts.constants import USUAL_TAGS
from tagsmith.support.arrays import runs

ENOUGH_AUTHORS = 3  # a pair that fewer have used counts for less


def related_to(index: Index, tag: int) -> Scores:
    """The cosine between two tags' sets of authors, where those used both in one post.

    Each author counts once, and for less if their posts are stuffed with tags.
    """
    rows = posts_with(index, tag)[-NEWEST:]
    posts = index.posts[rows]
    counts = posts["tag_count"]
    authors = np.where(posts["author"] < 0, -1 - rows.astype(np.int64), posts["author"])
    weights = np.repeat(np.minimum(USUAL_TAGS / counts, 1) ** 2, counts)
    used = index.post_tags[runs(posts["first_tag"], counts)]
    tags, firsts, which = np.unique(used, return_index=True, return_inverse=True)
    pairs, pair_of = np.unique(np.repeat(authors, counts) * len(tags) + which, return_inverse=True)
    best = np.zeros(len(pairs))
    np.maximum.at(best, pair_of, weights)
    together = np.bincount(pairs % len(tags), best)
    # With the same authors, the tag that they add more often is the closer.
    users = len(np.unique(authors))
    shares = together / users * (np.bincount(which) / len(rows)) ** 0.25
    shares *= np.minimum(together / min(users, ENOUGH_AUTHORS), 1)
    ratios = index.tags["authors"][tag] / index.tags["authors"][tags]
    cosines, order = np.minimum(shares * np.sqrt(ratios), shares**0.5), np.argsort(firsts)
    return Scores(tags[None, order], cosines[None, order])  # ties: as the posts list them
