"""A term's newest posts, with only a few by any one other author."""

from typing import Any

import numpy as np

from tagsmith.jit import inline, prefetch
from tagsmith.methods.blend.index.layout import Index, listed
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array

TURNS = 8  # the posts that another author may have in one window
REACH = 4  # how many windows back a scan goes to get past one author's flood
FRESH = 2 * SECONDS_A_DAY  # the age at which a post counts for half, where age matters


@inline
def posts_of_term(index: Index, work: Any, at: int) -> Array:
    """Of the draft's term at this place, oldest first."""
    return listed(index.postings, index.terms[work.slots[at]])


@inline
def fill_window(index: Index, rows: Array, size: int, author: int, work: Any) -> int:
    """Fill `work.window` with up to `size` of the rows, newest first, and return how many."""
    totals, count = index.totals[0], 0
    size = min(size, len(rows))
    for row in rows[len(rows) - size :]:
        prefetch(index.posts, row)
    turns = max(TURNS, size // max(totals.authors, 1))  # a lone account may fill it
    for at in range(min(len(rows), REACH * size)):
        row = rows[len(rows) - 1 - at]
        poster = index.posts[row].author
        had = work.turns[np.uint32(poster + 1)]
        if poster >= 0 and poster != author and poster != totals.own_author:
            if had >= turns:
                continue
            work.turns[np.uint32(poster + 1)] = had + 1
        prefetch(index.post_tags, index.posts[row].first_tag)
        work.window[np.uint64(count)] = row
        count += 1
        if count == size:
            break
    for row in work.window[:count]:
        work.turns[np.uint32(index.posts[row].author + 1)] = 0
    return count
