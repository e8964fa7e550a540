"""`blend` behind the method protocol."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import Field

from tagsmith.errors import InputError
from tagsmith.jit.processes import compile_aside
from tagsmith.lexicon import load_lexicon
from tagsmith.methods import protocol
from tagsmith.methods.blend.evidence import limits, sources
from tagsmith.methods.blend.evidence.candidates import (
    NO_NUMBERS,
    Candidates,
    Hints,
    Wanted,
    no_hints,
)
from tagsmith.methods.blend.evidence.explanation import Explanation
from tagsmith.methods.blend.evidence.finding import find_candidates, find_none
from tagsmith.methods.blend.evidence.source import OWN_WORDS
from tagsmith.methods.blend.evidence.workspace import Workspace, fits, workspace_for
from tagsmith.methods.blend.index.encoding import Encoded
from tagsmith.methods.blend.index.indexer import Indexer
from tagsmith.methods.blend.index.packing import unpacked
from tagsmith.methods.blend.index.saving import restore_index, state_with_index
from tagsmith.methods.blend.index.weights import weights_of
from tagsmith.methods.blend.ranker.gradients import Examples
from tagsmith.methods.blend.ranker.network import Network
from tagsmith.methods.blend.ranker.ranker import Ranker
from tagsmith.methods.blend.related import related_to
from tagsmith.methods.blend.spelling import spellings
from tagsmith.methods.blend.training.replay import Plan, plan_examples, replay
from tagsmith.methods.protocol import ANY_NEW_TAG, NO_TAG, NewTags, Progress, Scores
from tagsmith.post import Post
from tagsmith.posts.table import PostTable
from tagsmith.support.state import State
from tagsmith.text.keys import tag_key

PASSES, TUNING_RATE = 2, 0.003
TUNED_CANDIDATES = 32  # of a draft, the starter's best. The others teach next to nothing.
TUNING_STRICTNESS = 2  # tuning favours the community's tags, and so would let more of them stray
# Of the way back from the tuned ranker. The starter knows of all that this community hasn't yet
# shown, such as a new subject, and tuning alone would unlearn it.
BACK_TO_STARTER = 0.4
BEGUN = 0.002  # the least chance of a known tag whose first letters are typed, on any subject
MOST_REASONS = 4
LARGEST_LEXICON = 5_000_000  # bytes, of a user's own file


class BlendSettings(protocol.Settings):
    examples: int = Field(
        10_000, ge=0, le=200_000, description="The most drafts that the ranker trains on."
    )
    coin: bool = Field(True, description="Make new tags from the draft's own words.")
    lexicon: bool = Field(True, description="Know the common tags, beside the community's own.")
    lexicon_file: str | None = Field(None, description="A file of further tags for the lexicon.")


class Blend:
    """Sources propose candidates and describe each in signals, and one ranker scores them."""

    Settings: ClassVar[type[BlendSettings]] = BlendSettings
    IS_CALIBRATED = KNOWS_TAGS = True
    DRAFTS_AT_ONCE = 1024  # the steps in Python cost much for each call, and little for each draft
    CANDIDATES = limits.MOST_KNOWN + limits.MOST_FROM_LEXICON + limits.MOST_COINED
    SIGNALS: ClassVar[list[str]] = [
        f"{name}/{signal.revision}"
        for name, signal in (sources.OF_DRAFT | sources.OF_CANDIDATE).items()
    ]
    STARTER = Path(__file__).parent / "ranker/starter.json"

    def __init__(self, table: PostTable, settings: BlendSettings, own_lexicon: str = "") -> None:
        """Knowing no post yet: `train` and `restore` go on from here."""
        compile_aside(find_candidates, find_none)
        self._settings, self._own_lexicon = settings, own_lexicon
        self._indexer = Indexer(table, load_lexicon(own_lexicon), settings.lexicon)
        self._ranker = Ranker(self.SIGNALS)
        self._idle_workspaces: list[Workspace] = []
        self._is_packed = False

    @classmethod
    def train(cls, posts: PostTable, settings: Any, progress: Progress) -> Self:
        return cls(posts, settings, own_lexicon_of(settings))._trained(progress)

    @classmethod
    def restore(cls, posts: PostTable, settings: Any, state: State) -> Self:
        return cls(posts, settings, state.values.get("own_lexicon", ""))._restored(state)

    def retrained(self, posts: PostTable, progress: Progress) -> Self:
        return type(self)(posts, self._settings, self._own_lexicon)._trained(progress)

    def state(self) -> State:
        return self._with_others(weights_of(self._indexer))

    def state_with_index(self) -> State:
        return self._with_others(state_with_index(self._indexer))

    def prepare_to_change(self) -> None:
        if self._is_packed:
            self._indexer.index, self._is_packed = unpacked(self._indexer.index), False

    def examples(self, plan: Plan, rng: np.random.Generator, progress: Progress) -> Examples:
        """Learn the table's posts, and return the ranker's examples from along the way."""
        finding = self.CANDIDATES, self._wanted(), self._hints, self._ranker
        return replay(self._indexer, plan, *finding, rng, partial(progress, "Learning posts"))

    def learn(self, rows: Sequence[int]) -> None:
        self.prepare_to_change()
        self._indexer.learn(rows)

    def forget(self, rows: Sequence[int]) -> None:
        self.prepare_to_change()
        self._indexer.forget(rows)

    def score(
        self, drafts: Sequence[Post], among: Sequence[int] | None = None, new: NewTags = ANY_NEW_TAG
    ) -> Scores:
        hints = self._hints(drafts, np.full(len(drafts), len(self._indexer.table.alive)))
        encoded, out = self.candidates(drafts, self._wanted(among, new), hints, not hints.signals)
        values = self._ranker.probabilities(out.inputs(hints)) if hints.signals else out.scores
        found = out.found
        if new.prefix is not None:
            values += BEGUN * (1 - values) * (found["tag"] != NO_TAG)
        if not self._settings.coin:
            values *= (found["origin"] != OWN_WORDS) & (found["number"] == 0)
        tags = np.where(found["number"], NO_TAG, found["tag"])
        return Scores(tags, values, partial(spellings, self._indexer, drafts, encoded, found))

    def related(self, tag: int) -> Scores:
        return related_to(self._indexer.index, tag)

    def reasons(self, draft: Post, key: str) -> list[str]:
        tag = self._indexer.table.vocabulary.numbers.get(key)
        among, new = (None, NewTags(keys=[key])) if tag is None else ([tag], ANY_NEW_TAG)
        encoded, out = self.candidates([draft], self._wanted(among, new), no_hints([draft]))
        found = out.found[0, : out.counts[0]]
        every = np.arange(len(found))
        spelled = spellings(self._indexer, [draft], encoded, out.found, 0 * every, every)
        columns = (c for c in every if tag is not None or tag_key(spelled[c]) == key)
        if (column := next(columns, None)) is None:
            return []
        signals = {name: out.signal(name)[0, column] for name in sources.OF_CANDIDATE}
        about = Explanation(self._indexer, draft, encoded, found[column], signals)
        reasons = filter(
            None, (source.reason(about) for source in sources.SOURCES if source.reason)
        )
        return list(islice(reasons, MOST_REASONS))

    def candidates(
        self,
        drafts: Sequence[Post],
        wanted: Wanted | None = None,
        hints: Hints | None = None,
        scored: bool = False,
    ) -> tuple[Encoded, Candidates]:
        """Each draft's, with their signals or else `scored`."""
        index, encoded = self._indexer.index, self._indexer.encoder.drafts(drafts)
        out = Candidates.room_for(hints or no_hints(drafts), self.CANDIDATES, scored)
        try:
            work = self._idle_workspaces.pop()
        except IndexError:
            work = workspace_for(index)
        work = work if fits(work, index) else workspace_for(index)
        find_candidates(
            index, encoded, 0, len(drafts), wanted or self._wanted(), self._network, work, out
        )
        self._idle_workspaces.append(work)
        return encoded, out

    def _trained(self, progress: Progress, first_example: int = 1) -> Self:
        rng, posts = np.random.default_rng(self._settings.seed), len(self._indexer.table)
        self._ranker = self._starter()
        if posts:
            plan = plan_examples(posts, self._settings.examples, rng, first_example)
            plan.candidates = TUNED_CANDIDATES
            examples = self.examples(plan, rng, progress).stricter(TUNING_STRICTNESS)
            tuning = partial(progress, "Tuning the ranker")
            self._ranker.fit(examples, PASSES, TUNING_RATE, rng, tuning)
            self._ranker.move_towards(self._starter(), BACK_TO_STARTER)
        return self

    @cached_property
    def _network(self) -> Network:
        return self._ranker.network(len(sources.OF_DRAFT))

    def _starter(self) -> Ranker:
        return Ranker.from_json(self.STARTER, self.SIGNALS)

    def _with_others(self, state: State) -> State:
        """The indexer's state, and that of all else."""
        ranker = self._ranker.state()
        state.arrays |= ranker.arrays
        state.values |= ranker.values | {"own_lexicon": self._own_lexicon}
        return state

    def _restored(self, state: State) -> Self:
        self._is_packed = restore_index(self._indexer, state)
        if "signals" in state.values:
            self._ranker = Ranker.from_state(state, self.SIGNALS)
        else:  # format 3's knew nothing of drafts that no tag fits
            self._ranker = self._starter()
        return self

    def _hints(self, drafts: Sequence[Post], moments: Any) -> Hints:
        return no_hints(drafts, moments)

    def _wanted(self, among: Sequence[int] | None = None, new: NewTags = ANY_NEW_TAG) -> Wanted:
        lexicon, further = self._indexer.lexicon, NO_NUMBERS
        entries, is_allowed = lexicon.tables.entries, lexicon.for_platform(new.platform)
        if self._settings.lexicon and (new.prefix or new.keys):
            listed = np.array(lexicon.named(new.keys, new.prefix), np.int32)
            is_allowed = np.isin(np.arange(len(entries)), listed) & (is_allowed | bool(new.keys))
            further = listed[is_allowed[listed]]
            further = further[np.argsort(-entries["commonness"][further], kind="stable")]
        tags = NO_NUMBERS if among is None else np.array(among, np.int32)
        return Wanted(tags, entries, is_allowed, further[: 2 * limits.MOST_FROM_LEXICON].copy())


def own_lexicon_of(settings: BlendSettings) -> str:
    """The text of the user's file. A model keeps it, so that it needs the file no more."""
    if not settings.lexicon_file:
        return ""
    try:
        if (path := Path(settings.lexicon_file)).stat().st_size > LARGEST_LEXICON:
            raise InputError(f"the lexicon {path} is over {LARGEST_LEXICON:,} bytes")
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not in UTF-8"
        raise InputError(f"can't read the lexicon {settings.lexicon_file}: {why}") from None
