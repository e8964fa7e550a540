import math

from tagsmith.lexicon.words import UNLISTED_ZIPF
from tagsmith.methods.blend.evidence.topicality import (
    FUNCTION_WORD,
    MOST_LIFT,
    SHORTEST_WORD,
    SMOOTHING,
)
from tagsmith.methods.blend.index.terms import WORD
from tagsmith.text import scanner


def of_draft(case):
    tokens = case.draft.tokens
    words = [
        token
        for token in tokens
        if token.kind == scanner.WORD and token.zipf <= FUNCTION_WORD
        if token.script or len(token.letters) >= SHORTEST_WORD
    ]
    said = sum(kind == WORD for post in case.posts for kind, _ in post.terms)
    lifts = [
        math.log(
            (case.count((WORD, w.letters)) + SMOOTHING) / (said * 10 ** (w.zipf - 9) + SMOOTHING)
        )
        for w in words
    ]
    pairs = [case.count(word.pair) > 0 for word in words if word.pair]
    return {
        "content_words": len(words),
        "function_words": (len(tokens) - len(words)) / max(len(tokens), 1),
        "unlisted_words": sum(w.zipf < UNLISTED_ZIPF + 0.01 for w in words) / max(len(words), 1),
        "rarest_word": max((word.rarity for word in words), default=0),
        "typical": sum(min(lift, MOST_LIFT) for lift in lifts if lift > 0) / (len(words) + 1),
        "atypical": sum(min(-lift, MOST_LIFT) for lift in lifts if lift < 0) / (len(words) + 1),
        "best_lift": max([0, *lifts]),
        "known_pairs": sum(pairs) / (len(pairs) + 1),
    }
