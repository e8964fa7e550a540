"""Parquet."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

from tagsmith.errors import InputError
from tagsmith.sources.files.stream import Stream
from tagsmith.sources.rows import BATCH_ROWS, Chunk, Row

if TYPE_CHECKING:
    import polars as pl

NAME = "Parquet"

_ROWS_AT_ONCE = 50 * BATCH_ROWS  # a smaller slice would decode each row group many times


class FrameRows(list[Row]):
    """Rows that keep their frame, whose exact types (Int8, nanoseconds) Python's values lose."""

    def __init__(self, frame: "pl.DataFrame") -> None:
        super().__init__(frame.to_dicts())
        self.frame = frame


def recognises(head: bytes) -> bool:
    return head.startswith(b"PAR1")


def chunks(stream: Stream) -> Iterator[Chunk]:
    import polars as pl

    with ExitStack() as closing:
        file = stream.file
        if stream.compression or stream.size is None:  # Parquet's index is at its end
            file = closing.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream.content, file)
        file.seek(0)
        try:
            table = pl.scan_parquet(file)
            height, done = table.select(pl.len()).collect().item(), 0
            for start in range(0, height, _ROWS_AT_ONCE):
                for frame in table.slice(start, _ROWS_AT_ONCE).collect().iter_slices(BATCH_ROWS):
                    first, done = done + 1, done + frame.height
                    stream.fraction = done / height
                    yield Chunk(FrameRows(frame), range(first, done + 1))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OverflowError):
            raise InputError("the Parquet file is truncated or damaged") from None
