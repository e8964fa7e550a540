"""CSV and TSV that are safe to open in a spreadsheet."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from io import BytesIO
from itertools import chain
from typing import BinaryIO

import polars as pl

from tagsmith.export.frames import flattened, strings
from tagsmith.export.tagged import Tagged, added_names
from tagsmith.export.values import inert_cell, utf8
from tagsmith.sources.spool import Spool


class Delimited:
    """The header needs every column, and the last row may bring one, so rows wait on disk."""

    def __init__(
        self, file: BinaryIO, added: Sequence[str], closing: ExitStack, separator: str, start: bytes
    ) -> None:
        self._file, self._added, self._start = file, added, start
        self._separator = separator
        # Rows' own columns and the added ones: a column that begins later goes between them.
        self._waiting = closing.enter_context(Spool[tuple[list[pl.Series], list[pl.Series]]]())
        self._names: dict[str, None] = {}

    def add(self, batch: Tagged) -> None:
        self._names.update(dict.fromkeys(chain.from_iterable(batch.rows)))
        own = [_inert([row.get(name) for row in batch.rows]) for name in self._names]
        added = [
            flat if column.dtype == pl.List else _inert(column.to_list())
            for column, flat in zip(batch.added, flattened(batch.added), strict=True)
        ]  # a list starts with a tag's sign or a digit
        self._waiting.add((own, added))

    def finish(self) -> None:
        header = [*self._names, *added_names(self._names, self._added)]
        self._file.write(self._start + self._lines([_inert([name]) for name in header]))
        for own, added in self._waiting.drain():
            gap = [added[0].clear(len(added[0]))] * (len(self._names) - len(own))
            self._file.write(self._lines([*own, *gap, *added]))

    def _lines(self, columns: list[pl.Series]) -> bytes:
        table, lines = pl.DataFrame({str(n): each for n, each in enumerate(columns)}), BytesIO()
        table.select(pl.when(pl.all() != "").then(pl.all())).write_csv(  # or it would write ""
            lines, include_header=False, separator=self._separator, line_terminator="\r\n"
        )
        return lines.getvalue()


def _inert(values: Iterable[object]) -> pl.Series:
    return strings(list(map(inert_cell, values)), lambda text: utf8(text).decode())
