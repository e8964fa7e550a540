"""Tables for the terminal, a page and a spreadsheet."""

import csv
import io
import math
import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from rich.cells import cell_len

from tagsmith.export.values import inert_cell
from tagsmith.support.atomic import replacing

BARS = "▁▂▃▄▅▆▇█"


@dataclass
class Table:
    """Rows of text, each a name and then figures. `str` aligns them for a terminal."""

    title: str
    note: str
    columns: list[str]
    rows: list[list[str]]
    is_detail: bool = False  # left out of the terminal, and folded away on a page
    right: Collection[str] | None = None  # the columns so aligned; by default all but the first

    def __str__(self) -> str:
        rows = [self.columns, *self.rows]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        right = self.columns[1:] if self.right is None else self.right

        def aligned(cell: str, column: str, width: int) -> str:
            gap = " " * (width - cell_len(cell))
            return gap + cell if column in right else cell + gap

        lines = ("  ".join(map(aligned, row, self.columns, widths)).rstrip() for row in rows)
        return "\n  ".join([self.title, *lines])


def sparkline(counts: Sequence[float]) -> str:
    """A character for each count. The lowest bar is for none at all."""
    steps, peak = len(BARS) - 1, max(counts) or 1
    return "".join(BARS[math.ceil(steps * (count / peak))] for count in counts)


def write_csv(
    path: str | os.PathLike[str], header: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Write a file in which no cell can pass for a formula."""
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        csv.writer(text).writerows(map(inert_cell, row) for row in chain([header], rows))
        text.detach()
