"""Parquet."""

from collections.abc import Iterator

from tagsmith.errors import InputError
from tagsmith.sources.chunks import BATCH_ROWS, Chunk, FrameRows
from tagsmith.sources.files.stream import Stream

NAME = "Parquet"

_ROWS_AT_ONCE = 50 * BATCH_ROWS  # a smaller slice would decode each row group many times


def recognises(head: bytes) -> bool:
    return head.startswith(b"PAR1")


def chunks(stream: Stream) -> Iterator[Chunk]:
    import polars as pl

    file = stream.seekable()  # Parquet's index is at its end
    try:
        table = pl.scan_parquet(file)
        height, done = table.select(pl.len()).collect().item(), 0
        for start in range(0, height, _ROWS_AT_ONCE):
            for frame in table.slice(start, _ROWS_AT_ONCE).collect().iter_slices(BATCH_ROWS):
                first, done = done + 1, done + frame.height
                stream.fraction = done / height
                yield Chunk.of(FrameRows(frame), first)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, ValueError, OverflowError):
        raise InputError("the Parquet file is truncated or damaged") from None
