"""From any method's scores to suggestions: order, house rules, typed tags and spelling."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real

import numpy as np

from tagsmith.errors import InputError
from tagsmith.methods.protocol import NO_TAG, Scores
from tagsmith.post import Post, spellings_of
from tagsmith.suggestion import Suggestion
from tagsmith.text.keys import tag_key
from tagsmith.vocabulary import Vocabulary


@dataclass(frozen=True)
class Request:
    k: int
    min_score: float = 0.0
    prefix: str | None = None  # of the keys that are wanted

    def __post_init__(self) -> None:
        if not isinstance(self.k, int | Integral) or self.k < 0:
            raise InputError(f"k must be a whole number, 0 or more, not {self.k!r}")
        if not isinstance(self.min_score, float | Real) or not 0 <= self.min_score <= 1:
            raise InputError(f"min_score must be between 0 and 1, not {self.min_score!r}")


def rank(
    drafts: Sequence[Post],
    scores: Scores,
    request: Request,
    vocabulary: Vocabulary,
    blocked: Collection[str],
    explain: Callable[[Post, str], list[str]] | None,
) -> list[list[Suggestion]]:
    """The best tags for each draft. Tied tags keep the method's order."""
    order = np.argsort(-scores.values, axis=1, kind="stable")
    rows = np.arange(len(drafts))[:, None]
    columns, tags, values = order, scores.tags[rows, order], scores.values[rows, order]
    ranked = []
    for row, (draft, typed) in enumerate(zip(drafts, spellings_of(drafts), strict=True)):
        suggestions: list[Suggestion] = []
        ranked.append(suggestions)
        if request.prefix is None and not typed and not draft.text.strip():
            continue
        taken, reasons = set(map(tag_key, typed)), explain and partial(explain, draft)
        for place in range(order.shape[1]):
            tag, score = tags.item(row, place), values.item(row, place)
            if len(suggestions) == request.k or score <= 0 or score < request.min_score:
                break
            if tag == NO_TAG and scores.coin:
                coined = scores.coin(row, columns.item(row, place))
                key = tag_key(coined)
                tag = vocabulary.numbers.get(key, NO_TAG)
            else:
                key = vocabulary.keys[tag]
            if key not in taken and key not in blocked and key.startswith(request.prefix or ""):
                taken.add(key)
                shown = "#" + coined if tag == NO_TAG else vocabulary.shown(tag)
                suggestions.append(Suggestion(shown, score, tag == NO_TAG, reasons))
    return ranked
