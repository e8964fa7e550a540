"""Finding a table's header and separator, below whatever title stands above them."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from tagsmith.errors import InputError
from tagsmith.sources.columns import Options
from tagsmith.sources.files.text import Line

MOST_COLUMNS = 5_000

_LONGEST = 100_000  # characters
_SEPARATORS = ",\t;|"


class Header(NamedTuple):
    last_line: int
    names: list[str]
    separator: str
    spaced: bool  # a space follows each separator


def find_header(head: Sequence[Line], options: Options) -> Header:
    """The row that names the most known columns; of equals, the widest, then the first."""
    ranked = (pair for mark in _SEPARATORS for pair in _candidates(head, mark, options))
    best = max(ranked, key=lambda pair: pair[0], default=None)
    if best is None or len(best[1].names) > MOST_COLUMNS:
        raise InputError(
            f"the file doesn't begin with a header of at most {MOST_COLUMNS:,} columns"
        )
    return best[1]


def _candidates(
    head: Sequence[Line], separator: str, options: Options
) -> Iterator[tuple[tuple[int, ...], Header]]:
    lines = list(takewhile(lambda line: len(line) < _LONGEST, (line for _, line in head)))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    widest = first = 0
    with suppress(csv.Error):
        for names in reader:
            raw, first = lines[first], reader.line_num
            width = sum(bool(name.strip()) for name in names)
            roles = {options.role_of(name) for name in names if len(name) < 200} - {""}
            # One known word, in a row no wider than those above it, is only a value.
            if width > widest or ("text" in roles and len(roles) > 1):
                spaced = raw.count(separator + " ") >= max(len(names) - 1, 1)
                rank = ("text" in roles, len(roles), width, -reader.line_num)
                header = Header(head[first - 1][0], _distinct(names), separator, spaced)
                yield rank, header
            widest = max(widest, width)


def _distinct(names: list[str]) -> list[str]:
    """A repeated name gets its column's number, so that no column is lost."""
    seen: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in seen:
            name += f"_{number}"
        seen[name] = None
    return list(seen)
