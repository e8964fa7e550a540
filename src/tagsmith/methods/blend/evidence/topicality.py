"""Whether a draft is on the community's subjects: its words here, against the language at large."""

import math
from typing import Any

import numpy as np

from tagsmith.jit import inline, quick_exp, quick_log
from tagsmith.lexicon.words import UNLISTED_ZIPF
from tagsmith.methods.blend.evidence.source import Draft, Signal, Source
from tagsmith.methods.blend.index.encoding import NO_PLACE
from tagsmith.methods.blend.index.layout import Index
from tagsmith.text import scanner

FUNCTION_WORD = 5.8  # on the Zipf scale
SHORTEST_WORD = 3  # letters
SMOOTHING = 0.4  # posts, so that a rare word's absence says nothing
MOST_LIFT = 3.0


@inline
def _gather(index: Index, draft: Draft, work: Any) -> None:
    out, words_here = work.draft[0], np.float32(index.totals[0].words)
    words = pairs = known_pairs = unlisted = 0
    for at, token in enumerate(draft.tokens):
        word = draft.words[at]
        is_stub = not token.script and token.last_letter - token.first_letter < SHORTEST_WORD
        if token.kind != scanner.WORD or word.zipf > FUNCTION_WORD or is_stub:
            continue
        words, unlisted = words + 1, unlisted + (word.zipf < UNLISTED_ZIPF + 0.01)
        expected = words_here * quick_exp((word.zipf - 9) * np.float32(math.log(10)))
        lift = quick_log((work.counts[word.plain] + SMOOTHING) / (expected + SMOOTHING))
        out.best_lift = max(out.best_lift, lift)
        out.typical += min(max(lift, 0), MOST_LIFT)
        out.atypical += min(max(-lift, 0), MOST_LIFT)
        out.rarest_word = max(out.rarest_word, word.rarity)
        if word.pair != NO_PLACE:
            pairs, known_pairs = pairs + 1, known_pairs + (work.counts[word.pair] > 0)
    out.content_words, out.known_pairs = words, known_pairs / (pairs + 1)
    out.typical, out.atypical = out.typical / (words + 1), out.atypical / (words + 1)
    out.unlisted_words = unlisted / max(words, 1)
    out.function_words = (len(draft.tokens) - words) / max(len(draft.tokens), 1)


SOURCE = Source(
    of_draft={
        "content_words": Signal(),
        "function_words": Signal(5),  # the share of all other tokens
        "unlisted_words": Signal(10),  # the share that no list of frequencies has
        "rarest_word": Signal(5),
        "typical": Signal(10),  # the mean of how much commoner they are here, as a logarithm,
        "atypical": Signal(10),  # and of how much rarer
        "best_lift": Signal(2),
        "known_pairs": Signal(10),
    },
    gather=_gather,
)
