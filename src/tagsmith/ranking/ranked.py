"""The ranking's result: columns, of which `Suggestion`s are a view."""

from collections.abc import Callable, Sequence
from itertools import pairwise, repeat
from types import MethodType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tagsmith.post import Post
from tagsmith.suggestion import Suggestion, from_columns
from tagsmith.support.arrays import Array

T = TypeVar("T")


class Ranked(NamedTuple):
    """Draft i has the rows from `bounds[i]` up to `bounds[i + 1]`, best first."""

    bounds: Array
    tags: Array  # as people see them
    scores: Array
    is_new: Array
    is_confident: Array
    closing_sign: str = ""  # that the platform puts after a tag

    def by_draft(self, column: list[T]) -> list[list[T]]:
        """A value for each row, as a list for each draft."""
        return [column[start:end] for start, end in pairwise(self.bounds.tolist())]

    def suggestions(
        self,
        drafts: Sequence[Post],
        explain: Callable[[Post, str], list[str]],
        count_authors: Callable[[str], int],
    ) -> list[list[Suggestion]]:
        """Each draft's. They call the two functions only if they are asked."""
        if sign := self.closing_sign:
            explain, count_authors = _without(sign, explain), _without(sign, count_authors)
        # Bound as a method, which is quicker to make than a partial.
        reasons = np.fromiter(map(MethodType, repeat(explain), drafts), object, len(drafts))
        reasons = reasons.repeat(self.bounds[1:] - self.bounds[:-1])
        columns = self.tags, self.scores, self.is_new, reasons, self.is_confident
        return self.by_draft(from_columns(count_authors, *[each.tolist() for each in columns]))


def _without(sign: str, of_tag: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, for a last argument that ends in a platform's closing sign."""
    return lambda *arguments: of_tag(*arguments[:-1], arguments[-1].removesuffix(sign))
