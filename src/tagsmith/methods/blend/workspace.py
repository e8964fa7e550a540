"""One thread's scratch space for one draft at a time."""

from typing import NamedTuple

import numpy as np

from tagsmith.compiled import Array, Record, part, record
from tagsmith.methods.blend.index import Index
from tagsmith.methods.blend.terms import MOST_TERMS, MOST_TOKENS

WINDOW = 200  # the most posts that are read for one term
NEIGHBOURS = 30
KNOWN_CANDIDATES = 54
COINED_CANDIDATES = 10
CANDIDATES = KNOWN_CANDIDATES + COINED_CANDIDATES
LONGEST_PHRASE = 12  # tokens; in a script without spaces, each character is one
GRAM_BITS = 13

# What speaks for a tag. A term "votes" for the tags of its newest posts, with one vote in all.
EVIDENCE = record(
    tag="i4",
    voter="i4",  # the last term to vote for it,
    vote="f4",  # and what that term has given so far
    linear="f4",
    lasting_share="f4",  # summed over terms, each weighed by its rarity
    root_share="f4",  # the same of square roots, so that many weak links add up
    linked="f4",  # the same of ones
    best_lasting_share="f4",
    by_words="f4",
    best_word="f4",
    by_pairs="f4",
    best_pair="f4",
    by_names="f4",
    by_tag_words="f4",
    best_tag_word="f4",
    by_typed_tags="f4",
    best_typed_tag="f4",
    by_fresh_posts="f4",
    by_neighbours="f4",
    by_fresh_neighbours="f4",
    by_own_neighbours="f4",
    nearest_neighbour="f4",
    habit="f4",
    fresh_habit="f4",
    trend="f4",
    fresh_trend="f4",
    season="f4",
    hinted="f4",  # by an adviser
    phrase="i4",  # one more than the number of the phrase that spells it, or 0
)
# What the linear model says of a tag. It speaks of thousands for each draft, so these are small.
LINKED = record(linear="f4", lasting_share="f4", root_share="f4", linked="f4")
# Consecutive words of the draft, as a possible tag.
PHRASE = record(shape="i8", first="i4", last="i4", letters="i4", repeats="i4")
WORD_FACTS = record(
    as_word="f4",  # posts that have it as a plain word,
    as_pair="f4",  # after the word that it follows here,
    tag_rate="f4",  # and the share of its uses that are inside hashtags
    rarity="f4",
    spelled_rate="f4",  # of the best known tag that it helps to spell
)
DRAFT = record(
    evidence="i8",
    linked="i8",
    near="i8",
    phrases="i8",
    words="f8",
    known_words="f8",
    weight="f8",  # of its known terms
    linear_total="f8",
    nearest="f8",
    span="f8",  # of the community's latest posts, in time
    best_spelled_rate="f8",
    tags_a_post="f8",  # of its author
    novelty="f8",  # the share of its author's tags that had never been used before
)
RANKED = record(value="f4", item="i4")


class Workspace(NamedTuple):
    draft: Array
    keys: Array
    window: Array
    turns: Array  # by author: posts in the window
    similarity: Array  # by row
    near: Array  # the rows that have a similarity
    neighbours: Array
    by_links: Array  # by tag
    linked: Array  # the tags that have any
    places: Array  # by tag: one more than its place in `evidence`, or 0
    evidence: Array
    words: Array
    phrases: Array
    grams: Array
    known: Array
    coined: Array


def workspace_for(index: Index) -> Workspace:
    """Untouched zeros cost no memory, so every array is as large as it could need to be."""
    rows, tags = len(index.posts), len(index.tags)
    return Workspace(
        draft=np.zeros(1, DRAFT),
        keys=np.zeros(MOST_TERMS, np.int64),
        window=np.zeros(WINDOW, np.uint32),
        turns=np.zeros(rows + 1, np.uint8),
        similarity=np.zeros(rows, np.float32),
        near=np.zeros(rows + 1, np.uint32),
        neighbours=np.zeros(NEIGHBOURS, RANKED),
        by_links=np.zeros(tags, LINKED),
        linked=np.zeros(tags + 1, np.uint32),
        places=np.zeros(tags, np.int32),
        evidence=np.zeros(tags, EVIDENCE),
        words=np.zeros(MOST_TOKENS, WORD_FACTS),
        phrases=np.zeros(MOST_TOKENS * LONGEST_PHRASE, PHRASE),
        grams=np.zeros(1 << GRAM_BITS, np.bool_),
        known=np.zeros(KNOWN_CANDIDATES, RANKED),
        coined=np.zeros(COINED_CANDIDATES, RANKED),
    )


def fits(work: Workspace, index: Index) -> bool:
    return len(work.similarity) == len(index.posts) and len(work.places) == len(index.tags)


@part
def evidence_for(draft: Record, places: Array, evidence: Array, tag: int) -> Record:
    # Whether a tag is new is a coin toss, so arithmetic beats a branch.
    place = places[np.uint32(tag)]
    draft.evidence += place == 0
    place += (place == 0) * draft.evidence
    places[np.uint32(tag)] = place
    found = evidence[np.uint32(place - 1)]
    found.tag = tag
    return found


@part
def keep_best(best: Array, count: int, value: float, item: int) -> int:
    """Offer an item to a list of the highest values, and return the list's length."""
    if count == len(best) and value <= best[count - 1].value:
        return count
    at = min(count, len(best) - 1)
    while at > 0 and best[at - 1].value < value:
        best[at].value, best[at].item = best[at - 1].value, best[at - 1].item
        at -= 1
    best[at].value, best[at].item = value, item
    return min(count + 1, len(best))
