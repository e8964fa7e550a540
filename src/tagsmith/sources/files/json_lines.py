"""JSON Lines: a value on each line, so that a broken one costs only itself."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tagsmith.sources.chunks import Record
from tagsmith.sources.files.json_shapes import Shapes
from tagsmith.sources.files.text import LONGEST_LINE, Line, has_bad_bytes, undecodable, unreadable

NAME = "JSON Lines"
DEEPEST = 100
TOO_DEEP = f"nested more than {DEEPEST} deep"
NOT_JSON = "not valid JSON"

# The standard parser, unlike the fast ones, takes the NaN and the half emoji of real dumps.
decode = json.JSONDecoder(strict=False).raw_decode


def recognises(head: Sequence[Line]) -> bool:
    lines = [line.strip() for _, line in head if line.strip()]
    whole = [line.startswith(('{"', "{'", '{ "')) and line.endswith(("}", "},")) for line in lines]
    if lines[0].startswith(("[", "{", "window.")) and not whole[0]:  # a document, or a broken line
        return lines[0].startswith("{") and "[" not in lines[0][-2:] and all(whole[1:3] or [False])
    return (
        len(lines) > 1
        and len(lines[0]) < LONGEST_LINE / 2
        and (whole[0] or sum(whole) > len(whole) / 2)
    )


def records(lines: Iterable[Line], shapes: Shapes) -> Iterator[Record]:
    for number, line in lines:
        if not (line := line.strip()):
            continue
        try:
            value, end = decode(line)
        except (RecursionError, ValueError) as error:
            yield unreadable(number, line, TOO_DEEP if type(error) is RecursionError else NOT_JSON)
            continue
        if line[end:] not in ("", ","):
            yield unreadable(number, line, "more than one JSON value")
        elif broken := spoilt(number, line, value):
            yield broken
        elif shapes.is_plain(value):
            yield number, value, None
        else:
            yield from shapes.records(number, value)


def spoilt(number: int, raw: str, value: Any) -> Record | None:
    """What makes a broken row of valid JSON."""
    if has_bad_bytes(raw):
        return undecodable(number, raw)
    if raw.count("{") + raw.count("[") > DEEPEST and _depth(value) > DEEPEST:
        return unreadable(number, raw, TOO_DEEP)
    return None


def _depth(row: object) -> int:
    depth, level = 0, [row]
    while nests := [value for value in level if isinstance(value, dict | list)]:
        depth += 1
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    return depth
