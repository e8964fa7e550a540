"""An online softmax regression from terms to tags: it knows what the short scans miss.

A term has weights only for the tags that it is linked to, and the softmax runs over the leader of
each lane. Beside its weight, a link keeps the running share of the term's posts that had the tag.
"""

import math

import numpy as np

from tagsmith.jit import Float, inline, kernel, prefetch, quick_exp, quick_log
from tagsmith.jit.simd import WIDTH, load, store
from tagsmith.methods.blend.index.layout import Index, listed, postings_of, posts_before, tags_of
from tagsmith.methods.blend.index.links import (
    LANES,
    ROWS,
    add_weights,
    choose_leaders,
    clear_links,
    code_of,
    decay_shares,
    link,
    place_of,
    root_of,
    sum_weights,
)
from tagsmith.methods.blend.index.terms import AUTHOR, WEIGHTED, is_of, key_of, rarity
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array, Record

LEARNING_RATE = 23.0
SLOWING = 0.33  # a term's steps shrink with this power of its posts
REVIEW_STEP = 0.6
# An author may have so many of everyone's latest posts, and one more for each of a day or more ago.
FREE_POSTS, LATELY = 10, 500
SHARE_MEMORY = 1000  # posts
LOAD_MEMORY = 50_000  # posts
SIMILARITY_COST = (
    2.0  # what a related tag's score counts against a lane, where a usual load counts 1
)
NEW_TAG_LOAD = 10.0  # uses that a new tag is expected to bring
WEIGHT_A_SHARE = 4.0  # about what a term that always has a tag comes to weigh
AVERAGED_USES = 50  # uses
# A term gets links after its first post, or after two or three once there are many posts. Most
# terms never have so many, and their posts vote.
MANY_POSTS, MOST_WAITED = 6000, 3


