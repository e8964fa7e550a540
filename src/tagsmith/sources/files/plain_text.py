"""Plain text: a post a line."""

from collections.abc import Iterable, Iterator

from tagsmith.sources.chunks import Record
from tagsmith.sources.files.text import Line, has_bad_bytes, undecodable

NAME = "plain text"


def records(lines: Iterable[Line]) -> Iterator[Record]:
    for number, line in lines:
        if has_bad_bytes(line):
            yield undecodable(number, line)
        elif text := line.strip():
            yield number, {"text": text}, None
