"""The inverted index and each tag's counts. Removing a post undoes adding it, exactly."""

import math
from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, Record, kernel, part, prefetch, record, view
from tagsmith.methods.blend.batch import Batch
from tagsmith.methods.blend.terms import (
    AUTHOR,
    KIND_MASK,
    PAIR,
    SHAPE,
    TAG,
    TERM,
    key_of,
    list_terms,
    mix_letters,
    slot_of,
    use_key,
)
from tagsmith.table import SECONDS_A_DAY

# The time in which a use fades to 1/e: about an hour, a day, ten days and two months.
FADES = (SECONDS_A_DAY / 20, SECONDS_A_DAY, 10 * SECONDS_A_DAY, 60 * SECONDS_A_DAY)
ADOPTION_FADE = 3 * SECONDS_A_DAY
SHAPE_MASK = (1 << 18) - 1  # small enough to stay in the cache, where the hash table does not

USUAL_TAGS = 5  # a post with more adds less to the heat of each

POST = record(clock="f8", first_tag="i4", tag_count="i4", author="i4", news="f4")
GLANCE = record(author="i4", inverse_length="f4")  # what scans read of a post, kept close together
TAG_STATS = record(
    born="f8",
    last="f8",
    heat=("f4", len(FADES)),  # faded uses, as of `last`
    adoption="f4",  # faded first uses by an author
    uses="i4",
    authors="i4",  # a post with no author counts as one more
    company="i4",  # the tags of its posts, summed
    first_letter="i4",
    last_letter="i4",
)
LINK = record(tag="i4", weight="f4", share="f4")
TOTALS = record(
    now="f8",
    posts="i8",
    tags="i8",
    authors="i8",
    terms="i8",
    postings="i8",
    links="i8",
    post_tags="i8",
    dead_tags="i8",
    own_author="i8",  # whom no flood guard holds back
)


class Index(NamedTuple):
    """Arrays with room to spare. `totals[0]` says how much of them is in use."""

    totals: Array
    terms: Array  # a hash table
    postings: Array
    links: Array
    posts: Array  # by the table's row
    glances: Array  # the same
    post_tags: Array
    tags: Array  # by the vocabulary's number
    tag_letters: Array
    shapes: Array  # by the low bits of a shape: whether any tag may have it


def empty_index() -> Index:
    kinds = (TOTALS, TERM, np.int32, LINK, POST, GLANCE, np.int32, TAG_STATS, np.int32)
    arrays = [np.zeros(1, kind) for kind in kinds]
    return Index._make([*arrays, np.zeros(SHAPE_MASK + 1, np.bool_)])


@view
def postings_of(index: Index, key: int) -> Array:
    term = index.terms[slot_of(index.terms, key)]
    return index.postings[term.start : term.start + term.count]


@view
def tags_of(post_tags: Array, post: Record) -> Array:
    return post_tags[post.first_tag : post.first_tag + post.tag_count]


@part
def room_needed(index: Index, keys: Array) -> int:
    """The most that `postings` grows by if each key gets one more."""
    needed = 0
    for key in keys:
        term = index.terms[slot_of(index.terms, key)]
        prefetch(index.postings, term.start + term.count)
        needed += 2 * term.room + 1 if term.count == term.room else 0
    return needed


@part
def add_post(index: Index, batch: Batch, i: int, keys: Array) -> None:
    totals, head = index.totals[0], batch.heads[i]
    post = index.posts[head.row]
    tags = batch.tags[batch.tag_bounds[i] : batch.tag_bounds[i + 1]]
    post.clock, post.author = head.clock, head.author
    post.first_tag, post.tag_count = totals.post_tags, len(tags)
    words = 0
    for key in keys:
        _append(totals, index.terms, index.postings, key, head.row)
        words += key & KIND_MASK <= PAIR
    glance = index.glances[head.row]
    glance.author, glance.inverse_length = head.author, 1 / math.sqrt(words + 4.0)
    totals.now = max(totals.now, head.clock) if totals.posts else head.clock
    totals.posts += 1
    totals.authors += len(postings_of(index, key_of(AUTHOR, head.author))) == 1
    for tag in tags:
        index.post_tags[totals.post_tags] = tag
        totals.post_tags += 1
        if index.tags[tag].uses == 0:
            shape = shape_of(index, tag)
            _append(totals, index.terms, index.postings, key_of(SHAPE, shape), tag)
            index.shapes[shape & SHAPE_MASK] = True
            totals.tags += 1
        _count_use(index, tag, head.row)


