"""`blend` behind the method protocol."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
from pydantic import Field

from tagsmith.compiled import Array
from tagsmith.methods import protocol
from tagsmith.methods.blend.batch import Batch, batch_of_drafts
from tagsmith.methods.blend.candidates import ANY_TAG, Candidates, find_candidates
from tagsmith.methods.blend.memory import INDEX, Memory
from tagsmith.methods.blend.ranker import Ranker, squashed
from tagsmith.methods.blend.reasons import SPELLED, reasons_for, related_to
from tagsmith.methods.blend.replay import plan_examples, replay
from tagsmith.methods.blend.workspace import Workspace, fits, workspace_for
from tagsmith.methods.protocol import NO_TAG, Progress, Scores
from tagsmith.post import Post
from tagsmith.state import State
from tagsmith.table import PostTable
from tagsmith.text.keys import camel_case
from tagsmith.text.scanner import GLUED

PASSES, TUNING_RATE = 2, 0.003
MOST_REASONS = 4


class BlendSettings(protocol.Settings):
    examples: int = Field(
        25_000, ge=0, le=200_000, description="The most drafts that the ranker trains on."
    )
    coin: bool = Field(True, description="Make new tags from the draft's own words.")


class Blend:
    Settings = BlendSettings

    def __init__(self, memory: Memory, ranker: Ranker, settings: BlendSettings) -> None:
        self._memory, self._ranker, self._settings = memory, ranker, settings
        self._idle_workspaces: list[Workspace] = []

    @classmethod
    def train(cls, posts: PostTable, settings: BlendSettings, progress: Progress) -> Self:
        rng, memory = np.random.default_rng(settings.seed), Memory(posts)
        plan = plan_examples(len(posts), settings.examples, rng)
        examples = replay(memory, plan, rng, partial(progress, "Learning posts"))
        tuning = partial(progress, "Tuning the ranker")
        ranker = Ranker.starter().fitted(examples, PASSES, TUNING_RATE, rng, tuning)
        return cls(memory, ranker, settings)

    @classmethod
    def restore(cls, posts: PostTable, settings: BlendSettings, state: State) -> Self:
        memory = Memory(posts)
        memory.learn(range(len(posts)), INDEX)
        memory.restore_weights(state)
        return cls(memory, Ranker.from_state(state), settings)

    def state(self) -> State:
        linear = self._memory.weights()
        return State(linear.arrays | self._ranker.state().arrays, linear.values)

    def learn(self, rows: range) -> None:
        self._memory.learn(rows)

    def forget(self, rows: Sequence[int]) -> None:
        self._memory.forget(rows)

    def score(self, drafts: Sequence[Post], among: Sequence[int] | None = None) -> Scores:
        batch, out = self._candidates(drafts, among)
        tags = out.found["tag"]
        is_offered = out.found["is_filled"] if self._settings.coin else tags != NO_TAG
        values = self._ranker.probabilities(squashed(out.numbers())) * is_offered
        return Scores(tags, values, partial(_coined, drafts, batch, out.found))

    def related(self, tag: int) -> Scores:
        return related_to(self._memory.index, tag)

    def reasons(self, draft: Post, key: str) -> list[str]:
        tag = self._memory.table.vocabulary.numbers.get(key)
        if tag is None or not self._memory.index.tags[tag]["uses"]:
            return [SPELLED, "a new tag"]
        batch, out = self._candidates([draft], [tag])
        reasons = reasons_for(self._memory, draft.text, batch, tag, out.signals[0, 0])
        return list(islice(reasons, MOST_REASONS))

    def _candidates(
        self, drafts: Sequence[Post], among: Sequence[int] | None
    ) -> tuple[Batch, Candidates]:
        batch, out = batch_of_drafts(self._memory.table, drafts), Candidates.room_for(len(drafts))
        wanted = ANY_TAG if among is None else np.array(among, np.int32)
        work = self._workspace()
        find_candidates(self._memory.index, batch, 0, len(drafts), wanted, work, out)
        self._idle_workspaces.append(work)
        return batch, out

    def _workspace(self) -> Workspace:
        try:
            work = self._idle_workspaces.pop()
        except IndexError:
            return workspace_for(self._memory.index)
        return work if fits(work, self._memory.index) else workspace_for(self._memory.index)


def _coined(drafts: Sequence[Post], batch: Batch, found: Array, row: int, column: int) -> str:
    _, _, first, last, _ = found[row, column].item()
    words: list[str] = []
    for start, end, *_, bond in batch.tokens[first : last + 1].tolist():
        word = drafts[row].text[start:end].replace("\N{SOFT HYPHEN}", "")
        words.append(words.pop() + word if words and bond == GLUED else word)
    return camel_case(words)
