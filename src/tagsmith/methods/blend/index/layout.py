"""The index's arrays, and how compiled code reads them."""

from typing import NamedTuple

import numpy as np

from tagsmith.jit import inline
from tagsmith.jit.simd import WIDTH
from tagsmith.lexicon.tables import DIMENSIONS
from tagsmith.methods.blend.index.links import LANES, ROW, ROWS
from tagsmith.methods.blend.index.terms import ROOMS, TERM, slot_of
from tagsmith.posts.constants import SECONDS_A_DAY, USUAL_TAGS
from tagsmith.support.arrays import Array, Record, record

# The time in which a use decays to 1/e: about an hour, a day, ten days and two months.
DECAYS = (SECONDS_A_DAY / 20, SECONDS_A_DAY, 10 * SECONDS_A_DAY, 60 * SECONDS_A_DAY)
ADOPTION_DECAY = 3 * SECONDS_A_DAY
DAYS_A_YEAR = 365.2425
FILTER_BITS = 19  # few enough to stay in the cache, where the hash table does not
NO_DAY = -1

POST = record(
    clock="f8",
    first_tag="u4",
    tag_count="i4",
    author="i4",
    weight="f4",  # 1, or less if it was part of a flood when it was learned
)
TAG_COUNTS = record(
    first_use="f8",
    last_use="f8",
    recent=("f4", len(DECAYS)),  # decayed uses, as of `last_use`
    adoption="f4",  # decayed first uses by an author
    flooding="f4",  # the weight that its posts lack
    uses="i4",
    authors="i4",  # a post with no author counts as one more
    earlier_authors="i4",  # who had been posting for a day when it was first used
    tags_beside="i4",  # the tags of its posts, summed
    first_row="i4",
    first_day="i4",  # since 1970
    year_cos="f4",  # summed over its dated uses, with the year as a circle
    year_sin="f4",
    weekdays=("f4", 7),  # its dated uses on each
    hour_cos="f4",  # and with the day as a circle
    hour_sin="f4",
    dated="f4",
)
# What follows from a tag's key alone.
TAG_NAME = record(
    letter_hash="i8",
    year_power="i8",  # what the hash gains when the year's last digit does
    first_gram="u4",
    entry="i4",  # in the lexicon, or NO_ENTRY
    letters="i2",
    year="i2",  # four digits that may be a year, or two at its end, or -1
)
# The same, of the number that it ends in. One that has none is all zeros.
TAG_NUMBER = record(stem_hash="i8", number="i4", digits="u1")
# What the linear model has learned of a tag. Unlike the rest, it does not derive from the table.
TAG_WEIGHTS = record(
    code="u4",
    predicted="f4",  # the probability that its latest posts gave it, before they were learned,
    usual_linear="f4",  # their scores,
    usual_fit="f4",  # how much of what they said went with it,
    usual_familiarity="f4",  # and how much had been said in any post
)
TOTALS = record(
    now="f8",
    posts="i8",
    tags="i8",
    authors="i8",
    words="i8",
    usual_familiarity="f8",  # as for a tag
    vector=("i8", DIMENSIONS),  # the sum of all posts'
    terms="i8",
    postings="i8",
    wanted_postings="i8",
    links="i8",
    post_tags="i8",
    own_author="i8",  # whom no flood guard holds back
    # Room that terms have outgrown, in a chain for each size. Its first number leads to the next.
    vacant_postings=("u4", len(ROOMS)),
    vacant_links=("u4", ROWS + 1),
)


class Index(NamedTuple):
    """Arrays with room to spare. `totals[0]` says how much of them is in use."""

    totals: Array
    terms: Array  # a hash table
    postings: Array
    links: Array
    posts: Array  # by the table's row
    inverse_lengths: Array  # the same, apart since scans read nothing else
    days: Array  # the same: since 1970, or NO_DAY
    post_tags: Array
    tags: Array  # by the vocabulary's number
    names: Array  # the same
    numbered: Array  # the same
    learned: Array  # the same
    tag_profiles: Array  # the same: the sum of its authors'
    tag_vectors: Array  # the same: the sum of its posts'
    author_profiles: Array  # by author: alike for those who use the same tags
    tag_grams: Array
    by_letters: Array  # a hash table of tags
    tag_filter: Array  # a bit for each hash of letters: whether any tag has had it
    lane_loads: Array  # by lane: decayed uses of its tags


def empty_index() -> Index:
    """With room for nothing."""
    totals = np.zeros(1, TOTALS)
    totals["postings"] = totals["links"] = 1  # so that 0 can mean none
    kinds = (TERM, "u4", ROW, POST, "f4", "i4", "u4", TAG_COUNTS, TAG_NAME, TAG_NUMBER, TAG_WEIGHTS)
    vectors = ("f4", WIDTH), ("i4", DIMENSIONS), ("f4", WIDTH)
    growing = [np.zeros(1, kind) for kind in (*kinds, *vectors, "u2", "u4")]
    fixed = np.zeros(1 << FILTER_BITS - 3, np.uint8), np.zeros(LANES, np.float32)
    return Index._make([totals, *growing, *fixed])


@inline
def listed(postings: Array, term: Record) -> Array:
    """A term's posts, oldest first."""
    return postings[term.start : term.start + term.count]


@inline
def postings_of(index: Index, key: int) -> Array:
    """The posts of the term with this key, oldest first."""
    return listed(index.postings, index.terms[slot_of(index.terms, key)])


@inline
def tags_of(post_tags: Array, post: Record) -> Array:
    """The numbers of a post's tags."""
    return post_tags[post.first_tag : post.first_tag + post.tag_count]


@inline
def share_for_each_tag(post: Record) -> np.float32:
    """A post that is stuffed with tags says less for each."""
    return np.float32(min(np.float32(USUAL_TAGS) / np.float32(post.tag_count), np.float32(1)))


@inline
def posts_before(posts: Array, rows: Array, clock: float) -> int:
    """How many of the rows are older, as far as they are in order of time."""
    low, high = 0, len(rows)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if posts[rows[middle]].clock < clock else (low, middle)
    return low
