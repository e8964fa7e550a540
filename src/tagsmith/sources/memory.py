"""Posts from what a program already holds: lists, dicts, and pandas or polars frames."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import Any

from tagsmith.errors import InputError
from tagsmith.post import Post
from tagsmith.sources.cells import as_word
from tagsmith.sources.chunks import Chunk, Row, numbered_batches
from tagsmith.sources.options import Options
from tagsmith.sources.report import Report
from tagsmith.sources.rows import RowReader


def as_posts(
    data: Any,
    *,
    text: str | None = None,
    author: str | None = None,
    time: str | None = None,
    id: str | None = None,
    day_first: bool | None = None,
) -> Iterator[Post]:
    """Exactly one Post for each Post, string, dict or row of a frame in `data`.

    Columns are found as in a file, and the keywords are those of `read_posts`. A row that has no
    text, or isn't public, gives an empty Post. A rounded id or an unreadable time gets a warning.
    """
    if isinstance(data, Post):
        return iter([data])
    if type(data) is list and set(map(type, data)) <= {Post}:  # what most calls bring
        return iter(data)
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError(
            "expected posts, not one string or path: put a text in a list, or read a file with "
            "read_posts(path)"
        )
    options = Options(text, author, time, id, day_first)
    if (rows := _rows_of_frame(data)) is not None:
        return _from_rows(rows, options)
    if isinstance(data, Mapping) or not isinstance(data, Iterable):
        raise InputError(f"expected a list of posts or a frame, not one {type(data).__name__}")
    return chain.from_iterable(_of_kind(kind, run, options) for kind, run in groupby(data, type))


def _of_kind(kind: type, items: Iterator[Any], options: Options) -> Iterator[Post]:
    if issubclass(kind, Post):
        return items
    if issubclass(kind, Mapping):
        return _from_rows(map(dict, items), options)
    return map(Post, items) if issubclass(kind, str) else map(_from_null, items)


def _from_null(item: object) -> Post:
    if as_word(item):
        raise InputError(f"a post must be a Post, a string or a dict, not {type(item).__name__}")
    return Post("")


def _from_rows(rows: Iterator[Row], options: Options) -> Iterator[Post]:
    report = Report()
    chunks = (Chunk.of(some, numbers.start) for some, numbers in numbered_batches(rows))
    for chunk in RowReader(options, report).read(chunks):
        report.add(chunk)
        if report.broken:
            raise InputError(f"can't make a post: {report.explain(report.broken)}")
        yield from (post if isinstance(post, Post) else Post("") for post in chunk.outcomes)
    if report.incomplete:
        warnings.warn(f"read without a field: {report.explain(report.incomplete)}", stacklevel=2)


def _rows_of_frame(data: Any) -> Iterator[Row] | None:
    # Whoever holds a frame has imported its library, so there is never a need to import one.
    # The data's own class says which: another thread may be half way through importing the other.
    packages = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    polars, pandas = (sys.modules[n] if n in packages else None for n in ("polars", "pandas"))
    if polars and isinstance(data, polars.DataFrame | polars.LazyFrame):
        frame = data.collect() if isinstance(data, polars.LazyFrame) else data
        rows: Iterator[Row] = frame.iter_rows(named=True)
        return rows
    if pandas and isinstance(data, pandas.DataFrame):
        names = list(data.columns)
        values = data.itertuples(index=False, name=None)
        nulls = {type(pandas.NA), type(pandas.NaT)}
        return (
            {name: None if type(v) in nulls else v for name, v in zip(names, row, strict=True)}
            for row in values
        )
    return None
