"""What the text formats share: lines in, chunks of rows out."""

import codecs
import io
from collections.abc import Iterator
from functools import partial

from tagsmith.errors import InputError
from tagsmith.sources.files.stream import Previewed
from tagsmith.sources.rows import BATCH_ROWS, Chunk, Row

LONGEST_LINE = 4_000_000  # characters
UNREADABLE = "unreadable"  # the column that keeps what a broken row held

Line = tuple[int, str]
Record = tuple[int, Row, str]  # its first line, the row, and why it is broken ("" if it isn't)

_BATCH_BYTES = 8_000_000
# What people's programs save in. Each one left out is a wrong guess that can't be made.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "mac-roman", "koi8-r"),
    *("cp874", "cp932", "cp949", "euc_jis_2004", "gb18030", "big5hkscs"),
    *(f"cp{page}" for page in range(1250, 1258)),
)
_BAD_BYTES = "\udfff"  # no decoder gives this by itself, unlike U+FFFD
codecs.register_error("tagsmith.mark", lambda error: (_BAD_BYTES, error.end))


class Text:
    """A stream's numbered lines, each with its line end."""

    def __init__(self, content: Previewed, encoding: str | None) -> None:
        encoding = encoding or _detect_encoding(content.head)
        try:
            self._text = io.TextIOWrapper(
                io.BufferedReader(content, 1 << 16), encoding, "tagsmith.mark", newline=""
            )
        except LookupError:
            raise InputError(f"{encoding!r} is not a text encoding") from None
        self.encoding = codecs.lookup(encoding).name
        self._content = content

    def lines(self) -> Iterator[Line]:
        for number, line in enumerate(iter(partial(self._text.readline, LONGEST_LINE), ""), 1):
            if len(line) >= LONGEST_LINE:
                raise InputError(f"line {number} is longer than {LONGEST_LINE:,} characters")
            # Files that were joined with `cat` each bring their byte-order mark.
            yield number, line.removeprefix("\ufeff")

    def chunks(self, records: Iterator[Record]) -> Iterator[Chunk]:
        """The records, a bounded number and size at a time."""
        while True:
            rows, lines, problems = [], [], {}
            enough = self._content.position + _BATCH_BYTES
            for line, row, problem in records:
                rows.append(row)
                lines.append(line)
                if problem:
                    problems[line] = problem
                if len(rows) == BATCH_ROWS or self._content.position > enough:
                    break
            if not rows:
                return
            yield Chunk(rows, lines, problems)


def _detect_encoding(head: bytes) -> str:
    import chardet

    found = chardet.detect(head, include_encodings=("ascii", *_ENCODINGS))["encoding"]
    if found is None:
        raise InputError("this is a binary file; if it is text after all, give --encoding")
    return "utf-8" if found == "ascii" else found  # an accent may come after the head


def has_bad_bytes(line: str) -> bool:
    return _BAD_BYTES in line


def undecodable(number: int, raw: str) -> Record:
    return unreadable(number, raw, "bytes in another encoding; see --encoding")


def unreadable(number: int, raw: str, problem: str) -> Record:
    return number, {UNREADABLE: raw.rstrip("\r\n").replace(_BAD_BYTES, "\ufffd")}, problem
