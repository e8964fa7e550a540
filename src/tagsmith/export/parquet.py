"""Parquet."""

import tempfile
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from tagsmith.export.shape import Shape
from tagsmith.export.tagged import Tagged, added_names, as_string
from tagsmith.sources.cells import well_formed
from tagsmith.sources.chunks import FrameRows
from tagsmith.sources.spool import Spool

Values = pl.Series | list[Any]  # a list until its type is known


class _Part(NamedTuple):
    own: dict[str, Values]
    tags: pl.Series
    scores: pl.Series


class Parquet:
    """A column's type depends on all of its values, so rows wait on disk."""

    def __init__(self, file: BinaryIO, closing: ExitStack) -> None:
        self._file = file
        self._waiting = closing.enter_context(Spool[_Part]())
        self._shapes: dict[str, Shape] = {}

    def add(self, batch: Tagged) -> None:
        self._waiting.add(self._part(batch))

    def finish(self) -> None:
        types = {name: shape.exact_type() for name, shape in self._shapes.items()}
        with tempfile.TemporaryDirectory() as folder:
            paths = []
            for number, part in enumerate(self._waiting.drain()):
                paths.append(Path(folder, f"{number}.arrow"))
                _frame(part, types).write_ipc(paths[-1], compression="lz4")
            empty = _frame(self._part(Tagged([], [], [])), types).lazy()
            (pl.scan_ipc(paths, glob=False) if paths else empty).sink_parquet(self._file)

    def _part(self, batch: Tagged) -> _Part:
        own: dict[str, Values] = {}
        if isinstance(batch.rows, FrameRows):
            own.update(batch.rows.frame.to_dict())
        else:
            for name in dict.fromkeys(chain.from_iterable(batch.rows)):
                own[name] = values = [row.get(name) for row in batch.rows]
                self._shapes.setdefault(name, Shape()).add(values)
        return _Part(own, _lists(batch.tags, pl.String()), _lists(batch.scores, pl.Float64()))


def _frame(part: _Part, types: dict[str, pl.DataType | None]) -> pl.DataFrame:
    columns = {}
    for name in types or part.own:
        values = part.own.get(name, [None] * len(part.tags))
        columns[_whole(name)] = _column(values, types[name]) if isinstance(values, list) else values
    tags_name, scores_name = added_names(columns)
    return pl.DataFrame(columns | {tags_name: part.tags, scores_name: part.scores})


def _lists(lists: list[list[Any]], kind: pl.DataType) -> pl.Series:
    """By way of a grid: given lists, polars would make a Series of each."""
    width = max(map(len, lists), default=0) or 1
    cells = chain.from_iterable(some + [None] * (width - len(some)) for some in lists)
    grid = pl.Series(list(cells), dtype=kind).reshape((len(lists), width))
    return grid.arr.to_list().list.drop_nulls()


def _column(values: list[Any], kind: pl.DataType | None) -> pl.Series:
    if kind is None or kind == pl.String:
        texts = [None if value is None else well_formed(as_string(value)) for value in values]
        return pl.Series(texts, dtype=pl.String)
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
