"""CSV and TSV that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from typing import BinaryIO

from tagsmith.export.tagged import Tagged, added_names, as_string, utf8
from tagsmith.sources.spool import Spool

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?")


class Delimited:
    """The header needs every column, and the last row may bring one, so rows wait on disk."""

    def __init__(self, file: BinaryIO, closing: ExitStack, separator: str) -> None:
        self._file = file
        self._separator = separator
        self._waiting = closing.enter_context(Spool[Tagged]())
        self._names: dict[str, None] = {}

    def add(self, batch: Tagged) -> None:
        self._names.update(dict.fromkeys(chain.from_iterable(batch.rows)))
        self._waiting.add(batch)

    def finish(self) -> None:
        self._write([[*self._names, *added_names(self._names)]])
        for batch in self._waiting.drain():
            self._write(
                [*map(row.get, self._names), " ".join(tags), " ".join(map(str, scores))]
                for row, tags, scores in batch.each()
            )

    def _write(self, rows: Iterable[list[object]]) -> None:
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator).writerows(map(inert_cell, row) for row in rows)
        self._file.write(utf8(text.getvalue()))


def inert_cell(value: object) -> str:
    text = "" if value is None else as_string(value)
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return "'" + text  # a spreadsheet's own mark for "this is text"
    return text
