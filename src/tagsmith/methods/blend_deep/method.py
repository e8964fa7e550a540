"""`blend-deep` behind the method protocol."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from tagsmith.methods.blend.evidence.candidates import Hints
from tagsmith.methods.blend.evidence.limits import MOST_CANDIDATES
from tagsmith.methods.blend.method import MOST_REASONS, Blend, BlendSettings, own_lexicon_of
from tagsmith.methods.blend.ranker.gradients import Examples
from tagsmith.methods.blend.training.replay import Plan
from tagsmith.methods.blend_deep import hints, knowledge
from tagsmith.methods.blend_deep.classifier import Classifier
from tagsmith.methods.blend_deep.embeddings import Embeddings
from tagsmith.methods.blend_deep.knowledge import Knowledge
from tagsmith.methods.blend_deep.training import prepare_encoder
from tagsmith.methods.encoder_settings import EncoderSettings
from tagsmith.methods.protocol import Progress
from tagsmith.post import Post
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array
from tagsmith.support.state import State, require
from tagsmith.text.keys import tag_key

# Times blend's cost of a stray tag. Meaning draws in more of them, and the true ones can afford it.
STRICTNESS = 2


class BlendDeepSettings(BlendSettings, EncoderSettings):
    """Those of `blend`, and the encoder's."""

    fine_tune: bool = Field(False, description="Train the encoder on the older posts.")


class BlendDeep(Blend):
    """`Blend`, with hints by meaning: of the community's tags, and of the lexicon's."""

    Settings: ClassVar[type[BlendSettings]] = BlendDeepSettings
    CANDIDATES, SIGNALS = MOST_CANDIDATES, Blend.SIGNALS + hints.NAMES + knowledge.NAMES
    STARTER = Path(__file__).with_name("starter.json")
    DRAFTS_AT_ONCE = 128  # each takes so long that more would keep learning and Ctrl-C waiting
    _settings: BlendDeepSettings

    def __init__(
        self,
        table: PostTable,
        settings: BlendDeepSettings,
        own_lexicon: str,
        embeddings: Embeddings,
        known: Knowledge | None = None,
    ) -> None:
        """What is `known` depends on no post, so models with one encoder may share it."""
        super().__init__(table, settings, own_lexicon)
        self._embeddings, self._classifier = embeddings, Classifier(embeddings)
        self._knowledge = known or Knowledge(embeddings.encoder, own_lexicon, settings.lexicon)
        # The ranker must meet the encoder as drafts will: with posts that it wasn't trained on.
        self._first_example = 1

    @classmethod
    def train(cls, posts: PostTable, settings: BlendDeepSettings, progress: Progress) -> Self:
        return cls._from_scratch(posts, settings, own_lexicon_of(settings), progress)

    def retrained(self, posts: PostTable, progress: Progress) -> Self:
        """With the encoder and the vectors that it has, which are what takes the time."""
        embeddings = Embeddings.from_state(posts, self._embeddings.state())
        deep = type(self)(posts, self._settings, self._own_lexicon, embeddings, self._knowledge)
        return deep._trained(progress, self._first_example)

    def refitted(self, posts: PostTable, progress: Progress) -> Self:
        """A fine-tuned encoder is trained again, from the published one."""
        if not self._settings.fine_tune:
            return self.retrained(posts, progress)
        return self._from_scratch(posts, self._settings, self._own_lexicon, progress)

    @classmethod
    def restore(cls, posts: PostTable, settings: BlendDeepSettings, state: State) -> Self:
        embeddings = Embeddings.from_state(posts, state)
        deep = cls(posts, settings, state.values.get("own_lexicon", ""), embeddings)
        deep._classifier = Classifier.from_state(embeddings, state)
        deep._first_example = state.values.get("first_example", 1)
        require(isinstance(deep._first_example, int) and deep._first_example > 0, "first example")
        return deep._restored(state)

    def _with_others(self, state: State) -> State:
        whole = super()._with_others(state)
        whole.values["first_example"] = self._first_example
        for part in (self._embeddings.state(), self._classifier.state()):
            whole.arrays |= part.arrays
            whole.values |= part.values
        return whole

    def examples(self, plan: Plan, rng: np.random.Generator, progress: Progress) -> Examples:
        return super().examples(plan, rng, progress).stricter(STRICTNESS)

    def learn(self, rows: Sequence[int]) -> None:
        super().learn(rows)
        self._embeddings.add(rows)
        self._classifier.catch_up(len(self._indexer.table.alive), review=False)

    def forget(self, rows: Sequence[int]) -> None:
        super().forget(rows)
        self._embeddings.remove(rows)
        self._classifier.forget(rows)

    def reasons(self, draft: Post, key: str) -> list[str]:
        """An entry that none of the draft's words suggests may be there for its meaning."""
        encoded, spellings = self._indexer.encoder.drafts([draft]), self._indexer.lexicon.spellings
        vectors = self._embeddings.encode([draft.text])
        hinted, _ = self._knowledge.hints_for(vectors, encoded.readings["language"])
        matched = encoded.matches["entry"][0, : encoded.readings["matches"][0]]
        is_meant = key in (tag_key(spellings[entry]) for entry in np.setdiff1d(hinted, matched))
        return (["close in meaning"] * is_meant + super().reasons(draft, key))[:MOST_REASONS]

    @classmethod
    def _from_scratch(
        cls, posts: PostTable, settings: BlendDeepSettings, own_lexicon: str, progress: Progress
    ) -> Self:
        encoder, taught, affordable = prepare_encoder(posts, settings, settings.fine_tune, progress)
        embeddings, rows = Embeddings(posts, encoder), range(len(posts))[-affordable:]
        embeddings.add(rows, partial(progress, f"Encoding the newest {len(rows):,} posts"))
        deep = cls(posts, settings, own_lexicon, embeddings)
        return deep._trained(progress, max(taught, rows.start, 1))

    def _trained(self, progress: Progress, first_example: int = 1) -> Self:
        self._first_example = first_example
        super()._trained(progress, first_example)
        self._classifier.catch_up(len(self._indexer.table), review=True)
        return self

    def _hints(self, drafts: Sequence[Post], moments: Array) -> Hints:
        if len(moments):  # only in training is there anything to catch up with
            self._classifier.catch_up(int(moments.min()), review=True)
        vectors = self._embeddings.encode([draft.text for draft in drafts])
        languages = self._indexer.encoder.drafts(drafts).readings["language"]
        tags, own = hints.hints_for(
            self._indexer, self._embeddings, self._classifier, vectors, moments
        )
        entries, general = self._knowledge.hints_for(vectors, languages)
        return Hints(tags, entries, lambda found: np.dstack([own(found), general(found)]))
