"""Gathers evidence for tags from the newest posts of each of a draft's terms."""

import math

import numpy as np

from tagsmith.compiled import Array, Record, part, prefetch
from tagsmith.methods.blend.index import Index, tags_of
from tagsmith.methods.blend.linear import input_of, input_scale, links_of
from tagsmith.methods.blend.terms import (
    AUTHOR,
    DAY,
    EVERYONE,
    KIND_MASK,
    NAME,
    PAIR,
    STEM,
    TAG,
    TAG_WORD,
    WEEKDAY,
    WORD,
    prefetch_terms,
    rarity,
    slot_of,
)
from tagsmith.methods.blend.workspace import WINDOW, Workspace, evidence_for, keep_best
from tagsmith.table import SECONDS_A_DAY

WORD_WINDOW = 40
COMMON = 0.25  # in rarity: about one post in twenty, of 100,000
TURNS = 8  # the posts that another author may have in one window
REACH = 4  # how many windows back a scan goes to get past one author's flood
FRESH = 2 * SECONDS_A_DAY
STRONG = 0.1  # a link's share, for its tag to be weighed whatever else speaks for it
VOTERS = 12  # of a window vote at once; the rest only if they prove to be neighbours


@part
def gather_votes(index: Index, keys: Array, author: int, work: Workspace) -> None:
    draft, posts = work.draft[0], index.totals[0].posts
    prefetch_terms(index.terms, keys)
    for key in keys:
        term = index.terms[slot_of(index.terms, key)]
        prefetch(index.postings, term.start + term.count - 1)
        prefetch(index.postings, term.start + term.count - 17)
    scale = input_scale(index, keys)
    for voter in range(len(keys)):
        kind = keys[voter] & KIND_MASK
        term = index.terms[slot_of(index.terms, keys[voter])]
        draft.words += kind == WORD
        if term.count == 0:
            continue
        draft.known_words += kind == WORD
        weight = rarity(term.count, posts)
        size = _window_size(kind, term.count, weight)
        rows = work.window[: _window(index, term, size, author, work) if size else 0]
        # Meanwhile, the window's posts arrive from memory.
        _read_links(index, term, scale * input_of(term.count, posts), weight, work)
        if size == 0:
            continue
        for row in rows if size > WORD_WINDOW else rows[:VOTERS]:
            prefetch(index.post_tags, index.posts[row].first_tag)
        if kind in (AUTHOR, EVERYONE, DAY):
            _vote_by_time(index, kind, rows, work)
        else:
            _vote_by_content(index, kind, voter + 1, weight, rows, work)
    _vote_by_neighbours(index, author, work)


@part
def _window_size(kind: int, posts: int, weight: float) -> int:
    """Common terms are left to the linear model, which has seen all their posts."""
    if kind == WEEKDAY or (kind == STEM and posts > WORD_WINDOW):
        return 0
    if kind <= NAME:
        return 0 if weight < COMMON and posts > WINDOW else WORD_WINDOW
    return VOTERS if kind == TAG_WORD else WINDOW // 2 if kind == EVERYONE else WINDOW


@part
def _read_links(index: Index, term: Record, x: float, weight: float, work: Workspace) -> None:
    draft, trust = work.draft[0], np.float32(term.count / (term.count + 2))
    rare, count = np.float32(weight), np.uint64(draft.linked)
    for link in links_of(index, term):
        tag, share = np.uint32(link.tag), link.share
        cell = work.by_links[tag]
        work.linked[count] = tag  # kept only if new: quicker than a branch
        count += np.uint64(cell.linked == 0)
        cell.linear += np.float32(x) * link.weight
        cell.lasting_share += rare * trust * share
        cell.root_share += rare * trust * np.sqrt(share)
        cell.linked += rare
        if share > STRONG:
            evidence = evidence_for(draft, work.places, work.evidence, link.tag)
            evidence.best_lasting_share = max(evidence.best_lasting_share, trust * share)
    draft.linked = count


@part
def _window(index: Index, term: Record, size: int, author: int, work: Workspace) -> int:
    """Fill `work.window` with a term's posts, newest first. Other authors get a few each."""
    totals, count = index.totals[0], 0
    turns = max(TURNS, size // max(totals.authors, 1))  # a lone account may fill it
    for row in index.postings[term.start : term.start + term.count][: -REACH * size - 1 : -1]:
        poster = index.glances[np.uint32(row)].author
        had = work.turns[np.uint32(poster + 1)]
        if had >= turns and poster >= 0 and poster != author and poster != totals.own_author:
            continue
        work.turns[np.uint32(poster + 1)] = had + 1
        work.window[np.uint64(count)] = row
        count += 1
        if count == size:
            break
    for place in work.window[:count]:
        work.turns[np.uint32(index.glances[place].author + 1)] = 0
    for place in work.window[: count if size > WORD_WINDOW else min(count, VOTERS)]:
        prefetch(index.posts, place)
    return count


@part
def _vote_by_content(
    index: Index, kind: int, voter: int, weight: float, rows: Array, work: Workspace
) -> None:
    draft, now = work.draft[0], index.totals[0].now
    voters = rows if kind == TAG else rows[:VOTERS]
    share = np.float32(1 / (len(voters) + 1))
    vote, likeness = np.float32(weight) * share, np.float32(weight)
    if kind == TAG_WORD:
        likeness *= np.float32(0.5)
    draft.weight += likeness
    near = np.uint64(draft.near)
    for row in rows:
        work.near[near] = row
        near += np.uint64(work.similarity[row] == 0)
        work.similarity[row] += likeness
    draft.near = near
    for row in voters:
        post = index.posts[row]
        fresh_vote = vote * np.float32(FRESH / (FRESH + now - post.clock))
        for tag in tags_of(index.post_tags, post):
            evidence = evidence_for(draft, work.places, work.evidence, tag)
            given = share + (evidence.vote if evidence.voter == voter else np.float32(0))
            evidence.voter, evidence.vote = voter, given
            evidence.by_fresh_posts += fresh_vote
            if kind <= STEM:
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
    count, least, scale = 0, np.float32(0), np.float32(2 / math.sqrt(draft.weight + 1))
    for row in work.near[: draft.near]:
        similarity = work.similarity[row] * index.glances[row].inverse_length * scale
        if similarity > least:
            count = keep_best(work.neighbours, count, similarity, int(np.int64(row)))
            least = work.neighbours[-1].value if count == len(work.neighbours) else least
        work.similarity[row] = 0
    total = 1e-3
    for neighbour in work.neighbours[:count]:
        total += neighbour.value**2
        draft.nearest = max(draft.nearest, neighbour.value)
    for neighbour in work.neighbours[:count]:
        post, vote = index.posts[neighbour.item], neighbour.value**2 / total
        for tag in tags_of(index.post_tags, post):
            evidence = evidence_for(draft, work.places, work.evidence, tag)
            evidence.by_neighbours += vote
            evidence.by_fresh_neighbours += vote * FRESH / (FRESH + now - post.clock)
            evidence.by_own_neighbours += vote * (author >= 0 and post.author == author)
            evidence.nearest_neighbour = max(evidence.nearest_neighbour, neighbour.value)
