"""One request's steps: order, aliases, campaigns, the choice, expansion, decay and confidence."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from tagsmith.methods.protocol import NO_TAG, Dates, Method, Relates, Scores, able
from tagsmith.post import Post, spellings_of
from tagsmith.posts.constants import SECONDS_A_DAY
from tagsmith.ranking.cells import ROOM, Cells, best_places, chosen
from tagsmith.ranking.ranked import Ranked
from tagsmith.ranking.request import Request
from tagsmith.rules import Policy
from tagsmith.rules.campaigns import Profile
from tagsmith.support.arrays import Array

CONFIDENT = 0.15  # the probability from which a tag is recommended
PROFILE_TAGS = 8  # by which a draft is compared with what a campaign is about
RESCORED = 200  # the best candidates, at least, among which aliases pool their scores

Typed = Sequence[Sequence[str]]  # the tags that each draft has already
_NO_CELLS = Cells(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))


@dataclass
class Ranking:
    """One request, on a model that holds still meanwhile."""

    request: Request
    policy: Policy
    method: Method
    _profiles: dict[str, Profile] = field(default_factory=dict)  # by text

    def __post_init__(self) -> None:
        self._offers = self.policy.offers(bool(self.request.as_is), self.request.platform)
        # A method whose scores are only an order can't tell which of its tags to doubt.
        self._sure = CONFIDENT if getattr(self.method, "IS_CALIBRATED", False) else 0.0

    def ranked(self, drafts: Sequence[Post], scores: Scores) -> Ranked:
        """For each draft, from its row of scores."""
        request, typed = self.request, spellings_of(drafts)
        # HASHET's Algorithm 2, lines 9-11: global expansion only goes further down the same list.
        count = request.k + (request.expand if request.expansion == "global" else 0)
        room = self._room(drafts, typed, count)
        if request.prefix is None:
            for n, draft in enumerate(drafts):
                if not (draft.text.strip() or typed[n]):
                    room["tags"][n] = 0
        cells = self._best(drafts, scores, typed, room, *self._campaigns(drafts))
        if request.expand and request.expansion == "local":
            cells = self._with_neighbours(cells, drafts, scores, typed)
        if request.decay:
            cells = self._decayed(cells, drafts)
        if request.min_score:
            cells = cells.only(cells.scores >= request.min_score)
        return self._result(cells, len(drafts), self._sure)

    def related(self, key: str, scores: Scores) -> Ranked:
        """From the one row of a tag's scores."""
        drafts = [Post("", tags=[key])]
        cells = self._best(drafts, scores, [[key]], self._room(drafts, [[key]], self.request.k))
        return self._result(cells, 1, CONFIDENT)

    def _result(self, cells: Cells, drafts: int, sure: float) -> Ranked:
        offers, platform = self._offers, self.request.platform
        return Ranked(
            cells.drafts.searchsorted(np.arange(drafts + 1)),
            offers.shown[cells.offers],
            cells.scores,
            offers.rows["tag"][cells.offers] == NO_TAG,
            cells.scores >= sure,
            platform.closing_sign if platform else "",
        )

    def _room(self, drafts: Sequence[Post], typed: Typed, count: int) -> Array:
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
        self, drafts: Sequence[Post], scores: Scores, typed: Typed, room: Array, *first: Cells
    ) -> Cells:
        """Few candidates are ever read, so few are sorted and spelled at first."""
        taken, rows, parts = self._listed(typed), np.arange(len(drafts)), list[Cells]()
        depth = room["tags"].max(initial=RESCORED if self.policy.rules.aliases else 1).item()
        while True:
            found, left = self._found(scores, rows, depth), room.copy()
            has_more = np.bincount(found.drafts, minlength=len(drafts)) == depth
            if self.policy.rules.aliases:
                found = found.pooled(self._offers.rows["meant"][found.offers])
            found = Cells.merged(*(part.only(np.isin(part.drafts, rows)) for part in first), found)
            cells = self._chosen(found, drafts, taken, left)
            is_short = has_more & (left["tags"] > 0)  # now that the chosen have used up their room
            if not len(rows := is_short.nonzero()[0]):
                return Cells.merged(*parts, cells)
            parts.append(cells.only(~is_short[cells.drafts]))
            depth *= 2

    def _found(self, scores: Scores, rows: Array, depth: int) -> Cells:
        """These rows' best candidates."""
        rows, columns = best_places(scores.values, rows, depth)
        tags = scores.tags[rows, columns]
        new = (tags == NO_TAG).nonzero()[0]
        spelled = scores.coin(rows[new], columns[new]) if scores.coin and len(new) else []
        numbers = self._offers.numbers(tags, spelled)
        return Cells(rows, numbers, scores.values[rows, columns].astype(float))

    def _listed(self, names: Typed, scores: Sequence[float] = ()) -> Cells:
        if not any(names):
            return _NO_CELLS
        drafts = np.arange(len(names)).repeat(list(map(len, names)))
        numbers = self._offers.numbers(np.full(len(drafts), NO_TAG), list(chain(*names)))
        return Cells(drafts, numbers, np.array(scores, float))

    def _chosen(self, cells: Cells, drafts: Sequence[Post], taken: Cells, room: Array) -> Cells:
        policy, prefix, keys = self.policy, self.request.prefix, self._offers.meant
        if prefix:
            cells = cells.only(np.array([keys[n].startswith(prefix) for n in cells.offers], bool))
        is_unfit = self._offers.rows["is_unfit"][cells.offers]
        if len(places := is_unfit.nonzero()[0]):
            for at in places:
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
        self, cells: Cells, drafts: Sequence[Post], scores: Scores, typed: Typed
    ) -> Cells:
        """Algorithm 2, lines 6-8: each tag brings its own nearest tags. Those may coincide."""
        method, parts = able(self.method, Relates, "expand locally"), [cells]
        lowest = dict(zip(cells.drafts.tolist(), cells.scores.tolist(), strict=True))
        for row, offer, score in zip(*(each.tolist() for each in cells), strict=True):
            if (tag := self._offers.rows["tag"].item(offer)) == NO_TAG:
                continue
            draft, left_out = [drafts[row]], [[*typed[row], self._offers.meant[offer]]]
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
