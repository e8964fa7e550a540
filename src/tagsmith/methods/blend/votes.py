"""Gathers evidence for tags from the newest posts of each of a draft's terms."""

import math
import os

import numpy as np

from tagsmith.compiled import Array, Record, part
from tagsmith.methods.blend.index import Index, tags_of
from tagsmith.methods.blend.linear import input_of, input_scale
from tagsmith.methods.blend.terms import (
    AUTHOR,
    DAY,
    EVERYONE,
    KIND_MASK,
    NAME,
    PAIR,
    SECONDS_A_DAY,
    TAG,
    TAG_WORD,
    WEEKDAY,
    WORD,
    rarity,
    slot_of,
)
from tagsmith.methods.blend.workspace import WINDOW, Workspace, evidence_for, keep_best

WORD_WINDOW = int(os.environ.get("WW", 60))
TAG_WORD_WINDOW = int(os.environ.get("TW", 30))
COMMON = float(os.environ.get("COMMON", 0.2))  # a word of less rarity is left to the linear model
TURNS = int(os.environ.get("TURNS", 8))  # the posts that another author may have in one window
REACH = 4  # how many windows back a scan goes to get past one author's flood
FRESH = 2 * SECONDS_A_DAY
SIMP = float(os.environ.get("SIMP", 2))
RP = float(os.environ.get("RP", 2))


@part
def gather_votes(index: Index, keys: Array, author: int, work: Workspace) -> None:
    draft, posts = work.draft[0], index.totals[0].posts
    scale = input_scale(index, keys)
    for voter in range(len(keys)):
        kind = keys[voter] & KIND_MASK
        term = index.terms[slot_of(index.terms, keys[voter])]
        draft.words += kind == WORD
        if term.count == 0:
            continue
        draft.known_words += kind == WORD
        weight = rarity(term.count, posts)
        _read_links(index, term, scale * input_of(term.count, posts), weight, work)
        if kind == WEEKDAY or (kind <= PAIR and weight < COMMON and term.count > WINDOW):
            continue
        size = TAG_WORD_WINDOW if kind == TAG_WORD else WORD_WINDOW if kind <= NAME else WINDOW
        size = size // 2 if kind == EVERYONE else size
        rows = work.window[: _window(index, term, size, author, work)]
        if kind == AUTHOR or kind == EVERYONE or kind == DAY:
            _vote_by_time(index, kind, rows, work)
        else:
            _vote_by_content(index, kind, voter + 1, weight, rows, work)
    _vote_by_neighbours(index, author, work)


@part
def _read_links(index: Index, term: Record, x: float, weight: float, work: Workspace) -> None:
    draft, trust = work.draft[0], np.float32(term.count / (term.count + 2))
    for link in index.links[term.first_link : term.first_link + term.links]:
        evidence = evidence_for(draft, work.places, work.evidence, link.tag)
        evidence.linear += np.float32(x) * link.weight
        evidence.lasting_share += np.float32(weight) * trust * link.share
        evidence.best_lasting_share = max(evidence.best_lasting_share, trust * link.share)


@part
def _window(index: Index, term: Record, size: int, author: int, work: Workspace) -> int:
    """Fill `work.window` with a term's newest posts, newest first, with no other author having more than a few."""
    count, end = 0, term.start + term.count
    for at in range(end - 1, max(term.start, end - REACH * size) - 1, -1):
        row = index.postings[at]
        poster = index.posts[row].author
        if poster >= 0 and poster != author:
            if work.turns[poster] == TURNS:
                continue
            work.turns[poster] += 1
        work.window[count] = row
        count += 1
        if count == size:
            break
    for row in work.window[:count]:
        work.turns[max(index.posts[row].author, 0)] = 0
    return count


@part
def _vote_by_content(
    index: Index, kind: int, voter: int, weight: float, rows: Array, work: Workspace
) -> None:
    draft, now = work.draft[0], index.totals[0].now
    share = np.float32(1 / (len(rows) + 1))
    vote, likeness = np.float32(weight) * share, np.float32(weight**RP)
    if kind == TAG_WORD:
        likeness *= np.float32(0.5)
    draft.weight += likeness
    for row in rows:
        post = index.posts[row]
        work.near[draft.near] = row
        draft.near += work.similarity[row] == 0
        work.similarity[row] += likeness
        fresh_vote = vote * np.float32(FRESH / (FRESH + now - post.clock))
        for tag in tags_of(index.post_tags, post):
            evidence = evidence_for(draft, work.places, work.evidence, tag)
            given = share + (evidence.vote if evidence.voter == voter else np.float32(0))
            evidence.voter, evidence.vote = voter, given
            evidence.by_fresh_posts += fresh_vote
            if kind == WORD:
                evidence.by_words += vote
                evidence.best_word = max(evidence.best_word, given)
            elif kind == PAIR:
                evidence.by_pairs += vote
                evidence.best_pair = max(evidence.best_pair, given)
            elif kind == TAG_WORD:
                evidence.by_tag_words += vote
                evidence.best_tag_word = max(evidence.best_tag_word, given)
            elif kind == TAG:
                evidence.by_typed_tags += vote
                evidence.best_typed_tag = max(evidence.best_typed_tag, given)
            else:
                evidence.by_names += vote


@part
def _vote_by_time(index: Index, kind: int, rows: Array, work: Workspace) -> None:
    """The author's habits, everyone's latest posts, and this day a year ago."""
    draft, share = work.draft[0], 1 / (len(rows) + 1)
    fresh_share, fade = (0.25, 0.75) if kind == AUTHOR else (0.08, 0.92)
    if kind == EVERYONE:
        draft.span = index.totals[0].now - index.posts[rows[-1]].clock
    for row in rows:
        post = index.posts[row]
        for tag in tags_of(index.post_tags, post):
            evidence = evidence_for(draft, work.places, work.evidence, tag)
            if kind == AUTHOR:
                evidence.habit += share
                evidence.fresh_habit += fresh_share
                draft.tags_a_post += 1 / len(rows)
                draft.novelty += share / post.tag_count * (index.tags[tag].born == post.clock)
            elif kind == EVERYONE:
                evidence.trend += share
                evidence.fresh_trend += fresh_share
            else:
                evidence.season += share
        fresh_share *= fade


@part
def _vote_by_neighbours(index: Index, author: int, work: Workspace) -> None:
    """The posts that share the most with the draft vote too, the nearest by far the loudest."""
    draft, now = work.draft[0], index.totals[0].now
    count, scale = np.int64(0), 2 / math.sqrt(draft.weight + 1)
    for row in work.near[: draft.near]:
        similarity = work.similarity[row] * index.posts[row].inverse_length * scale
        count = keep_best(work.neighbours, count, similarity, row)
        work.similarity[row] = 0
    total = 1e-3
    for neighbour in work.neighbours[:count]:
        total += neighbour.value**SIMP
        draft.nearest = max(draft.nearest, neighbour.value)
    for neighbour in work.neighbours[:count]:
        post, vote = index.posts[neighbour.item], neighbour.value**SIMP / total
        for tag in tags_of(index.post_tags, post):
            evidence = evidence_for(draft, work.places, work.evidence, tag)
            evidence.by_neighbours += vote
            evidence.by_fresh_neighbours += vote * FRESH / (FRESH + now - post.clock)
            evidence.by_own_neighbours += vote * (author >= 0 and post.author == author)
            evidence.nearest_neighbour = max(evidence.nearest_neighbour, neighbour.value)