@inline
def list_inputs(index: Index, slots: Array, rarities: Array, is_review: bool, inputs: Array) -> int:
    """Write the terms that the model reads, scaled to length 1, and return their number."""
    count, squares, posts = 0, np.float32(0.25), index.totals[0].posts
    least_posts = min(1 + posts // MANY_POSTS, MOST_WAITED) + is_review
    for at, slot in enumerate(slots):
        term, own = index.terms[slot], inputs[count]
        own.slot, own.first_row, own.row_mask = slot, term.first_row, max(term.rows, 1) - 1
        own.posts, own.telling = term.count, rarities[at] * rarities[at]
        count += is_of(WEIGHTED, term.key) & (term.count >= least_posts)
    for own in inputs[:count]:
        prefetch(index.links, own.first_row)
        own.rarity, own.trust = rarity(own.posts, posts), own.posts / (own.posts + np.float32(2))
        own.x, own.telling = np.float32(0.1) + own.rarity, own.telling * own.trust
        own.lasting, own.centroid = own.rarity * own.trust, own.rarity * own.posts
        own.cosine = own.rarity * np.sqrt(own.posts)
        squares += own.x * own.x
    scale = np.float32(1 / math.sqrt(squares))
    for own in inputs[:count]:
        own.x *= scale
    return count


@inline
def all_telling(keys: Array, rarities: Array) -> Float:
    """What a post's inputs would sum to in `telling`, if all its terms were well known."""
    total = np.float32(0.5)
    for at, key in enumerate(keys):
        total += rarities[at] * rarities[at] * np.float32(is_of(WEIGHTED, key))
    return total


@inline
def note_fit(index: Index, inputs: Array, tags: Array, whole: Float) -> None:
    """Keep how familiar a new post is, and how well it fits its tags. Drafts are held to that."""
    totals, familiarity = index.totals[0], np.float32(0)
    for own in inputs:
        familiarity += own.telling / whole
    rate = 1 / min(totals.posts // 4 + 1, 4 * AVERAGED_USES)
    totals.usual_familiarity += rate * (familiarity - totals.usual_familiarity)
    for tag in tags:
        learned, fit = index.learned[tag], np.float32(0)
        for own in inputs:
            fit += root_of(index.links, own, learned.code) * own.telling / whole
        rate = 1 / min(index.tags[tag].uses // 3 + 1, AVERAGED_USES)  # its first posts fit nothing
        learned.usual_fit += rate * (fit - learned.usual_fit)
        learned.usual_familiarity += rate * (familiarity - learned.usual_familiarity)


@inline
def weight_of(index: Index, head: Record) -> float:
    """1, or less for a newcomer who is posting a great deal. A flood teaches next to nothing."""
    own, totals = postings_of(index, key_of(AUTHOR, head.author)), index.totals[0]
    if len(own) <= FREE_POSTS or totals.authors < 2 or head.author == totals.own_author:
        return 1.0
    if own[len(own) - 1 - FREE_POSTS] < head.row - LATELY:
        return 1.0
    earlier = posts_before(index.posts, own, head.clock - SECONDS_A_DAY)
    share = min((FREE_POSTS + earlier) / min(len(own) - earlier + 1, LATELY), 1.0)
    return share * share


@inline
def descend(
    index: Index, inputs: Array, tags: Array, weight: float, is_review: bool, leaders: Array
) -> None:
    """One step of gradient descent, on a post that is about to be added, or on one held already."""
    choose_leaders(index.links, inputs, 0.0, leaders)
    if not is_review:
        _assign_lanes(index, tags, leaders)
    for tag in tags:
        row, column = place_of(index.learned[tag].code, ROWS)
        leaders[row].codes[column] = index.learned[tag].code
    _link(index, inputs, tags, weight, is_review)

    total = np.float32(index.totals[0].tags)  # every other tag scores 0
    for row in range(ROWS):
        own = leaders[row]
        store(own.linear, 0, sum_weights(index.links, inputs, row, load(own.codes)))
        for column in range(WIDTH):
            is_led = np.float32(own.codes[column] != 0)
            own.errors[column] = quick_exp(own.linear[column]) * is_led
            total += own.errors[column] - is_led
    total = max(total, np.float32(1))
    for tag in tags:
        learned = index.learned[tag]
        row, column = place_of(learned.code, ROWS)
        if leaders[row].codes[column] == learned.code:  # or another of its tags took the lane
            rate = (not is_review) / min(index.tags[tag].uses + 1, AVERAGED_USES)
            learned.predicted += rate * (leaders[row].errors[column] / total - learned.predicted)
            learned.usual_linear += rate * (
                max(leaders[row].linear[column], 0) - learned.usual_linear
            )
            leaders[row].errors[column] -= total / len(tags)

    mass = math.sqrt(len(tags))  # a post stuffed with tags says little about each
    step = -LEARNING_RATE * weight * (REVIEW_STEP if is_review else 1.0) * mass / total
    for row in range(ROWS):
        own = leaders[row]
        add_weights(index.links, inputs, row, load(own.codes), load(own.errors) * step)


@kernel
def reset_links(index: Index, slots: Array, old: Array) -> None:
    """Give terms the shares of the posts that they have now. A weight follows its share."""
    for slot in slots:
        term = index.terms[slot]
        rows = term.rows
        for row in range(rows):
            old[row] = index.links[term.first_row + row]
        clear_links(index.links, term)
        for row in listed(index.postings, term):
            post = index.posts[row]
            share = post.weight / np.float32(term.count)
            for tag in tags_of(index.post_tags, post):
                link(index.totals[0], index.links, term, index.learned[tag].code, share, share)
        for own in index.links[term.first_row : term.first_row + term.rows]:
            for column in range(WIDTH):
                before = old[place_of(own.codes[column], max(rows, 1))[0]]
                was_linked = rows > 0 and before.codes[column] == own.codes[column]
                share, had = own.roots[column] ** 2, before.roots[column] ** 2 * was_linked
                kept = max(before.weights[column], 0) * was_linked * min(share / (had + 1e-6), 1)
                own.weights[column] = max(kept, WEIGHT_A_SHARE * (share - had))


@inline
def _assign_lanes(index: Index, tags: Array, leaders: Array) -> None:
    """A new tag gets the lane with the least competition: little used, with no tag like it."""
    loads, total = index.lane_loads, np.float32(1)
    for lane in range(LANES):
        loads[lane] *= np.float32(1 - 1 / LOAD_MEMORY)
        total += loads[lane]
    for tag in tags:
        if not index.learned[tag].code:
            best, least = 0, np.inf
            for lane in range(LANES):
                lead = leaders[lane // WIDTH].leads[lane % WIDTH]
                cost = loads[lane] * (LANES / total) + SIMILARITY_COST * lead
                if cost < least:
                    best, least = lane, cost
            index.learned[tag].code = code_of(tag, best)
            leaders[best // WIDTH].leads[best % WIDTH] += (
                1  # nor may the post's other tags share it
            )
            loads[best] += NEW_TAG_LOAD
        loads[index.learned[tag].code % LANES] += 1


@inline
def _link(index: Index, inputs: Array, tags: Array, weight: float, is_review: bool) -> None:
    """Link the terms to the tags, and set their steps. A review leaves the shares as they are."""
    for own in inputs:
        term = index.terms[own.slot]
        claim = np.float32(weight) / min(own.posts, np.float32(SHARE_MEMORY))
        if not is_review:
            decay_shares(index.links, term, claim)
        for tag in tags:
            share = np.float32(0) if is_review else claim
            link(index.totals[0], index.links, term, index.learned[tag].code, share, claim)
        own.first_row, own.row_mask = term.first_row, term.rows - 1
        own.step = own.x * quick_exp(np.float32(-SLOWING) * quick_log(own.posts))
