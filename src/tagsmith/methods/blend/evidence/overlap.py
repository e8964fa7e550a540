"""Runs of letters that a tag shares with the draft, as #standwithukraine does with 'Ukraine'."""

from typing import Any

from tagsmith.jit import clear, inline
from tagsmith.methods.blend.evidence.source import (
    COMMUNITY,
    LEXICON,
    SERIES,
    Draft,
    Signal,
    Source,
)
from tagsmith.methods.blend.index.layout import Index
from tagsmith.methods.blend.index.names import GRAM, gram_at
from tagsmith.support.arrays import Array


@inline
def _describe(index: Index, draft: Draft, work: Any, candidates: Array) -> None:
    tokens, is_in_draft = draft.tokens, work.grams
    clear(is_in_draft)
    first, last = (tokens[0].first_letter, tokens[-1].last_letter) if len(tokens) else (0, 0)
    for at in range(first, last - GRAM + 1):
        is_in_draft[gram_at(draft.letters, at)] = 1
    for i, candidate in enumerate(candidates):
        if candidate.origin == COMMUNITY:
            name, out = index.names[candidate.tag], work.signals[i]
            grams = index.tag_grams[name.first_gram :][: max(name.letters - GRAM + 1, 0)]
            shared = run = longest = 0
            for gram in grams:
                run = (run + 1) * is_in_draft[gram]
                shared, longest = shared + is_in_draft[gram], max(longest, run)
            out.overlap, out.longest_overlap = shared / max(len(grams), 1), longest
            out.letters = name.letters
        elif candidate.origin == LEXICON:
            work.signals[i].letters = draft.entries[candidate.entry].letters
        elif candidate.origin == SERIES:
            work.signals[i].letters = index.names[candidate.tag].letters  # as the last had
        else:
            letters = tokens[candidate.last].last_letter - tokens[candidate.first].first_letter
            work.signals[i].letters = letters


SOURCE = Source(
    of_candidate={"letters": Signal(), "overlap": Signal(5), "longest_overlap": Signal()},
    describe=_describe,
)
