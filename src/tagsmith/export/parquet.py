"""Parquet."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from tagsmith.export.shape import Shape
from tagsmith.export.tagged import Tagged, added_names, as_string
from tagsmith.sources.cells import well_formed
from tagsmith.sources.chunks import FrameRows
from tagsmith.sources.spool import Spool


class Parquet:
    """A column's type depends on all of its values, so rows wait on disk."""

    def __init__(self, file: BinaryIO, closing: ExitStack) -> None:
        self._file = file
        self._waiting = closing.enter_context(Spool[Tagged]())
        self._shape = Shape()

    def add(self, batch: Tagged) -> None:
        if not isinstance(batch.rows, FrameRows):
            self._shape.add_fields(batch.rows)
        self._waiting.add(batch)

    def finish(self) -> None:
        types = {name: shape.exact_type() for name, shape in self._shape.fields.items()}
        with tempfile.TemporaryDirectory() as folder:
            parts = []
            for number, batch in enumerate(self._waiting.drain()):
                parts.append(Path(folder, f"{number}.parquet"))
                _frame(batch, types).write_parquet(parts[-1], compression="lz4")
            empty = _frame(Tagged([], [], []), types).lazy()
            (pl.scan_parquet(parts, glob=False) if parts else empty).sink_parquet(self._file)


def _frame(batch: Tagged, types: dict[str, pl.DataType | None]) -> pl.DataFrame:
    if isinstance(batch.rows, FrameRows):
        columns = {column.name: column for column in batch.rows.frame}
    else:
        columns = {
            _whole(name): _column([row.get(name) for row in batch.rows], kind)
            for name, kind in types.items()
        }
    tags_name, scores_name = added_names(columns)
    columns[tags_name] = pl.Series(batch.tags, dtype=pl.List(pl.String))
    columns[scores_name] = pl.Series(batch.scores, dtype=pl.List(pl.Float64))
    return pl.DataFrame(columns)


def _column(values: list[Any], kind: pl.DataType | None) -> pl.Series:
    if kind is None:
        values, kind = (
            [None if value is None else as_string(value) for value in values],
            pl.String(),
        )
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
