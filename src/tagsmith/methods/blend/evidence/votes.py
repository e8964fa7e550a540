"""Rare terms and typed tags vote for the tags of their newest posts, with one vote each."""

from typing import Any

import numpy as np

from tagsmith.jit import Float, inline
from tagsmith.methods.blend.evidence import limits
from tagsmith.methods.blend.evidence.explanation import Explanation, posts_with, times
from tagsmith.methods.blend.evidence.source import Draft, Signal, Source, evidence_for
from tagsmith.methods.blend.evidence.windows import (
    fill_window,
    freshness,
    posts_of_term,
    prefetch_tags,
    prefetch_window,
)
from tagsmith.methods.blend.index import terms
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.terms import KIND_MASK, by_kind

RARE = 16  # a word with more posts leaves its vote to its links
TAG_WORD_WINDOW = 8
FUNCTION_WORD = 0.1  # in rarity at large. That "the" is inside a tag says nothing.
_IF_RARE = dict.fromkeys([terms.WORD, terms.STEM, terms.PAIR, terms.NAME, terms.CONCEPT], RARE)
_MOST_POSTS = by_kind(_IF_RARE | {terms.TAG: np.inf, terms.TAG_WORD: np.inf}, np.float32)
_WINDOWS = by_kind(_IF_RARE | {terms.TAG: limits.LONGEST_WINDOW, terms.TAG_WORD: TAG_WORD_WINDOW})


@inline
def _prepare(index: Index, draft: Draft, work: Any) -> None:
    voters = 0
    for at, key in enumerate(draft.keys):
        work.voters[voters] = at
        is_telling = (key & KIND_MASK != terms.TAG_WORD) | (draft.rarities[at] > FUNCTION_WORD)
        voters += (
            is_telling & (work.counts[at] > 0) & (work.counts[at] <= _MOST_POSTS[key & KIND_MASK])
        )
    for at in work.voters[:voters]:
        size = _WINDOWS[draft.keys[at] & KIND_MASK]
        prefetch_window(index, posts_of_term(index, work, at), size)
    work.draft[0].voters = voters


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    for at in work.voters[: work.draft[0].voters]:
        prefetch_tags(index, posts_of_term(index, work, at), _WINDOWS[draft.keys[at] & KIND_MASK])
    for at in work.voters[: work.draft[0].voters]:
        kind, rows = draft.keys[at] & KIND_MASK, posts_of_term(index, work, at)
        posts, uses = fill_window(index, rows, _WINDOWS[kind], draft.head.author, work)
        telling = draft.rarities[at] * draft.rarities[at]
        _vote(kind, at + 1, work.rarities[at], telling, posts, uses, work)


@inline
def _vote(
    kind: int, voter: int, weight: Float, telling: Float, posts: int, uses: int, work: Any
) -> None:
    share = np.float32(1) / np.float32(posts + 1)
    for at in range(uses):
        post, evidence = work.window[work.users[at]], evidence_for(work, work.uses[at])
        vote = weight * share * post.share
        given = share + evidence.vote * np.float32(evidence.voter == voter)
        evidence.voter, evidence.vote = voter, given
        evidence.by_fresh_posts += vote * freshness(post.age)
        evidence.by_telling_terms += vote * telling
        evidence.best_telling_term = max(evidence.best_telling_term, given * telling)
        if kind == terms.TAG_WORD:
            evidence.by_tag_words += vote
            evidence.best_tag_word = max(evidence.best_tag_word, given)
        elif kind == terms.PAIR:
            evidence.by_pairs += vote
            evidence.best_pair = max(evidence.best_pair, given)
        elif kind == terms.TAG:
            evidence.by_typed_tags += vote
            evidence.best_typed_tag = max(evidence.best_typed_tag, given)
        elif kind == terms.CONCEPT:
            evidence.by_concepts += vote
        else:
            evidence.by_words += vote
            evidence.best_word = max(evidence.best_word, given)


def _reason(about: Explanation) -> str | None:
    for typed in about.encoded.tags[:2].tolist():
        theirs = posts_with(about.indexer.index, typed)
        if together := len(np.intersect1d(about.rows, theirs, assume_unique=True)):
            return f"used with {about.indexer.table.vocabulary.shown(typed)} {times(together)}"
    return None


SOURCE = Source(
    gathered={
        "by_words": Signal(100),
        "best_word": Signal(30),
        "by_pairs": Signal(50, priority=0.1),
        "best_pair": Signal(20),
        "by_tag_words": Signal(50, priority=0.15),
        "best_tag_word": Signal(20, priority=0.1),
        "by_typed_tags": Signal(100, priority=2.5),
        "best_typed_tag": Signal(50),
        "by_concepts": Signal(50),
        "by_fresh_posts": Signal(300, priority=0.7),
        # Telling terms are rare in the language at large too.
        "by_telling_terms": Signal(200, priority=0.4),
        "best_telling_term": Signal(50, priority=0.6),
    },
    draft_fields={"voters": "i8"},
    evidence_fields={"voter": "i4", "vote": "f4"},  # the last term to vote, and what it has given
    prepare=_prepare,
    gather=_gather,
    reason=_reason,
)
