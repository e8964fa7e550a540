"""Cells and added columns in a worksheet's XML, as in ECMA-376. Rows and columns count from 1."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cache
from itertools import chain, islice, pairwise
from typing import IO, Any
from uuid import uuid4
from xml.sax.saxutils import quoteattr

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from tagsmith.export.values import as_string
from tagsmith.sources.cells import well_formed

LONGEST_CELL = 32_767  # characters

Element = Any

_NARROWEST, _WIDEST = 16, 50  # characters
_EXACT = 10**15  # Excel rounds a number from here on
_ROWS_AT_ONCE = 2000
_HAS_UNNAMED_CELL = etree.XPath("boolean(*[not(@r)])", regexp=False)
# What XML can't hold is written _x0001_, and so a text that looks like that needs it too.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def cells_xml(values: Iterable[object], row: int, first: int, style: str | None = None) -> str:
    """Cells from column `first` on. A text is cut to `LONGEST_CELL`, and never run as a formula."""
    cells, rest = [], f'{row}" s="{int(style)}"' if style else f'{row}"'
    for column, value in enumerate(values, first):
        if value is None or value == "":
            content = "/>"
        elif isinstance(value, str):
            content = _text_xml(value)
        elif isinstance(value, bool):
            content = f' t="b"><v>{value:d}</v></c>'
        elif isinstance(value, int | float) and abs(value) < _EXACT:
            content = f"><v>{value!r}</v></c>"
        else:
            content = _text_xml(as_string(value))
        cells.append(f'<c r="{_letters(column)}{rest}{content}')
    return "".join(cells)


def _text_xml(text: str) -> str:
    text = text[:LONGEST_CELL]
    if "_x" in text or not text.isprintable():
        text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", well_formed(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    space = ' xml:space="preserve"' if text.strip() != text else ""
    return f' t="inlineStr"><is><t{space}>{text}</t></is></c>'


def add_columns(
    source: IO[bytes],
    out: IO[bytes],
    values: Mapping[int, Sequence[Any]],
    header_row: int,
    count: int,
) -> int:
    """Copy a sheet with each row's `values` after the last column in use, and return that column.

    The rows are read twice and never all held, as their tree would take 10 kB for each.
    """
    scanned = _parsing(source)
    last = max((_last_in_use(row) for _, row in _rows_in(scanned)), default=0)
    sheet = scanned.root
    merged = (_corners(area.get("ref")) for area in sheet.iterfind("{*}mergeCells/{*}mergeCell"))
    last = max([last, *(right for _, _, bottom, right in merged if bottom >= header_row)])
    widest = _set_widths(sheet, last, [[row[n] for row in values.values()] for n in range(count)])
    if (dimension := sheet.find("{*}dimension")) is not None:
        top, left, bottom, right = _corners(dimension.get("ref"))
        dimension.set("ref", _area(top, left, bottom, max(right, last + count)))
    _widen(sheet.find("{*}autoFilter"), header_row, last, count)

    data, mark = sheet.find("{*}sheetData"), uuid4().hex
    data[:], data.text = [], mark
    start, end = etree.tostring(sheet, encoding="UTF-8", standalone=True).split(mark.encode())
    out.write(start)
    source.seek(0)
    rows = _rows_in(_parsing(source))
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        wanted = {number: row for number, row in some if number in values}
        _add_cells(wanted, values, last, widest or last or 1, etree.QName(sheet).namespace)
        part = etree.Element(data.tag, nsmap=data.nsmap)  # or each row would declare them again
        part.extend(row for _, row in some)
        written = etree.tostring(part, encoding="UTF-8")
        out.write(written[written.index(b">") + 1 : written.rindex(b"<")])
    out.write(end)
    return last


def _parsing(source: IO[bytes]) -> Any:
    return etree.iterparse(source, tag="{*}row", resolve_entities=False)


def _rows_in(parsing: Any) -> Iterator[tuple[int, Element]]:
    """Each is taken out of its sheet, once the parser has left it behind."""
    rows = (row for _, row in parsing if row.getparent().tag.endswith("}sheetData"))
    finished = (row for row, _ in pairwise(chain(rows, [None])))
    for number, row in _numbered(finished, int):
        _name_cells(row, number)
        row.getparent().remove(row)
        yield number, row


def widen_table(table: Element, header_row: int, last: int, names: Sequence[str]) -> None:
    """A table takes in the new columns beside it, so that sorting it keeps each row whole."""
    if _widen(table, header_row, last, len(names)):
        _widen(table.find("{*}autoFilter"), header_row, last, len(names))
        columns = table.find("{*}tableColumns")
        first = max(int(column.get("id")) for column in columns) + 1
        for id, name in enumerate(names, first):
            _child(columns, "tableColumn", id=str(id), name=name)
        columns.set("count", str(len(columns)))


def _widen(element: Element | None, header_row: int, last: int, count: int) -> bool:
    if element is None or "ref" not in element.attrib:
        return False
    top, left, bottom, right = _corners(element.get("ref"))
    if (top, right) == (header_row, last):
        element.set("ref", _area(top, left, bottom, last + count))
    return (top, right) == (header_row, last)


def _add_cells(
    rows: dict[int, Element],
    values: Mapping[int, Sequence[Any]],
    last: int,
    like: int,
    namespace: str,
) -> None:
    """The new cells look like the row's cell in the column `like`.

    They are parsed together, which is quicker than making each element.
    """
    parts = []
    for number, row in rows.items():
        name = f"{_letters(like)}{number}"
        style = next((cell.get("s") for cell in row if cell.get("r") == name), None)
        parts.append(f"<row>{cells_xml(values[number], number, last + 1, style)}</row>")
    parsed = etree.fromstring(f"<rows xmlns={quoteattr(namespace)}>{''.join(parts)}</rows>")
    for row, new in zip(rows.values(), parsed, strict=True):
        if len(row) and not 0 < _column_of(row[-1]) <= last:  # empty cells with a style, or extLst
            cells = {_column_of(cell): cell for cell in (*row.iterfind("{*}c"), *new)}
            row[:] = [cells[column] for column in sorted(cells)] + row.findall("{*}extLst")
        else:
            row.extend(new)
        row.attrib.pop("spans", None)


def _set_widths(sheet: Element, last: int, columns: list[list[Any]]) -> int | None:
    """Size the new columns, and return the widest old one: most likely that of the texts."""
    if (ranges := sheet.find("{*}cols")) is None:
        sheet.find("{*}sheetData").addprevious(ranges := _child(sheet, "cols"))
    end, before, after = last + len(columns), [], []
    for old in ranges:  # a range that spans the new columns is cut in two
        low, high = int(old.get("min")), int(old.get("max"))
        if low <= last:
            before.append(_with(old, max=min(high, last)))
        if high > end:
            after.append(_with(old, min=max(low, end + 1)))
    new = []
    for column, values in enumerate(columns, last + 1):
        width = min(max(_NARROWEST, max(map(len, map(str, values))) + 2), _WIDEST)
        new.append(_with(_child(ranges, "col"), min=column, max=column, width=width, customWidth=1))
    ranges[:] = before + new + after
    widest = max(before, key=lambda old: float(old.get("width", 0)), default=None)
    return None if widest is None else int(widest.get("min"))


def _name_cells(row: Element, number: int) -> None:
    """So that each tells its column, without those before it."""
    if _HAS_UNNAMED_CELL(row):
        for column, cell in _numbered(row.iterfind("{*}c"), _column_in):
            cell.set("r", f"{_letters(column)}{number}")


def _last_in_use(row: Element) -> int:
    return next((_column_of(c) for c in row.iterchildren("{*}c", reversed=True) if len(c)), 0)


def _column_of(cell: Element) -> int:
    """0 for what is no cell."""
    return _column_in(name) if (name := cell.get("r")) else 0


def _column_in(name: str) -> int:
    return _column_lettered(name.rstrip("0123456789"))


@cache
def _column_lettered(letters: str) -> int:
    return int(xl_cell_to_rowcol(letters + "1")[1]) + 1


@cache
def _letters(column: int) -> str:
    return str(xl_col_to_name(column - 1))


def _numbered(elements: Iterator[Element], number_in: Any) -> Iterator[tuple[int, Element]]:
    """A row or a cell that doesn't say where it is follows the one before."""
    number = 0
    for element in elements:
        number = number_in(element.get("r")) if "r" in element.attrib else number + 1
        yield number, element


def _corners(area: str) -> tuple[int, int, int, int]:
    first, _, last = area.partition(":")
    (top, left), (bottom, right) = xl_cell_to_rowcol(first), xl_cell_to_rowcol(last or first)
    return top + 1, left + 1, bottom + 1, right + 1


def _area(top: int, left: int, bottom: int, right: int) -> str:
    return f"{_letters(left)}{top}:{_letters(right)}{bottom}"


def _child(parent: Element, name: str, /, **attributes: str) -> Element:
    namespace = parent.tag.partition("}")[0]
    return etree.SubElement(parent, f"{namespace}}}{name}", attributes)


def _with(element: Element, **attributes: int) -> Element:
    changed = copy(element)
    changed.attrib.update({name: str(value) for name, value in attributes.items()})
    return changed
