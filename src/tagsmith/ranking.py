"""From any method's scores to suggestions: order, house rules, expansion, decay and spelling."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral, Real
from typing import Literal

import numpy as np

from tagsmith.compiled import Array
from tagsmith.errors import InputError
from tagsmith.methods.protocol import NO_TAG, Dates, Method, Relates, Scores, able
from tagsmith.post import Post, spellings_of
from tagsmith.suggestion import Suggestion
from tagsmith.table import SECONDS_A_DAY, PostTable
from tagsmith.text.keys import tag_key

Expansion = Literal["local", "global"]
Pick = tuple[int, str, float]  # a tag's number or NO_TAG, how it is shown, and its score


@dataclass(frozen=True)
class Request:
    k: int
    min_score: float = 0.0
    expand: int = 0
    expansion: Expansion = "global"
    decay: float = 0.0
    prefix: str | None = None  # of the keys that are wanted

    def __post_init__(self) -> None:
        for name, count in (("k", self.k), ("expand", self.expand)):
            if not isinstance(count, int | Integral) or count < 0:
                raise InputError(f"{name} must be a whole number, 0 or more, not {count!r}")
        if not isinstance(self.min_score, float | Real) or not 0 <= self.min_score <= 1:
            raise InputError(f"min_score must be between 0 and 1, not {self.min_score!r}")
        if not isinstance(self.decay, float | Real) or not 0 <= self.decay < math.inf:
            raise InputError(f"decay must be a number, 0 or more, not {self.decay!r}")
        if self.expansion not in ("local", "global"):
            raise InputError(f"expansion must be local or global, not {self.expansion!r}")


@dataclass
class Ranking:
    """One request, on a model that holds still meanwhile."""

    request: Request
    table: PostTable
    method: Method
    blocked: Collection[str]
    explain: Callable[[Post, str], list[str]]

    def suggestions(self, drafts: Sequence[Post], scores: Scores) -> list[list[Suggestion]]:
        request, typed = self.request, spellings_of(drafts)
        # HASHET's Algorithm 2, lines 9-11: global expansion only goes further down the same list.
        count = request.k + (request.expand if request.expansion == "global" else 0)
        order = self._order(scores, count + max(map(len, typed), default=0))
        results = []
        for row, draft in enumerate(drafts):
            picks: list[Pick] = []
            if request.prefix is not None or typed[row] or draft.text.strip():
                taken = set(map(tag_key, typed[row]))
                picks = self._best(scores, row, order[row], count, taken)
                if request.expand and request.expansion == "local":
                    picks = self._with_neighbours(picks, scores, row, taken)
                if request.decay:
                    picks = self._decayed(picks, draft)
            reasons = partial(self.explain, draft)
            kept = (pick for pick in picks if pick[2] >= request.min_score)
            results.append([Suggestion(shown, s, tag == NO_TAG, reasons) for tag, shown, s in kept])
        return results

    def _order(self, scores: Scores, wanted: int) -> Array:
        """Each row's columns, best first, as far as they matter. Ties keep the method's order."""
        values, depth = -scores.values, wanted + len(self.blocked) + 1
        if self.request.prefix or values.shape[1] < max(4 * depth, 256):
            return np.argsort(values, axis=1, kind="stable")
        columns = np.sort(np.argpartition(values, depth, axis=1)[:, :depth])
        order = np.argsort(np.take_along_axis(values, columns, 1), axis=1, kind="stable")
        return np.take_along_axis(columns, order, 1)

    def _best(
        self, scores: Scores, row: int, columns: Array, count: int, taken: Collection[str]
    ) -> list[Pick]:
        vocabulary, prefix = self.table.vocabulary, self.request.prefix or ""
        picks: dict[str, Pick] = {}
        for column in columns.tolist():
            tag, score = scores.tags.item(row, column), scores.values.item(row, column)
            if len(picks) == count or score <= 0:
                break
            if tag == NO_TAG and scores.coin:
                coined = scores.coin(row, column)
                key = tag_key(coined)
                tag = vocabulary.numbers.get(key, NO_TAG)
            else:
                key = vocabulary.keys[tag]
            if key.startswith(prefix) and not (key in taken or key in self.blocked or key in picks):
                picks[key] = tag, "#" + coined if tag == NO_TAG else vocabulary.shown(tag), score
        return list(picks.values())

    def _with_neighbours(
        self, picks: list[Pick], scores: Scores, row: int, taken: set[str]
    ) -> list[Pick]:
        """Algorithm 2, lines 6-8: each tag brings its own nearest tags. Those may coincide."""
        method, count = able(self.method, Relates, "expand locally"), self.request.expand
        expanded = {pick[1]: pick for pick in picks}
        for tag, _, score in picks:
            if tag == NO_TAG:
                continue
            near, left_out = method.related(tag), taken | {self.table.vocabulary.keys[tag]}
            order = self._order(near, count + len(left_out))[0]
            for other, shown, nearness in self._best(near, 0, order, count, left_out):
                own = scores.values[row, scores.tags[row] == other]
                # A neighbour that the method didn't score for this draft can't outrank one it did.
                guess = min(score * nearness, picks[-1][2])
                expanded.setdefault(shown, (other, shown, own.item(0) if len(own) else guess))
        return sorted(expanded.values(), key=lambda pick: -pick[2])

    def _decayed(self, picks: list[Pick], draft: Post) -> list[Pick]:
        """HASHET's section 6, step 3: r*(h) = r(h) exp(-decay (d* - T[h])), in days."""
        method, now = able(self.method, Dates, "decay scores"), self.table.clock_of(draft)
        days = [max(now - method.date(tag), 0) / SECONDS_A_DAY for tag, _, _ in picks]
        # Ordered as logarithms, since the scores of a stale model all round to 0.
        logs = [
            math.log(p[2]) - self.request.decay * age for p, age in zip(picks, days, strict=True)
        ]
        order = sorted(range(len(picks)), key=lambda i: -logs[i])
        return [(picks[i][0], picks[i][1], math.exp(logs[i])) for i in order]
