"""Telling a file's format from its content. A new format is one module, and an entry here."""

from collections.abc import Iterator
from itertools import chain, dropwhile, islice

from tagsmith.errors import InputError
from tagsmith.sources.columns import Options
from tagsmith.sources.files import delimited, json_lines, parquet
from tagsmith.sources.files.stream import Stream
from tagsmith.sources.files.text import Text
from tagsmith.sources.report import Report
from tagsmith.sources.rows import Chunk

# Each has NAME, recognises(first bytes) and chunks(stream).
_BINARY_FORMATS = (parquet,)
# Each has NAME, recognises(first lines) and records(lines, options, report).
_TEXT_FORMATS = (json_lines, delimited)
_FIRST_LINES = 10
_NOT_READ = {
    b"PK\x03\x04": "this is an Excel workbook or a zip; save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "this is an Excel workbook; save it as CSV",
    b"\x28\xb5\x2f\xfd": "this is compressed with zstd; pipe it through zstd -dc",
}


def read_chunks(
    stream: Stream, encoding: str | None, options: Options, report: Report
) -> Iterator[Chunk]:
    """The file's rows, noting in the report how they are read."""
    report.compression = stream.compression
    if advice := _NOT_READ.get(stream.content.head[:4]):
        raise InputError(advice)
    for binary in _BINARY_FORMATS:
        if binary.recognises(stream.content.head):
            report.format = binary.NAME
            chunks: Iterator[Chunk] = binary.chunks(stream)
            return chunks
    text = Text(stream.content, encoding)
    lines = dropwhile(lambda line: not line[1].strip(), text.lines())
    head = list(islice(lines, _FIRST_LINES))
    if not head:
        raise InputError("the file is empty")
    form = next(form for form in _TEXT_FORMATS if form.recognises(head))
    report.format, report.encoding = form.NAME, text.encoding
    return text.chunks(form.records(chain(head, lines), options, report))
