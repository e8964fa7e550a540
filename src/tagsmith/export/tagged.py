"""What every output format is given."""

import json
from base64 import b64encode
from collections.abc import Container, Iterator, Sequence
from datetime import date, time
from itertools import count
from typing import NamedTuple

from tagsmith.sources import Row

SUGGESTED = ("suggested_tags", "suggested_scores")


class Tagged(NamedTuple):
    """Rows, and for each its tags and their scores."""

    rows: list[Row]
    tags: list[list[str]]
    scores: list[list[float]]

    def each(self) -> Iterator[tuple[Row, list[str], list[float]]]:
        return zip(self.rows, self.tags, self.scores, strict=True)


def added_names(taken: Container[str], names: Sequence[str] = SUGGESTED) -> list[str]:
    """The names of the new columns, numbered if the input has been tagged before."""
    tries = ([name + f"_{n}" * (n > 1) for name in names] for n in count(1))
    return next(numbered for numbered in tries if not any(name in taken for name in numbered))


def as_string(value: object) -> str:
    """Any value as text: a string as it is, a time in ISO form, the rest as JSON."""
    if isinstance(value, str):
        return value
    return to_json(value) if isinstance(value, int | float | list | dict) else _beyond_json(value)


def utf8(text: str) -> bytes:
    return text.encode(errors="backslashreplace")  # half an emoji becomes its JSON escape


def _beyond_json(value: object) -> str:
    """The kinds of value that Parquet has and JSON lacks."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=_beyond_json).encode
