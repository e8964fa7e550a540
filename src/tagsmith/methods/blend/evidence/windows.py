"""A term's newest posts, with only a few by any one other author."""

from typing import Any

import numpy as np

from tagsmith.jit import inline, prefetch
from tagsmith.jit.simd import WIDTH, load, spread, store
from tagsmith.methods.blend.index.layout import Index, listed, share_for_each_tag
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array, record

TURNS = 8  # the posts that another author may have in one window
REACH = 4  # how many windows back a scan goes to get past one author's flood
FRESH = 2 * SECONDS_A_DAY  # the age at which a post counts for half, where age matters
IN_WINDOW = record(row="u4", author="i4", share="f4", age="f4")


@inline
def posts_of_term(index: Index, work: Any, at: int) -> Array:
    """Of the draft's term at this place, oldest first."""
    return listed(index.postings, index.terms[work.slots[at]])


@inline
def freshness(age: np.float32) -> np.float32:
    """From 1, for the newest post."""
    return np.float32(FRESH) / (np.float32(FRESH) + age)


@inline
def prefetch_window(index: Index, rows: Array, size: int) -> None:
    """Start loading what `fill_window` will read."""
    for row in rows[-size:]:
        prefetch(index.posts, row)


@inline
def prefetch_tags(index: Index, rows: Array, size: int) -> None:
    """What it reads next, once that has come."""
    for row in rows[-size:]:
        prefetch(index.post_tags, index.posts[row].first_tag)


@inline
def fill_window(index: Index, rows: Array, size: int, author: int, work: Any) -> tuple[int, int]:
    """Fill `work.window` with up to `size` of the rows, newest first. Count them, and their tags.

    The tags go to `work.uses`, with their posts' places in `work.users`. One loop over those is
    quicker than a loop for each post, whose end is hard to predict.
    """
    totals, posts, uses = index.totals[0], 0, 0
    now, own_author = totals.now, totals.own_author
    turns = TURNS  # but a lone account may fill it
    if min(size, len(rows)) > TURNS * totals.authors:
        turns = max(TURNS, min(size, len(rows)) // max(totals.authors, 1))
    is_limited = min(size, len(rows)) > turns
    at, oldest = len(rows), max(len(rows) - REACH * size, 0)
    while at > oldest and posts < size:
        at -= 1
        post, own = index.posts[rows[at]], work.window[posts]
        poster, first, count = post.author, post.first_tag, post.tag_count
        if is_limited:
            if work.turns[poster + 1] >= turns:
                continue
            work.turns[poster + 1] += (poster >= 0) & (poster != author) & (poster != own_author)
        weight = np.float32(1) if poster == author else post.weight  # a flood says little
        own.share, own.age = weight * share_for_each_tag(post), now - post.clock
        own.row, own.author, copied = rows[at], poster, 0
        while True:
            store(work.uses, uses + copied, load(index.post_tags, first + copied))
            store(work.users, uses + copied, spread(np.uint8(posts)))
            copied += WIDTH
            if copied >= count:
                break
        posts, uses = posts + 1, uses + count
    for own in work.window[: posts * is_limited]:
        work.turns[own.author + 1] = 0
    return posts, uses
