import csv
import io
import json
import os
import sys
from datetime import date
from decimal import Decimal

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsmith.errors import InputError
from tagsmith.export import Tagged, open_writer
from tagsmith.sources import PostFile, as_posts

ADDED = {"suggested_tags": ["#Tea", "#Thé"], "suggested_scores": [0.5, 0.25]}
QUICK = settings(max_examples=60, derandomize=True, deadline=None)


def added(height):
    return pl.DataFrame([ADDED])[[0] * height]


def write(path, *batches, format=None):
    with open_writer(path, format, [*ADDED]) as writer:
        for rows in batches:
            writer.add(Tagged(rows, added(len(rows))))
    return path


def rows_of(path):
    return [row for batch in PostFile(path).batches() for row in batch.rows]


@pytest.mark.parametrize("name", ["o.jsonl", "o.JSONL.gz", "o.ndjson.xz", "o.parquet"])
def test_values_are_exact(tmp_path, name):
    row = {"text": "=1", "id": 2**63 + 1, "zip": "007", "user": {"ids": [1, None], "ok": True}}
    assert rows_of(write(tmp_path / name, [row])) == [row | ADDED]


@pytest.mark.parametrize("name", ["o.csv", "o.tsv", "o.csv.bz2", "o.csv.zst"])
def test_a_table_has_the_columns_of_every_row(tmp_path, name):
    rows = rows_of(write(tmp_path / name, [{"text": 'a,\t"b"\r'}], [{"text": "c", "late": [1]}]))
    flat = {"suggested_tags": "#Tea #Thé", "suggested_scores": "0.5 0.25"}
    assert rows == [{"text": 'a,\t"b"\r', "late": ""} | flat, {"text": "c", "late": "[1]"} | flat]


def test_parquet_types_follow_the_whole_file(tmp_path):
    first = {"text": "a", "n": 1, "id": 7, "big": 2**60, "user": {"a": None}, "none": {}}
    last = {"text": "\ud83d", "n": 0.5, "id": "x", "big": 0.5, "user": {"b": [1]}, "late": True}
    frame = pl.read_parquet(write(tmp_path / "o.parquet", [first], [last]))
    assert frame.drop(*ADDED).to_dict(as_series=False) == {
        "text": ["a", "\ufffd"],
        "n": [1.0, 0.5],
        "id": ["7", "x"],
        "big": [str(2**60), "0.5"],
        "user": [{"a": None, "b": None}, {"a": None, "b": [1]}],
        "none": ["{}", None],
        "late": [None, True],
    }


def test_parquet_input_keeps_its_types(tmp_path):
    frame = pl.DataFrame(
        {
            "text": ["tea"],
            "": pl.Series([1], dtype=pl.Int8),
            "seen": pl.Series([1710451800_000000001]).cast(pl.Datetime("ns", "UTC")),
            "day": [date(2024, 3, 14)],
            "price": [Decimal("1.50")],
        }
    )
    frame.write_parquet(tmp_path / "in.parquet")
    [(rows, _)] = PostFile(tmp_path / "in.parquet").batches()
    back = pl.read_parquet(write(tmp_path / "o.parquet", rows)).drop(*ADDED)
    assert back.equals(frame)
    assert back.schema == frame.schema
    [row] = rows_of(write(tmp_path / "o.jsonl", rows))
    assert (row["day"], row["price"]) == ("2024-03-14", "1.50")


def test_formulas_stay_text_in_csv(tmp_path):
    formulas = ["=1+1", "+x", "-2+3", "@ana hi", "\tx", " =1", "＝1"]
    plain = ["-5", "-1.5e3", "a=b"]
    path = write(tmp_path / "o.csv", [{"=name": value} for value in [*formulas, *plain, -7]])
    with path.open(encoding="utf-8", newline="") as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=name", *("'" + formula for formula in formulas), *plain, "-7"]


@pytest.mark.parametrize("name", ["o.jsonl", "o.csv", "o.parquet"])
def test_an_input_column_is_never_overwritten(tmp_path, name):
    [row] = rows_of(write(tmp_path / name, [{"text": "a", "suggested_tags": "mine"}]))
    assert list(row) == ["text", "suggested_tags", "suggested_tags_2", "suggested_scores_2"]
    assert row["suggested_tags"] == "mine"


@pytest.mark.parametrize("name", ["o.jsonl.gz", "o.csv", "o.parquet"])
def test_a_failure_leaves_the_old_file(tmp_path, name):
    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), open_writer(path, added=[*ADDED]) as writer:
        writer.add(Tagged([{"text": "a"}], added(1)))
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_standard_output(capsysbinary):
    write("-", [{"text": "\ud83d"}])
    assert json.loads(capsysbinary.readouterr().out) == {"text": "\ud83d"} | ADDED
    write("-", [{"text": "a"}], format="csv")
    assert capsysbinary.readouterr().out.startswith(b"text,suggested_tags,")
    write("-", format="parquet")
    assert pl.read_parquet(capsysbinary.readouterr().out).columns == list(ADDED)


@pytest.mark.parametrize("name", ["o.xls", "o.xlsm", "o", "o.gz", "o.parquet.gz"])
def test_an_unknown_format_is_refused_before_any_work(tmp_path, name):
    with pytest.raises(InputError):
        write(tmp_path / name)
    assert not list(tmp_path.iterdir())


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)


