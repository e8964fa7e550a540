from functools import cache

import numpy as np

from tagsmith.methods.blend.index.names import GRAM, gram_at


def of_candidate(case, tag):
    in_draft = _grams("".join(token.letters for token in case.draft.tokens))
    shared = (
        "" if tag.is_new else "".join("x" if g in in_draft else " " for g in _grams(tag.letters))
    )
    return {
        "letters": len(tag.follows or tag.letters),
        "overlap": shared.count("x") / max(len(shared), 1),
        "longest_overlap": max(map(len, shared.split()), default=0),
    }


@cache
@np.errstate(over="ignore")
def _grams(letters):
    """By their short hashes, so that the same few match by chance."""
    codes = list(map(ord, letters))
    return [gram_at(np.array(codes), at) for at in range(len(codes) - GRAM + 1)]
