from io import BytesIO

import pytest
from lxml import etree

from tagsmith.export.sheet_xml import add_columns

ROWS = 4500  # more than are written at once
BUTTON = '<controls><anchor xmlns:d="urn:drawing"><d:row>7</d:row></anchor></controls>'


@pytest.mark.parametrize("prefix", ["", "x:"])
@pytest.mark.parametrize("space", ["", "\n  "])
def test_a_long_sheet_keeps_its_rows_and_all_around_them(prefix, space):
    rows = [f"<row><c><v>{n}</v></c></row>" for n in range(1, ROWS)]
    rows.append(f"<row><c><v>{ROWS}</v></c><c/><c><v>0</v></c></row>")  # the widest is the last
    inside = f"<sheetData>{space}{space.join(rows)}{space}</sheetData>"
    inside = inside.replace("<", f"<{prefix}").replace(f"<{prefix}/", f"</{prefix}")
    names = 'xmlns="urn:sheet" xmlns:x="urn:sheet"'
    source, out = BytesIO(f"<worksheet {names}>{inside}{BUTTON}</worksheet>".encode()), BytesIO()

    assert add_columns(source, out, {n: [f"<{n}>"] for n in range(2, ROWS + 1, 2)}, 1, 1) == 3

    sheet = etree.fromstring(out.getvalue())
    found = [
        {cell.get("r"): text for cell in row if (text := "".join(cell.itertext()))}
        for row in sheet.iterfind("{urn:sheet}sheetData/{urn:sheet}row")
    ]
    assert found.pop() == {f"A{ROWS}": str(ROWS), f"C{ROWS}": "0", f"D{ROWS}": f"<{ROWS}>"}
    assert found == [
        {f"A{n}": str(n)} | ({} if n % 2 else {f"D{n}": f"<{n}>"}) for n in range(1, ROWS)
    ]
    assert sheet.findtext("{*}controls/{*}anchor/{urn:drawing}row") == "7"
