"""One suggested tag."""

from collections.abc import Callable
from itertools import repeat
from typing import Any

OWN_USE = "you used it"  # how a reason begins that tells of the author's own posts


class Suggestion:
    """`tag` as people see it ("#CleanEnergy"), with a `score` from 0 to 1.

    `is_new` marks a tag that the community hasn't used: a common one, or one coined from the draft.
    `is_confident` marks those to recommend. The others are weaker guesses.
    """

    __slots__ = ("_authors", "_reasons", "is_confident", "is_new", "score", "tag")

    def __init__(
        self,
        tag: str,
        score: float,
        is_new: bool = False,
        reasons: list[str] | Callable[[str], list[str]] | None = None,
        authors: int | Callable[[str], int] = 0,
        is_confident: bool = False,
    ) -> None:
        self.tag = tag
        self.score = score
        self.is_new = is_new
        self.is_confident = is_confident
        self._reasons = reasons
        self._authors = authors

    @property
    def reasons(self) -> list[str]:
        """Why, in plain words. Worked out when first read, from the model as it is then."""
        if callable(self._reasons):
            self._reasons = self._reasons(self.tag)
        return self._reasons or []

    @property
    def authors(self) -> int:
        """How many authors have used the tag. Counted when first read."""
        if callable(self._authors):
            self._authors = self._authors(self.tag)
        return self._authors

    def as_dict(self) -> dict[str, Any]:
        names = ("tag", "score", "is_new", "reasons", "authors", "is_confident")
        return {name: getattr(self, name) for name in names}

    def __reduce__(self) -> tuple[Any, ...]:
        return Suggestion, tuple(self.as_dict().values())  # a copy must not drag the model along

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Suggestion) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        new = ", is_new=True" if self.is_new else ""
        return f"Suggestion({self.tag!r}, score={self.score:.3f}{new})"

    def _identity(self) -> tuple[str, float, bool]:
        return self.tag, self.score, self.is_new


def from_columns(
    authors: Callable[[str], int],
    tags: list[str],
    scores: list[float],
    are_new: list[bool],
    reasons: list[Callable[[str], list[str]]],
    are_confident: list[bool],
) -> list[Suggestion]:
    """What the constructor gives for each row, without the cost of a call."""
    made = list(map(object.__new__, repeat(Suggestion, len(tags))))
    rows = zip(made, tags, scores, are_new, reasons, are_confident, strict=True)
    for each, each.tag, each.score, each.is_new, each._reasons, each.is_confident in rows:
        each._authors = authors
    return made
