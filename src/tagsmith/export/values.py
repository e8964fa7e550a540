"""A row's own values, which may be anything that JSON or Parquet holds, as text."""

import json
import re
from base64 import b64encode
from datetime import date, time

from tagsmith.sources.cells import FORMULA

_NEGATIVE_NUMBER = re.compile(r"-(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")


def as_string(value: object) -> str:
    """Any value as text: a string as it is, a time in ISO form, the rest as JSON."""
    if isinstance(value, str):
        return value
    return to_json(value) if isinstance(value, int | float | list | dict) else _beyond_json(value)


def inert_cell(value: object) -> str:
    """Any value as text that no spreadsheet runs."""
    text = value if isinstance(value, str) else "" if value is None else as_string(value)
    if text[:1].isalnum():  # as most are
        return text
    if FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return "'" + text  # a spreadsheet's own mark for "this is text"
    return text


def utf8(text: str) -> bytes:
    """Half an emoji, which UTF-8 can't hold, becomes its JSON escape."""
    return text.encode(errors="backslashreplace")


def _beyond_json(value: object) -> str:
    """The kinds of value that Parquet has and JSON lacks."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=_beyond_json).encode
