"""Choosing the output's format, and writing it whole or not at all."""

import codecs
import io
import os
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Protocol

from tagsmith.errors import InputError, Parameter
from tagsmith.export.tagged import SUGGESTED, Tagged
from tagsmith.sources.compression import COMPRESSIONS, Compression
from tagsmith.sources.files import excel, parquet
from tagsmith.sources.files.stream import HEAD_BYTES, ExpansionLimit, Stream, failures_explained
from tagsmith.sources.files.text import LONGEST_LINE
from tagsmith.support.atomic import replacing
from tagsmith.text.wording import UNPRINTABLE

FORMATS = ("jsonl", "csv", "tsv", "parquet", "xlsx")

_OTHER_EXTENSIONS = {"ndjson": "jsonl", "pq": "parquet", "xlsm": "xlsx"}


class Writer(Protocol):
    """Takes rows with their added cells, some at a time."""

    def add(self, batch: Tagged) -> None:
        """Take the next rows."""

    def finish(self) -> None:
        """Write whatever had to wait for the last row."""


@contextmanager
def open_writer(
    path: str | os.PathLike[str],
    format: str | None = None,
    added: Sequence[str] = tuple(SUGGESTED),
    *,
    original: Path | None = None,
    for_excel: bool = False,
) -> Iterator[Writer]:
    """A writer to a file, which appears only if the block ends well, or to "-": standard output.

    `original` is the workbook that the rows are from, and that an xlsx output is a copy of.
    `for_excel` starts CSV with a byte-order mark, without which Excel garbles accents.
    """
    path = os.fspath(path)
    format, compression = format_of(path, format), _compression_of(path)
    has_macros = original is not None and original.suffix.lower() == ".xlsm"
    if format == "xlsx" and path.lower().endswith(".xlsm") != has_macros:
        raise InputError(f"Excel wouldn't open {path}; end it in .xls{'m' if has_macros else 'x'}")
    with ExitStack() as closing:
        file = _standard_output() if path == "-" else closing.enter_context(replacing(path))
        if compression:
            file = closing.enter_context(compression.open(file, "wb"))
        writer: Writer  # each loads polars, which other users of this module have no need of
        if format == "jsonl":
            from tagsmith.export.json_lines import JsonLines

            writer = JsonLines(file, added)
        elif format == "parquet":
            from tagsmith.export.parquet import Parquet

            writer = Parquet(file, added, closing)
        elif format == "xlsx":
            from tagsmith.export.workbook import NewWorkbook, WorkbookCopy

            writer = (
                WorkbookCopy(file, added, original)
                if original
                else NewWorkbook(file, added, closing)
            )
        else:
            from tagsmith.export.delimited import Delimited

            separator = "," if format == "csv" else "\t"
            writer = Delimited(file, added, closing, separator, codecs.BOM_UTF8 * for_excel)
        yield writer
        writer.finish()
        file.flush()


def format_of(path: str | os.PathLike[str], format: str | None = None) -> str:
    """The one of FORMATS that was asked for, or else that the name's ending says."""
    name, compression = PurePath(os.fspath(path).lower()), _compression_of(path)
    extension = (PurePath(name.stem) if compression else name).suffix[1:]
    format = (format or ("jsonl" if path == "-" else extension)).lower()
    format = _OTHER_EXTENSIONS.get(format, format)
    if format not in FORMATS:
        raise InputError(
            f"can't tell which format to write {path} in; end its name with, or give ",
            Parameter("format"),
            f", one of: {', '.join(FORMATS)}",
        )
    if extension.startswith("xls") and _OTHER_EXTENSIONS.get(extension, extension) != format:
        raise InputError(f"{path} is named like a workbook; end it in .{format}")
    if format in ("parquet", "xlsx") and compression:
        raise InputError(f"{format} compresses itself; take {compression.suffix} off {path}")
    return format


def is_tagged(path: Path) -> bool:
    """Whether a writer made this file: the names of its columns include added ones."""
    with (
        failures_explained(),
        path.open("rb") as file,
        Stream(file, path.name, path.stat().st_size, ExpansionLimit(), on_disk=True) as stream,
    ):
        if parquet.recognises(stream.content.head):
            starts = [" ".join(parquet.column_names(stream)).encode()]
        elif excel.is_xlsx(path):
            book = stream.enter_context(zipfile.ZipFile(path))
            sheets = (name for name in book.namelist() if name.startswith("xl/worksheets/"))
            starts = [stream.enter_context(book.open(name)).read(HEAD_BYTES) for name in sheets]
        else:
            starts = [io.BufferedReader(stream.content).readline(LONGEST_LINE)]
    return any(b"suggested_tags" in start and b"suggested_scores" in start for start in starts)


def _compression_of(path: str | os.PathLike[str]) -> Compression | None:
    suffix = PurePath(path).suffix.lower()
    return next((kind for kind in COMPRESSIONS if kind.suffix == suffix), None)


class _Terminal(io.BufferedWriter):
    """Shows control characters as JSON's escapes, so that no post can steer the terminal."""

    def write(self, data: Any) -> int:
        parts = re.split(r"(\r?\n|\t)", bytes(data).decode(errors="replace"))
        parts[::2] = (UNPRINTABLE.sub(lambda c: f"\\u{ord(c[0]):04x}", p) for p in parts[::2])
        super().write("".join(parts).encode())
        return len(data)


def _standard_output() -> BinaryIO:
    if not sys.stdout.isatty():
        return sys.stdout.buffer
    return _Terminal(io.FileIO(sys.stdout.fileno(), "w", closefd=False))
