"""An online softmax regression from terms to tags: the long memory behind the short scans.

A term has weights only for the tags that it has been seen with, and for `MOST_LINKS` at most, so
scoring reads one short run of memory for each term and proposes candidates on the way. Beside its
weight, a link keeps the running share of the term's posts that had the tag.
"""

import math
from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, Record, part, prefetch, quick_exp, view
from tagsmith.methods.blend.index import Index, postings_of
from tagsmith.methods.blend.terms import KIND_MASK, LAST_WEIGHTED, rarity, slot_of, use_key

MOST_LINKS = 63
LEARNING_RATE = 15.0
SLOWING = 0.33  # a term's steps shrink with this power of its posts
REVIEW_STEP = 0.5
FREE_REPEATS, LATELY = 20, 500  # uses of a tag by one author, in so many of everyone's posts
SHARE_MEMORY = 1000  # posts
TRACE = np.float32(1e-20)  # marks a cell as touched, even by a weight of zero


class Gradient(NamedTuple):
    """Room for one step. Between steps, `by_tag` is all zeros."""

    by_tag: Array
    touched: Array
    odds: Array  # beside `touched`


@view
def links_of(index: Index, term: Record) -> Array:
    return index.links[term.first_link : term.first_link + term.links]


@part
def input_scale(index: Index, keys: Array) -> float:
    """A term's input is its rarity times this, which gives every post's inputs length 1."""
    squares = 0.25
    for key in keys:
        term = index.terms[slot_of(index.terms, key)]
        if key & KIND_MASK <= LAST_WEIGHTED and term.count:
            for at in range(term.first_link, term.first_link + min(term.links, 16), 4):
                prefetch(index.links, at)
            squares += input_of(term.count, index.totals[0].posts) ** 2
    return 1 / math.sqrt(squares)


@part
def input_of(posts_with_term: int, posts: int) -> float:
    return 0.1 + rarity(posts_with_term, posts)


@part
def news_value(index: Index, head: Record, tags: Array) -> float:
    """1, or less for an author who keeps repeating these tags. A flood teaches next to nothing."""
    repeats = LATELY
    for tag in tags:
        own, recent = postings_of(index, use_key(head.author, tag)), 0
        while recent < min(len(own), repeats) and own[-1 - recent] >= head.row - LATELY:
            recent += 1
        repeats = recent
    is_trusted = index.totals[0].authors < 2 or head.author == index.totals[0].own_author
    return 1.0 if is_trusted else (FREE_REPEATS / max(repeats, FREE_REPEATS)) ** 2


@part
def descend(
    index: Index, keys: Array, tags: Array, news: float, is_review: bool, gradient: Gradient
) -> None:
    """One step of gradient descent, on a post that is about to be added, or on one held already."""
    totals, by_tag = index.totals[0], gradient.by_tag
    scale = input_scale(index, keys)
    count = 0
    for key in keys:
        term = index.terms[slot_of(index.terms, key)]
        if term.links:
            x = np.float32(scale * input_of(term.count, totals.posts))
            count = _add_links(links_of(index, term), x, by_tag, gradient.touched, count)

    touched, odds = gradient.touched[:count], gradient.odds[:count]
    for i in range(count):
        cell = by_tag[touched[i]]
        odds[i], cell.value = cell.value, 0
    total = _exponentiate(odds) + totals.tags - count  # every other tag scores 0
    if totals.dead_tags:
        for i in range(count):
            if not index.tags[touched[i]].uses:
                total, odds[i] = total - odds[i] + 1, 0
    mass = math.sqrt(len(tags))  # a post stuffed with tags says little about each
    fall = np.float32(-mass / max(total, 1))
    for i in range(count):
        by_tag[touched[i]].value += fall * odds[i]
    for tag in tags:
        by_tag[tag].value += mass / len(tags)
        by_tag[tag].truth = 1

    for key in keys:
        term = index.terms[slot_of(index.terms, key)]
        # Most terms never come a second time, so the first earns no weights.
        if key & KIND_MASK <= LAST_WEIGHTED and term.count > is_review:
            step = LEARNING_RATE * scale * input_of(term.count, totals.posts) / term.count**SLOWING
            step *= news * REVIEW_STEP if is_review else news
            rate = 0.0 if is_review else news / min(term.count, SHARE_MEMORY)
            _update(index, term, tags, by_tag, np.float32(step), np.float32(rate))

    for place in touched:
        by_tag[place].value = 0
    for tag in tags:
        by_tag[tag].value = by_tag[tag].truth = 0


@part
def _add_links(links: Array, x: np.float32, by_tag: Array, touched: Array, count: int) -> int:
    at = np.uint64(count)  # unsigned, like the tags: no check for a negative index
    for link in links:
        cell = by_tag[np.uint32(link.tag)]
        touched[at] = link.tag  # kept only if new: quicker than a branch
        at += np.uint64(cell.value == 0)
        cell.value += x * link.weight + TRACE
    return int(np.int64(at))


@part
def _exponentiate(values: Array) -> float:
    total = np.float32(0)
    for i in range(len(values)):
        values[i] = quick_exp(values[i])
        total += values[i]
    return float(total)


@part
def _update(
    index: Index, term: Record, tags: Array, by_tag: Array, step: np.float32, rate: np.float32
) -> None:
    linked = np.float32(0)
    for link in links_of(index, term):
        cell = by_tag[np.uint32(link.tag)]
        value, truth = cell.value, cell.truth
        link.weight += step * value
        link.share += rate * (truth - link.share)
        linked += truth
    if linked == len(tags) or (rate == 0 and term.links == MOST_LINKS):
        return
    for tag in tags:
        is_linked = False
        if linked:
            for link in links_of(index, term):
                is_linked |= link.tag == tag
        if not is_linked:
            link = index.links[_place_for_link(index.totals[0], index.links, term)]
            link.tag, link.weight, link.share = tag, step * by_tag[tag].value, rate


@part
def _place_for_link(totals: Record, links: Array, term: Record) -> int:
    """A new place or, once the term has all that it may, that of its least used link."""
    if term.links == MOST_LINKS:
        weakest, least = 0, np.float32(np.inf)
        for at, link in enumerate(links[term.first_link : term.first_link + MOST_LINKS]):
            if link.share < least:
                weakest, least = at, link.share
        return term.first_link + weakest
    if term.links == term.link_room:
        for i in range(term.links):
            links[totals.links + i] = links[term.first_link + i]
        term.first_link, term.link_room = totals.links, min(2 * term.links + 1, MOST_LINKS)
        totals.links += term.link_room
    term.links += 1
    return term.first_link + term.links - 1
