"""Parquet."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from tagsmith.export.column_type import ColumnType
from tagsmith.export.frames import strings
from tagsmith.export.tagged import FINISHED, SUGGESTED, TOPIC, Tagged, added_names
from tagsmith.export.values import as_string
from tagsmith.sources.cells import well_formed
from tagsmith.sources.chunks import FrameRows
from tagsmith.sources.spool import Spool

Values = pl.Series | list[Any]  # a list until its type is known

_ADDED = TOPIC | SUGGESTED | FINISHED


class _Part(NamedTuple):
    own: dict[str, Values]
    added: pl.DataFrame


class Parquet:
    """A column's type depends on all of its values, so rows wait on disk."""

    def __init__(self, file: BinaryIO, added: Sequence[str], closing: ExitStack) -> None:
        self._file, self._added = file, added
        self._waiting = closing.enter_context(Spool[_Part]())
        self._types: dict[str, ColumnType] = {}

    def add(self, batch: Tagged) -> None:
        self._waiting.add(self._part(batch))

    def finish(self) -> None:
        types = {name: seen.exact() for name, seen in self._types.items()}
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for number, part in enumerate(self._waiting.drain()):
                paths.append(Path(folder, f"{number}.arrow"))
                _frame(part, types).write_ipc(paths[-1], compression="lz4")
            added = pl.DataFrame(schema={name: _ADDED[name] for name in self._added})
            empty = _frame(_Part({}, added), types).lazy()
            (pl.scan_ipc(paths, glob=False) if paths else empty).sink_parquet(self._file)

    def _part(self, batch: Tagged) -> _Part:
        own: dict[str, Values] = {}
        if isinstance(batch.rows, FrameRows):
            own.update(batch.rows.frame.to_dict())
        else:
            for name in dict.fromkeys(chain.from_iterable(batch.rows)):
                own[name] = values = [row.get(name) for row in batch.rows]
                self._types.setdefault(name, ColumnType()).add(values)
        return _Part(own, batch.added)


def _frame(part: _Part, types: dict[str, pl.DataType | None]) -> pl.DataFrame:
    columns = {}
    for name in types or part.own:
        values = part.own.get(name, [None] * part.added.height)
        columns[_whole(name)] = _column(values, types[name]) if isinstance(values, list) else values
    names = added_names(columns, part.added.columns)
    return pl.DataFrame(columns | dict(zip(names, part.added, strict=True)))


def _column(values: list[Any], kind: pl.DataType | None) -> pl.Series:
    if kind is None or kind == pl.String:
        return strings([None if value is None else as_string(value) for value in values])
    # Built by rows, since only that way does polars follow the given type into nested values.
    rows = [(_whole(value),) for value in values]
    return pl.DataFrame(rows, schema={"value": kind}, orient="row").to_series()


def _whole(value: Any) -> Any:
    """The value without the half emoji that Parquet's strings can't hold."""
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, dict):
        return {name: _whole(item) for name, item in value.items()}
    return list(map(_whole, value)) if isinstance(value, list) else value
