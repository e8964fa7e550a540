"""Adding posts to the index and each tag's counts. Removing one takes back its counts, exactly."""

import math

import numpy as np

from tagsmith.jit import Float, inline, kernel, prefetch
from tagsmith.jit.simd import load, spread, store
from tagsmith.lexicon.tables import DIMENSIONS
from tagsmith.methods.blend.index.encoding import Encoded, keys_of, tags_in
from tagsmith.methods.blend.index.layout import (
    ADOPTION_DECAY,
    DAYS_A_YEAR,
    DECAYS,
    NO_DAY,
    TAG_COUNTS,
    Index,
    listed,
    postings_of,
    share_for_each_tag,
    tags_of,
)
from tagsmith.methods.blend.index.links import has_link, unlink
from tagsmith.methods.blend.index.terms import (
    AUTHOR,
    KIND_MASK,
    PROSE,
    ROOMS,
    TAG,
    WORD,
    is_of,
    key_of,
    prefetch_term,
    slot_of,
    use_key,
)
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.support.arrays import Array, Record

# A term's links are learned again each time it has lost about a sixteenth of its posts. One with
# very many posts has no link that a few of them made.
STEPS, MOST_RELEARNED = 16, 1000
_UNUSED = np.zeros(1, TAG_COUNTS)


@inline
def look_up(index: Index, posts: Encoded, i: int, slots: Array) -> int:
    """Write where the terms of post i are, and return their number."""
    if i + 1 < len(posts.heads):
        for key in keys_of(posts, i + 1):
            prefetch_term(index.terms, key)
    for at, key in enumerate(keys_of(posts, i)):
        slots[at] = slot_of(index.terms, key)
        term = index.terms[slots[at]]
        prefetch(index.postings, term.start + term.count)
    return len(keys_of(posts, i))


@inline
def room_needed(index: Index, slots: Array) -> int:
    """The most that `postings` grows by if each of these terms gets one more."""
    needed = 0
    for slot in slots:
        term = index.terms[slot]
        needed += (term.count == ROOMS[term.room]) * ROOMS[term.room + 1]
    return needed


@inline
def add_post(index: Index, posts: Encoded, i: int, slots: Array) -> None:
    """List post i under the terms that were looked up, and count its tags."""
    totals, head, tags = index.totals[0], posts.heads[i], tags_in(posts, i)
    post = index.posts[head.row]
    post.clock, post.author = head.clock, head.author
    post.first_tag, post.tag_count = totals.post_tags, len(tags)
    index.days[head.row] = NO_DAY if math.isnan(head.time) else head.time // SECONDS_A_DAY
    words = 0
    for at, key in enumerate(keys_of(posts, i)):
        term = index.terms[slots[at]]
        if term.key != key:  # it is new, and another may have taken its slot meanwhile
            term = index.terms[slot_of(index.terms, key)]
            term.key, totals.terms = key, totals.terms + 1
        if term.count == ROOMS[term.room]:
            _move(totals, index.postings, term)
        index.postings[term.start + term.count] = head.row
        term.count += 1
        words += is_of(PROSE, key)
        totals.words += key & KIND_MASK == WORD
    index.inverse_lengths[head.row] = math.sqrt(share_for_each_tag(post) / (words + 4.0))
    totals.now = max(totals.now, head.clock) if totals.posts else head.clock
    totals.posts += 1
    totals.authors += len(postings_of(index, key_of(AUTHOR, head.author))) == 1
    for tag in tags:
        index.post_tags[totals.post_tags] = tag
        totals.post_tags += 1
        totals.tags += index.tags[tag].uses == 0
        _count_use(index, tag, head.row)
    _add_vector(index, posts, i, 1)


@kernel
def remove_posts(index: Index, posts: Encoded, alive: Array, stale: Array) -> int:
    """Take dead posts, oldest first, off every list. Their tags must be recounted next.

    Write the slots of the terms whose links must be learned again, and return their number.
    """
    totals, count = index.totals[0], 0
    for i, head in enumerate(posts.heads):
        totals.posts -= 1
        _add_vector(index, posts, i, -1)
        for key in keys_of(posts, i):
            stale[count] = slot_of(index.terms, key)
            term = index.terms[stale[count]]
            before = term.count
            totals.words -= key & KIND_MASK == WORD
            if _sweep(index.postings, term, head.row, alive) and not term.count:
                term.first_row = term.rows = 0
                if key & KIND_MASK == AUTHOR:
                    totals.authors -= 1
                    store(index.author_profiles[head.author], 0, spread(np.float32(0)))
            if term.rows and term.count <= MOST_RELEARNED:
                count += int(STEPS * math.log(before)) != int(STEPS * math.log(term.count))
        for tag in tags_in(posts, i):  # a link goes with the last post that supports it
            tagged, code = postings_of(index, key_of(TAG, tag)), index.learned[tag].code
            for key in keys_of(posts, i):
                term = index.terms[slot_of(index.terms, key)]
                if has_link(index.links, term, code) and not _meet(
                    listed(index.postings, term), tagged
                ):
                    unlink(index.links, term, code)
    return count


