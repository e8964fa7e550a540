"""JSON Lines: an object on each line."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from tagsmith.errors import InputError
from tagsmith.sources.columns import Options
from tagsmith.sources.files.text import Line, Record, has_bad_bytes, undecodable, unreadable
from tagsmith.sources.report import Report

NAME = "JSON Lines"
DEEPEST = 100

_DOCUMENT = re.compile(r'\s*(\[\s*[{"\]]|\{[ \t]*[\r\n])')
_TOO_DEEP = f"nested more than {DEEPEST} deep"
# The standard parser, unlike the fast ones, takes the NaN and the half emoji of real dumps.
_decode = json.JSONDecoder(strict=False).raw_decode


def recognises(head: Sequence[Line]) -> bool:
    starts = [line.lstrip()[:80] for _, line in head if line.strip()]
    if _DOCUMENT.match("".join(starts[:2])):
        raise InputError(
            "this is one JSON document, not JSON Lines; convert a list of posts with jq -c '.[]'"
        )
    objects = [start.startswith("{") for start in starts]
    return objects[0] or sum(objects) > len(objects) / 2


def records(lines: Iterable[Line], options: Options, report: Report) -> Iterator[Record]:
    for number, line in lines:
        if line := line.strip():
            yield undecodable(number, line) if has_bad_bytes(line) else _record(number, line)


def _record(number: int, line: str) -> Record:
    try:
        row, end = _decode(line)
    except RecursionError:
        return unreadable(number, line, _TOO_DEEP)
    except ValueError:
        return unreadable(number, line, "not valid JSON")
    if line[end:] not in ("", ","):
        return unreadable(number, line, "more than one JSON value")
    if not isinstance(row, dict):
        return unreadable(number, line, "not a JSON object")
    if line.count("{") + line.count("[") > DEEPEST and _depth(row) > DEEPEST:
        return unreadable(number, line, _TOO_DEEP)
    return number, row, ""


def _depth(row: object) -> int:
    depth, level = 0, [row]
    while nests := [value for value in level if isinstance(value, dict | list)]:
        depth += 1
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    return depth