def without_nulls(value):
    if isinstance(value, dict):
        return {name: without_nulls(item) for name, item in value.items() if item is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


@QUICK
@given(st.lists(JSON, min_size=1, max_size=3))
def test_any_json_survives(tmp_path_factory, values):
    folder = tmp_path_factory.mktemp("out")
    batches = [[{"text": "a", "v": value}] for value in values]
    assert [row["v"] for row in rows_of(write(folder / "o.jsonl", *batches))] == values
    for value, row in zip(values, rows_of(write(folder / "o.parquet", *batches)), strict=True):
        as_json = isinstance(row["v"], str) and not isinstance(value, str)
        assert without_nulls(json.loads(row["v"]) if as_json else row["v"]) == without_nulls(value)


@QUICK
@given(st.lists(st.text('a,;\t|"\r\né '), min_size=1, max_size=4))
def test_any_text_survives_csv(tmp_path_factory, texts):
    rows = [{"text": "a" + text, "id": "1"} for text in texts]
    back = rows_of(write(tmp_path_factory.mktemp("out") / "o.csv", rows))
    assert [row["text"] for row in back] == [row["text"] for row in rows]


CELL = st.text('a,\t"\r\né ', max_size=4).map("a".__add__) | st.sampled_from(["", None])
BATCHES = st.lists(st.lists(st.dictionaries(st.sampled_from("xyz"), CELL), max_size=2), max_size=3)


@QUICK
@given(BATCHES, st.sampled_from([("csv", ","), ("tsv", "\t")]))
def test_a_table_is_what_the_csv_module_writes(tmp_path_factory, batches, form):
    rows, expected = [row for batch in batches for row in batch], io.StringIO()
    names = [*dict.fromkeys(name for row in rows for name in row), *ADDED]
    table = csv.DictWriter(expected, names, delimiter=form[1])
    table.writeheader()
    table.writerows(row | dict(zip(ADDED, ["#Tea #Thé", "0.5 0.25"], strict=True)) for row in rows)
    path = write(tmp_path_factory.mktemp("out") / f"o.{form[0]}", *batches)
    assert path.read_bytes().decode() == expected.getvalue()


TEXT = st.text('a"\\\n\x00\x1f\x7f é😀', max_size=4)
SCORE = st.integers(0, 10_000).map(lambda n: n / 10_000)


@QUICK
@given(
    st.lists(st.tuples(st.none() | TEXT, st.lists(TEXT), st.lists(SCORE)), min_size=1, max_size=3)
)
def test_json_lines_are_what_the_json_module_writes(tmp_path_factory, cells):
    schema = {"topic": str, "suggested_tags": list[str], "suggested_scores": list[float]}
    rows, path = (
        [{"a": [1]}, {}, {"b": "é"}][: len(cells)],
        tmp_path_factory.mktemp("o") / "o.jsonl",
    )
    columns = pl.DataFrame(cells, schema, orient="row")
    with open_writer(path, added=[*schema]) as writer:
        writer.add(Tagged(rows, columns))
    whole = map(dict.__or__, rows, columns.to_dicts())
    assert path.read_text("utf-8") == "".join(
        json.dumps(r, ensure_ascii=False) + "\n" for r in whole
    )


def test_a_new_workbook_keeps_each_value_and_its_kind(tmp_path):
    row = {
        "text": " =<r>a & b</r>\n",
        "n": 1.5,
        "id": 2**60,
        "ok": True,
        "half": "\ud83d",
        "no": None,
    }
    path = write(tmp_path / "o.xlsx", [row], [{"late": [1]}])
    flat = ("#Tea #Thé", "0.5 0.25")
    sheet = openpyxl.load_workbook(path, read_only=True).active  # which goes by the stated size
    assert list(sheet.values) == [
        (*row, "late", *ADDED),
        (row["text"], 1.5, str(2**60), True, "\ufffd", None, None, *flat),
        (*[None] * len(row), "[1]", *flat),
    ]
    assert [sheet[name].font.bold for name in ("A1", "A2")] == [True, False]
    with pytest.raises(InputError, match="row 2 has a cell too long"):
        write(path, [{"text": "a" * 40_000}])


def test_a_guarded_table_reads_back_as_the_same_posts(tmp_path):
    texts = ["@bo tea", "- cake", "'tis tea", "'@bo' she wrote"]
    rows = [{"text": text, "author": "@ana", "id": f"-a{n}"} for n, text in enumerate(texts)]
    posts = list(PostFile(write(tmp_path / "o.csv", rows)))
    assert posts == list(as_posts(rows))
    assert [(post.text, post.author) for post in posts[:3]] == [(t, "@ana") for t in texts[:3]]


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_terminal_gets_no_control_characters(monkeypatch, format):
    screen, terminal = os.openpty()
    with os.fdopen(terminal, "w") as stdout, os.fdopen(screen, "rb", 0) as shown:
        monkeypatch.setattr(sys, "stdout", stdout)
        write("-", [{"text": "a\x1b[2J\x9b\u202eb"}], format=format)
        assert r"a\u001b[2J\u009b\u202eb" in shown.read(1000).decode()
