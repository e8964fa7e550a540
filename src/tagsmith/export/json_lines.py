"""JSON Lines."""

from collections.abc import Sequence
from typing import BinaryIO

import polars as pl

from tagsmith.errors import InputError
from tagsmith.export.tagged import TOPIC, Tagged, added_names
from tagsmith.export.values import to_json, utf8

_ESCAPES = {char: to_json(char)[1:-1] for char in (*map(chr, range(32)), '"', "\\")}


class JsonLines:
    """Writes the rows as they come."""

    def __init__(self, file: BinaryIO, added: Sequence[str]) -> None:
        self._file, self._added = file, added
        self._taken: set[str] = set()
        self._names: list[str] = []

    def add(self, batch: Tagged) -> None:
        self._taken.update(n for n in set().union(*batch.rows) if n.startswith(tuple(self._added)))
        if late := [n for n in self._names if n in self._taken and n.startswith(tuple(TOPIC))]:
            raise InputError(f"a field named {late[0]!r} begins late in the file; rename it")
        self._names = added_names(self._taken, self._added)
        fields = [
            f"{to_json(name)}: " + _as_json(pl.col(column.name), column.dtype).fill_null("null")
            for name, column in zip(self._names, batch.added, strict=True)
        ]
        added = batch.added.select(pl.concat_str(fields, separator=", ").cast(pl.Binary))
        lines = [
            b"%b%b%b}\n" % (utf8(to_json(row))[:-1], b", " if row else b"", end)
            for row, end in zip(batch.rows, added.to_series().to_list(), strict=True)
        ]
        self._file.write(b"".join(lines))
        self._file.flush()

    def finish(self) -> None:
        pass


def _as_json(values: pl.Expr, kind: object) -> pl.Expr:
    """Spaced as the rest of the row is, which polars' own JSON is not."""
    if isinstance(kind, pl.List):
        return "[" + values.list.eval(_as_json(pl.element(), kind.inner)).list.join(", ") + "]"
    text = values.cast(pl.String)
    return '"' + text.str.replace_many(_ESCAPES) + '"' if kind == pl.String else text
