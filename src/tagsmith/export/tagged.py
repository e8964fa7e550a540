"""What every output format is given."""

from collections.abc import Container, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from tagsmith.sources import Row
from tagsmith.sources.chunks import Sheet

if TYPE_CHECKING:
    import polars as pl

# The columns that tagging may add, with the type of their values.
TOPIC: dict[str, Any] = {"topic": str, "topic_confidence": float, "topic_source": str}
SUGGESTED: dict[str, Any] = {
    "suggested_tags": list[str],
    "suggested_scores": list[float],
    "confident_tags": list[str],
}
FINISHED: dict[str, Any] = {"finished_post": str, "tagging_note": str}


class Tagged(NamedTuple):
    """Rows, and the columns to add to them."""

    rows: list[Row]
    added: "pl.DataFrame"
    sheet: Sheet | None = None  # of a workbook that the rows came from
    numbers: Sequence[int] = ()  # of the rows in that sheet


def added_names(taken: Container[str], added: Sequence[str]) -> list[str]:
    """The names of the added columns, numbered if the input has been tagged before."""
    groups = [name for name in added if name in TOPIC], [n for n in added if n not in TOPIC]
    return [name for group in groups for name in _numbered(group, taken)]


def _numbered(names: list[str], taken: Container[str]) -> list[str]:
    tries = ([name + f"_{n}" * (n > 1) for name in names] for n in count(1))
    return next(numbered for numbered in tries if not any(name in taken for name in numbered))
