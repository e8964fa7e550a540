"""One request's steps: order, aliases, campaigns, the choice, expansion, decay and confidence."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np

from tagsmith.methods.protocol import NO_TAG, Dates, Method, Relates, Scores, able
from tagsmith.post import Post, spellings_of
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.ranking.cells import ROOM, Cells, best_columns, chosen
from tagsmith.ranking.request import Request
from tagsmith.rules import Policy
from tagsmith.rules.campaigns import Profile
from tagsmith.rules.offers import Name
from tagsmith.suggestion import Suggestion
from tagsmith.support.arrays import Array

CONFIDENT = 0.15  # the probability from which a tag is recommended
PROFILE_TAGS = 8  # by which a draft is compared with what a campaign is about
RESCORED = 200  # the best candidates, at least, among which aliases pool their scores


@dataclass
class Ranking:
    """One request, on a model that holds still meanwhile."""

    request: Request
    policy: Policy
    method: Method
    explain: Callable[[Post, str], list[str]]
    count_authors: Callable[[str], int]
    _profiles: dict[str, Profile] = field(default_factory=dict)  # by text

    def __post_init__(self) -> None:
        self._offers = self.policy.offers(bool(self.request.as_is), self.request.platform)
        # A method whose scores are only an order can't tell which of its tags to doubt.
        self._sure = CONFIDENT if getattr(self.method, "IS_CALIBRATED", False) else 0.0

    def suggestions(self, drafts: Sequence[Post], scores: Scores) -> list[list[Suggestion]]:
        """For each draft, from its row of scores."""
        request, typed = self.request, spellings_of(drafts)
        # HASHET's Algorithm 2, lines 9-11: global expansion only goes further down the same list.
        count = request.k + (request.expand if request.expansion == "global" else 0)
        room = self._room(drafts, typed, count)
        if request.prefix is None:
            room["tags"] *= [
                bool(own or d.text.strip()) for d, own in zip(drafts, typed, strict=True)
            ]
        cells = self._best(drafts, scores, typed, room, *self._campaigns(drafts))
        if request.expand and request.expansion == "local":
            cells = self._with_neighbours(cells, drafts, scores, typed)
        if request.decay:
            cells = self._decayed(cells, drafts)
        if request.min_score:
            cells = cells.only(cells.scores >= request.min_score)
        return self._viewed(cells, drafts, self._sure)

    def related(self, key: str, scores: Scores) -> list[Suggestion]:
        """From the one row of a tag's scores."""
        drafts = [Post("", tags=[key])]
        cells = self._best(drafts, scores, [[key]], self._room(drafts, [[key]], self.request.k))
        return self._viewed(cells, drafts, CONFIDENT)[0]

    def _viewed(self, cells: Cells, drafts: Sequence[Post], sure: float) -> list[list[Suggestion]]:
        explain, count_authors = self.explain, self.count_authors
        if sign := self.request.platform and self.request.platform.closing_sign:
            explain, count_authors = _without(sign, explain), _without(sign, count_authors)
        reasons = [partial(explain, draft) for draft in drafts]
        every = list(
            map(
                Suggestion,
                map(self._offers.shown.__getitem__, cells.offers.tolist()),
                cells.scores.tolist(),
                (self._offers.rows["tag"][cells.offers] == NO_TAG).tolist(),
                map(reasons.__getitem__, cells.drafts.tolist()),
                repeat(count_authors),
                (cells.scores >= sure).tolist(),
            )
        )
        bounds = cells.drafts.searchsorted(np.arange(len(drafts) + 1)).tolist()
        return [every[start:end] for start, end in pairwise(bounds)]

    def _room(self, drafts: Sequence[Post], typed: Sequence[Sequence[Name]], count: int) -> Array:
        room, platform = np.zeros(len(drafts), ROOM), self.request.platform
        room["tags"] = count = min(count, sys.maxsize)
        if not platform:
            return room
        for left, draft, own in zip(room, drafts, typed, strict=True):
            places = max(platform.most_tags - len(own), 0)
            are_choices = places and self.request.prefix is not None  # for one tag
            left["tags"] = count if are_choices else min(count, places)
            left["length"] = platform.left(draft.text.rstrip())
        return room

    def _best(
        self,
        drafts: Sequence[Post],
        scores: Scores,
        typed: Sequence[Sequence[Name]],
        room: Array,
        *first: Cells,
    ) -> Cells:
        """Few candidates are ever read, so few are sorted and spelled at first."""
        taken, rows, parts = self._listed(typed), np.arange(len(drafts)), list[Cells]()
        depth = max(room["tags"].max().item(), RESCORED if self.policy.rules.aliases else 1)
        while True:
            found, left = self._found(scores, rows, depth), room.copy()
            has_more = np.bincount(found.drafts, minlength=len(drafts)) == depth
            if self.policy.rules.aliases:
                found = found.pooled(self._offers.rows["meant"][found.offers])
            found = Cells.merged(*(part.only(np.isin(part.drafts, rows)) for part in first), found)
            cells = self._chosen(found, drafts, taken, left)
            is_short = has_more & (left["tags"] > 0)  # now that the chosen have used up their room
            if not is_short.any():
                return Cells.merged(*parts, cells)
            parts.append(cells.only(~is_short[cells.drafts]))
            rows, depth = np.flatnonzero(is_short), 2 * depth

    def _found(self, scores: Scores, rows: Array, depth: int) -> Cells:
        """These rows' best candidates."""
        columns = best_columns(scores.values[rows], depth)
        places, ranks = np.nonzero(scores.values[rows[:, None], columns] > 0)
        cells = rows[places], columns[places, ranks]
        tags = scores.tags[cells]
        names, new = tags.tolist(), np.flatnonzero(tags == NO_TAG)
        if scores.coin and len(new):
            spelled = scores.coin(cells[0][new], cells[1][new])
            for at, name in zip(new.tolist(), spelled, strict=True):
                names[at] = name
        return Cells(cells[0], self._offers.numbers(names), scores.values[cells].astype(float))

    def _listed(self, names: Sequence[Sequence[Name]], scores: Sequence[float] = ()) -> Cells:
        drafts = np.arange(len(names)).repeat(list(map(len, names)))
        return Cells(drafts, self._offers.numbers(chain(*names)), np.array(scores, float))

    def _chosen(self, cells: Cells, drafts: Sequence[Post], taken: Cells, room: Array) -> Cells:
        policy, prefix, keys = self.policy, self.request.prefix, self._offers.meant
        if prefix:
            cells = cells.only(np.array([keys[n].startswith(prefix) for n in cells.offers], bool))
        is_unfit = self._offers.rows["is_unfit"][cells.offers]
        if is_unfit.any():
            for at in np.flatnonzero(is_unfit):
                author = policy.author_of(drafts[cells.drafts[at]])
                is_unfit[at] = not policy.is_used_by(keys[cells.offers[at]], author)
            cells = cells.only(~is_unfit)
        return chosen(cells, self._offers.rows, taken, room, prefix is not None, self._sure)

    def _campaigns(self, drafts: Sequence[Post]) -> list[Cells]:
        """Those that fit, if any run. They go first."""
        if not self.policy.rules.campaigns or self.request.as_is:
            return []
        running = list(map(self.policy.campaigns, drafts))
        fits = [
            c.fit(d, self._profile) for d, own in zip(drafts, running, strict=True) for c in own
        ]
        cells = self._listed([[each.key for each in own] for own in running], fits)
        cells = cells.only(cells.scores > 0)
        return [cells.sorted_by(cells.scores)]

    def _profile(self, text: str) -> Profile:
        if text not in self._profiles:
            scores = self.method.score([Post(text), Post("the")])
            cells, gains = self._found(scores, np.arange(2), 4 * PROFILE_TAGS), dict[str, float]()
            for is_usual, offer, score in zip(*(each.tolist() for each in cells), strict=True):
                key = self._offers.meant[offer]
                gains[key] = gains.get(key, 0) + (-score if is_usual else score)
            best = sorted(((gain, key) for key, gain in gains.items() if gain > 0), reverse=True)
            self._profiles[text] = {key: gain for gain, key in best[:PROFILE_TAGS]}
        return self._profiles[text]

    def _with_neighbours(
        self, cells: Cells, drafts: Sequence[Post], scores: Scores, typed: Sequence[Sequence[Name]]
    ) -> Cells:
        """Algorithm 2, lines 6-8: each tag brings its own nearest tags. Those may coincide."""
        method, parts = able(self.method, Relates, "expand locally"), [cells]
        lowest = dict(zip(cells.drafts.tolist(), cells.scores.tolist(), strict=True))
        for row, offer, score in zip(*(each.tolist() for each in cells), strict=True):
            if (tag := self._offers.rows["tag"].item(offer)) == NO_TAG:
                continue
            draft, left_out = [drafts[row]], [[*typed[row], tag]]
            room = self._room(draft, left_out, self.request.expand)
            near = self._best(draft, method.related(tag), left_out, room)
            # A neighbour that the method didn't score for this draft can't outrank one it did.
            guesses = np.minimum(score * near.scores, lowest[row])
            is_scored = scores.tags[row] == self._offers.rows["tag"][near.offers, None]
            own = np.where(
                is_scored.any(axis=1), scores.values[row, is_scored.argmax(axis=1)], guesses
            )
            parts.append(Cells(near.drafts + row, near.offers, own))
        # Each was fit to offer alone. Together they may be too alike, or too long.
        whole, room = Cells.merged(*parts), self._room(drafts, typed, sys.maxsize)
        firsts = np.unique(np.column_stack(whole[:2]), True, axis=0)[1]
        whole = whole.only(np.sort(firsts))
        return self._chosen(whole.sorted_by(whole.scores), drafts, self._listed(typed), room)

    def _decayed(self, cells: Cells, drafts: Sequence[Post]) -> Cells:
        """HASHET's section 6, step 3: r*(h) = r(h) exp(-decay (d* - T[h])), in days."""
        method, ages = able(self.method, Dates, "decay scores"), np.zeros(len(cells.drafts))
        for at, (row, offer) in enumerate(zip(cells.drafts, cells.offers, strict=True)):
            draft, key = drafts[row], self._offers.meant[offer]
            tag = self._offers.rows["tag"].item(offer)
            if tag != NO_TAG and all(each.key != key for each in self.policy.campaigns(draft)):
                ages[at] = max(self.policy.table.clock_of(draft) - method.date(tag), 0)
        # Ordered as logarithms, since the scores of a stale model all round to 0.
        logs = np.log(cells.scores) - self.request.decay * ages / SECONDS_A_DAY
        return cells._replace(scores=np.exp(logs)).sorted_by(logs)


def _without(sign: str, of_tag: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, for a last argument that ends in a platform's closing sign."""
    return lambda *arguments: of_tag(*arguments[:-1], arguments[-1].removesuffix(sign))