@kernel
def mark_tags_of_authors(index: Index, removed: Array, has_changed: Array) -> None:
    """Of those who have lost their first post, which their tags' counts rest on."""
    last_author = -1
    for row in removed:
        author = index.posts[row].author
        rows = postings_of(index, key_of(AUTHOR, author))
        if author != last_author and len(rows) and row < rows[0]:
            last_author = author
            for other in rows:
                for tag in tags_of(index.post_tags, index.posts[other]):
                    has_changed[tag] = True


@kernel
def recount(index: Index, tags: Array) -> None:
    """From the posts that they have now."""
    for tag in tags:
        counts = index.tags[tag]
        counts.uses = 0
        for row in postings_of(index, key_of(TAG, tag)):
            _count_use(index, tag, row)
        index.totals[0].tags -= counts.uses == 0


@kernel
def rehash(old: Array, new: Array) -> None:
    """Copy the terms to a larger hash table."""
    for term in old:
        if term.key:
            new[slot_of(new, term.key)] = term


@inline
def _add_vector(index: Index, posts: Encoded, i: int, sign: int) -> None:
    vector, total = posts.vectors[i], index.totals[0].vector
    for d in range(DIMENSIONS):
        total[d] += sign * vector[d]
    for tag in tags_in(posts, i):
        own = index.tag_vectors[tag]
        for d in range(DIMENSIONS):
            own[d] += sign * vector[d]


@inline
def _meet(rows: Array, others: Array) -> bool:
    """Whether two ascending lists have a row in common."""
    few, many = (rows, others) if len(rows) < len(others) else (others, rows)
    left = len(few)
    while left and _place_in(many, few[left - 1]) < 0:
        left -= 1
    return left > 0


@inline
def _place_in(rows: Array, row: int) -> int:
    """In an ascending list, or -1."""
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows[middle] < row else (low, middle)
    return low if low < len(rows) and rows[low] == row else -1


@inline
def _count_use(index: Index, tag: int, row: int) -> None:
    counts, post, profile = index.tags[tag], index.posts[row], index.tag_profiles[tag]
    if counts.uses == 0:
        index.tags[tag] = _UNUSED[0]
        store(profile, 0, spread(np.float32(0)))
        counts.first_use = counts.last_use = post.clock
        counts.first_row, counts.first_day = row, index.days[row]
    is_first = post.author < 0 or postings_of(index, use_key(post.author, tag))[0] == row
    if is_first and post.author >= 0:
        store(profile, 0, load(profile) + load(index.author_profiles[post.author]))
        began = postings_of(index, key_of(AUTHOR, post.author))[0]
        waited = index.posts[counts.first_row].clock - index.posts[began].clock
        counts.earlier_authors += began < counts.first_row and waited > SECONDS_A_DAY
    later, share = post.clock - counts.last_use, share_for_each_tag(post)
    for i in range(len(DECAYS)):
        counts.recent[i] = _decayed_sum(counts.recent[i], share, later / DECAYS[i])
    counts.adoption = _decayed_sum(counts.adoption, np.float32(is_first), later / ADOPTION_DECAY)
    counts.first_use = min(counts.first_use, post.clock)
    counts.last_use = max(counts.last_use, post.clock)
    counts.uses += 1
    counts.flooding += 1 - post.weight
    counts.authors += is_first
    counts.tags_beside += post.tag_count
    day = index.days[row]
    if day != NO_DAY:
        angle = np.float32(2 * math.pi * (day / DAYS_A_YEAR % 1))
        counts.year_cos += math.cos(angle)
        counts.year_sin += math.sin(angle)
        counts.weekdays[day % 7] += 1
        angle = np.float32(2 * math.pi * (post.clock / SECONDS_A_DAY % 1))
        counts.hour_cos += math.cos(angle)
        counts.hour_sin += math.sin(angle)
        counts.dated += 1


@inline
def _decayed_sum(total: Float, use: Float, later: float) -> float:
    """A post may arrive late, so either it or the total must decay to meet the other."""
    kept = math.exp(-abs(later))
    return float(total * kept + use if later > 0 else total + use * kept)


@inline
def _move(totals: Record, postings: Array, term: Record) -> None:
    """To more room, so that a list is always one run of memory."""
    start = totals.vacant_postings[term.room + 1]
    if start:
        totals.vacant_postings[term.room + 1] = postings[start]
    else:
        start = np.uint32(totals.postings)
        totals.postings += ROOMS[term.room + 1]
    if term.room:
        for i in range(term.count):
            postings[start + i] = postings[term.start + i]
        postings[term.start], totals.vacant_postings[term.room] = (
            totals.vacant_postings[term.room],
            term.start,
        )
    term.start, term.room = start, term.room + 1


@inline
def _sweep(postings: Array, term: Record, row: int, alive: Array) -> bool:
    """If the row is still listed, drop it and every later dead one, so a list is shifted once."""
    rows = listed(postings, term)
    kept = _place_in(rows, row)
    if kept < 0:
        return False
    for later in rows[kept + 1 :]:
        rows[kept] = later
        kept += int(alive[later])
    term.count = kept
    return True