@kernel
def remove_posts(index: Index, batch: Batch, keys: Array) -> None:
    """Take posts off every list. Their tags must be recounted next."""
    for i in range(len(batch.heads)):
        author = key_of(AUTHOR, batch.heads[i].author)
        index.totals[0].authors -= len(postings_of(index, author)) == 1
        for key in keys[: list_terms(batch, i, False, keys)]:
            _delete(index.terms, index.postings, key, batch.heads[i].row)
        index.totals[0].posts -= 1


@kernel
def recount(index: Index, tags: Array) -> None:
    for tag in tags:
        stats = index.tags[tag]
        stats.uses = 0
        for row in postings_of(index, key_of(TAG, tag)):
            _count_use(index, tag, row)
        if stats.uses == 0:
            _delete(index.terms, index.postings, key_of(SHAPE, shape_of(index, tag)), tag)
            index.totals[0].tags -= 1
            index.totals[0].dead_tags += 1


@kernel
def rehash(old: Array, new: Array) -> None:
    for term in old:
        if term.key:
            new[slot_of(new, term.key)] = term


@part
def _count_use(index: Index, tag: int, row: int) -> None:
    stats, post = index.tags[tag], index.posts[row]
    if stats.uses == 0:
        stats.born = stats.last = post.clock
        stats.authors = stats.company = 0
        stats.adoption = stats.heat[0] = stats.heat[1] = stats.heat[2] = stats.heat[3] = 0
    is_first = post.author < 0 or postings_of(index, use_key(post.author, tag))[0] == row
    # A post may arrive late, so either it or the counts must be faded to meet the other.
    later, earlier = max(post.clock - stats.last, 0.0), max(stats.last - post.clock, 0.0)
    voice = min(USUAL_TAGS / post.tag_count, 1.0)
    for i in range(len(FADES)):
        stats.heat[i] *= math.exp(-later / FADES[i])
        stats.heat[i] += voice * math.exp(-earlier / FADES[i])
    stats.adoption *= math.exp(-later / ADOPTION_FADE)
    stats.adoption += is_first * math.exp(-earlier / ADOPTION_FADE)
    stats.born, stats.last = min(stats.born, post.clock), max(stats.last, post.clock)
    stats.uses += 1
    stats.authors += is_first
    stats.company += post.tag_count


@part
def shape_of(index: Index, tag: int) -> int:
    stats = index.tags[tag]
    return mix_letters(0, index.tag_letters, stats.first_letter, stats.last_letter)


@part
def _append(totals: Record, terms: Array, postings: Array, key: int, value: int) -> None:
    term = terms[slot_of(terms, key)]
    if term.key == 0:
        term.key = key
        totals.terms += 1
    if term.count == term.room:  # move to the end, so that a list is always one run of memory
        for i in range(term.count):
            postings[totals.postings + i] = postings[term.start + i]
        term.start, term.room = totals.postings, 2 * term.room + 1
        totals.postings += term.room
    postings[term.start + term.count] = value
    term.count += 1


@part
def _delete(terms: Array, postings: Array, key: int, value: int) -> None:
    term = terms[slot_of(terms, key)]
    listed = postings[term.start : term.start + term.count]
    at = len(listed) - 1
    while at >= 0 and listed[at] != value:  # deletions mostly concern recent posts
        at -= 1
    if at >= 0:
        for i in range(at, len(listed) - 1):
            listed[i] = listed[i + 1]
        term.count -= 1
    if term.count == 0:
        term.links = 0
