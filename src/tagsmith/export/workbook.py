"""Excel: the user's own workbook with columns added, or a new one."""

import posixpath
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import xlsxwriter
from lxml import etree

from tagsmith.errors import InputError
from tagsmith.export.frames import flattened
from tagsmith.export.sheet_xml import LONGEST_CELL, add_columns, cells_xml, widen_table
from tagsmith.export.tagged import Tagged, added_names
from tagsmith.export.values import as_string
from tagsmith.sources.spool import Spool

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384

_SHEET, _BOLD = "xl/worksheets/sheet1.xml", "1"  # a new workbook's sheet, and its header's style
_LEVEL = 1  # of compression; the usual one is much slower
_DAMAGE = (etree.XMLSyntaxError, AttributeError, LookupError, TypeError, ValueError)
_PARSER = etree.XMLParser(resolve_entities=False)


class WorkbookCopy:
    """Edits the XML of the tagged sheets, and copies all else byte for byte.

    A library that loads and saves a workbook drops what it doesn't know, and formulas' values.
    """

    def __init__(self, file: BinaryIO, added: Sequence[str], original: Path) -> None:
        self._file, self._added, self._original = file, added, original
        self._sheets: dict[str, dict[int, Sequence[Any]]] = {}  # each one's new cells, by row
        self._header_rows: dict[str, int] = {}

    def add(self, batch: Tagged) -> None:
        assert batch.sheet is not None
        name, header_row, taken = batch.sheet
        self._header_rows[name] = header_row
        rows = self._sheets.setdefault(name, {header_row: added_names(taken, self._added)})
        rows.update(zip(batch.numbers, flattened(batch.added).rows(), strict=True))

    def finish(self) -> None:
        with (
            zipfile.ZipFile(self._original) as old,
            zipfile.ZipFile(self._file, "w") as new,
            TemporaryDirectory() as folder,
        ):
            try:
                edited = self._edited(old, Path(folder))
            except _DAMAGE:
                raise InputError(f"{self._original.name}: the workbook is damaged") from None
            for entry in old.infolist():
                if path := edited.get(entry.filename):
                    new.write(path, entry.filename, zipfile.ZIP_DEFLATED, _LEVEL)
                else:
                    copy = zipfile.ZipInfo(entry.filename, entry.date_time)
                    new.writestr(copy, old.read(entry), zipfile.ZIP_DEFLATED, _LEVEL)

    def _edited(self, book: zipfile.ZipFile, folder: Path) -> dict[str, Path]:
        """The parts that change, as files in the folder."""
        edited, parts = dict[str, Path](), _related(book, "xl/workbook.xml")
        paths = (folder / str(number) for number in count())
        for entry in _parsed(book, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet"):
            if rows := self._sheets.get(name := entry.get("name")):
                part = parts[entry.xpath("string(@*[local-name() = 'id'])")]
                header_row, edited[part] = self._header_rows[name], next(paths)
                with book.open(part) as sheet, edited[part].open("wb") as out:
                    last = add_columns(sheet, out, rows, header_row, len(self._added))
                for table in _related(book, part, "/table").values():
                    tree, edited[table] = _parsed(book, table), next(paths)
                    widen_table(tree, header_row, last, rows[header_row])
                    edited[table].write_bytes(
                        etree.tostring(tree, encoding="UTF-8", standalone=True)
                    )
        return edited


class NewWorkbook:
    """One sheet. Its header needs every column, so rows wait on disk."""

    def __init__(self, file: BinaryIO, added: Sequence[str], closing: ExitStack) -> None:
        self._file, self._added = file, added
        self._waiting = closing.enter_context(Spool[Tagged]())
        self._folder = closing.enter_context(TemporaryDirectory())
        self._names: dict[str, None] = {}
        self._height = 1

    def add(self, batch: Tagged) -> None:
        self._names.update(dict.fromkeys(chain.from_iterable(batch.rows)))
        self._height += len(batch.rows)
        if self._height > MOST_ROWS or len(self._names) + len(self._added) > MOST_COLUMNS:
            raise InputError(f"a sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,}; write CSV")
        self._waiting.add(Tagged(list(batch.rows), flattened(batch.added)))

    def finish(self) -> None:
        header = [*self._names, *added_names(self._names, self._added)]
        path = Path(self._folder, "sheet.xml")
        with _empty_workbook(len(header)) as old, zipfile.ZipFile(self._file, "w") as new:
            start, _, end = re.split("(<sheetData>.*</sheetData>)", old.read(_SHEET).decode())
            start = re.sub(r'(<dimension ref="A1:[A-Z]+)1', rf"\g<1>{self._height}", start)
            with path.open("w", encoding="utf-8", newline="") as sheet:
                sheet.write(f"{start}<sheetData>")
                sheet.writelines(self._rows_xml(header))
                sheet.write(f"</sheetData>{end}")
            for name in old.namelist():
                if name == _SHEET:
                    new.write(path, name, zipfile.ZIP_DEFLATED, _LEVEL)
                else:
                    new.writestr(name, old.read(name), zipfile.ZIP_DEFLATED)

    def _rows_xml(self, header: list[Any]) -> Iterator[str]:
        rows = (
            [*map(row.get, self._names), *added]
            for batch in self._waiting.drain()
            for row, added in zip(batch.rows, batch.added.rows(), strict=True)
        )
        for number, values in enumerate(chain([header], rows), 1):
            cells = cells_xml(values, number, 1, _BOLD if values is header else None)
            if len(cells) > LONGEST_CELL and max(map(len, map(as_string, values))) > LONGEST_CELL:
                raise InputError(f"row {number} has a cell too long for Excel; write CSV")
            yield f'<row r="{number}">{cells}</row>'


def _empty_workbook(width: int) -> zipfile.ZipFile:
    """All but the cells, which XlsxWriter writes slowly."""
    with xlsxwriter.Workbook(file := BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, width - 1, 24)
        sheet.write_row(0, 0, [None] * width, book.add_format({"bold": True}))
    return zipfile.ZipFile(file)


def _parsed(book: zipfile.ZipFile, part: str) -> Any:
    return etree.fromstring(book.read(part), _PARSER)


def _related(book: zipfile.ZipFile, part: str, kind: str = "") -> dict[str, str]:
    """The parts of a workbook that one part refers to, by the ids that it uses."""
    folder, name = posixpath.split(part)
    if (index := f"{folder}/_rels/{name}.rels") not in book.namelist():
        return {}
    return {
        link.get("Id"): posixpath.normpath(posixpath.join(folder, link.get("Target"))).lstrip("/")
        for link in _parsed(book, index).iterfind("{*}Relationship")
        if link.get("Type").endswith(kind)
    }
