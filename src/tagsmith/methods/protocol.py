"""What a method must do, and what it may add."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self, TypeVar, cast, runtime_checkable

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tagsmith.errors import InputError, UnsupportedError
from tagsmith.post import Post
from tagsmith.posts.constants import NO_TAG as NO_TAG
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array
from tagsmith.support.state import State

Progress = Callable[[str, float], None]  # a stage's name, and the share of it that is done
Ability = TypeVar("Ability")
INDEX = "index/"  # how the names of a saved index's arrays start


class Settings(BaseModel):
    """A method's settings extend these. Flags, help and the model file derive from them."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    seed: int = Field(0, ge=0, description="The same posts and seed give the same model.")
    max_posts: int = Field(
        1_000_000, ge=10, description="The most posts that a model holds. The oldest go first."
    )

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = fault["loc"][0]
            if name in cls.model_fields:
                raise InputError(f"setting {name}={fault['input']!r}: {fault['msg']}") from None
            names = ", ".join(cls.model_fields)
            raise InputError(f"there is no setting {name!r}; choose from {names}") from None


@dataclass
class Scores:
    """A row for each draft and a column for each candidate, in any order.

    `tags` holds numbers in the table's vocabulary. A cell with `NO_TAG` is empty if its value is
    zero. Otherwise it is a new tag, and `coin(rows, columns)` spells some of those.
    """

    tags: Array
    values: Array
    coin: Callable[[Array, Array], list[str]] | None = None


@dataclass(frozen=True)
class NewTags:
    """Which of the tags that the community lacks a caller can use."""

    platform: str | None = None  # its own tags too
    prefix: str | None = None  # of their keys
    keys: Collection[str] | None = None


ANY_NEW_TAG = NewTags()


class Method(Protocol):
    """A method only scores. It reads the table that it is given, and never changes it."""

    Settings: ClassVar[type[Settings]]

    @classmethod
    def train(cls, posts: PostTable, settings: Any, progress: Progress) -> Self: ...

    @classmethod
    def restore(cls, posts: PostTable, settings: Any, state: State) -> Self:
        """The table's rows and tags may have other numbers than when `state` was taken."""

    def state(self) -> State: ...

    def score(self, drafts: Sequence[Post], among: Sequence[int] | None = None) -> Scores:
        """Called from many threads at once. Only the known tags `among` are wanted, if given."""


class KnowsTags(Protocol):
    KNOWS_TAGS: ClassVar[bool]  # others than the community's

    def score(
        self, drafts: Sequence[Post], among: Sequence[int] | None = None, new: NewTags = ANY_NEW_TAG
    ) -> Scores:
        """It knows many, so it must be told which are of use."""


@runtime_checkable
class Learns(Protocol):
    def learn(self, rows: Sequence[int]) -> None:
        """These rows were added to the table."""


@runtime_checkable
class Forgets(Protocol):
    def forget(self, rows: Sequence[int]) -> None:
        """These rows of the table are now dead."""


@runtime_checkable
class Retrains(Protocol):
    def retrained(self, posts: PostTable, progress: Progress) -> Self:
        """As `train` would give for some of its posts, and quickly enough to follow `forget`."""


@runtime_checkable
class Refits(Protocol):
    def refitted(self, posts: PostTable, progress: Progress) -> Self:
        """As `retrained`, with the slow steps that it leaves out."""


@runtime_checkable
class SavesIndex(Protocol):
    def state_with_index(self) -> State:
        """`state`, and under `INDEX` what derives from the table, by `renumbering_of` it.

        `restore` gets those arrays where they lie in the file, and must not write to them.
        """

    def prepare_to_change(self) -> None:
        """Copy them. Other threads may be scoring meanwhile."""


@runtime_checkable
class Relates(Protocol):
    def related(self, tag: int) -> Scores:
        """One row: how well other tags go with this one."""


@runtime_checkable
class Dates(Protocol):
    def date(self, tag: int) -> float:
        """When a tag began to matter, on the table's clock."""


@runtime_checkable
class Explains(Protocol):
    def reasons(self, draft: Post, key: str) -> list[str]:
        """Why a tag suits a draft, in plain words."""


def quiet(stage: str, share: float) -> None:
    """The `Progress` of a caller who shows none."""


def able(method: Method, ability: type[Ability], to: str) -> Ability:
    """The method, if it has the ability."""
    if not issubclass(type(method), ability):
        raise UnsupportedError(f"this model's method can't {to}")
    return cast(Ability, method)
