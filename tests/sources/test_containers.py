"""Folders, archives, workbooks and stores."""

import gzip
import random
import socket
import subprocess
import sys
from contextlib import suppress
from datetime import date, datetime, time

import polars as pl
import pytest
from sources.made_up import POST, car, record, tarred, workbook, zipped

from tagsmith.errors import InputError, TagsmithError
from tagsmith.export import Tagged, open_writer
from tagsmith.post import Post
from tagsmith.sources import PostFile, read_posts
from tagsmith.sources.files import stream
from tagsmith.store import Store

FILES = {
    "README.txt": "About these files",
    "day10.jsonl": '{"text": "three"}\n{"text": "cut\n{"text": "four"}\n',
    "day2.csv": "tweet,id\none,1\ntwo,2\n",
    "more/notes.txt": "five\n",
    "photo.jpg": "not really",
    "users.csv": "name,description\nana,likes tea\n",
    "__MACOSX/._day2.csv": "\0\5",
}


def texts(path, **options):
    return [post.text for post in PostFile(path, **options)]


@pytest.mark.parametrize("kind", ["folder", "zip"])
def test_each_file_is_read_in_its_own_way_and_the_others_are_named(tmp_path, saved, kind):
    for name, content in FILES.items():
        (tmp_path / "folder" / name).parent.mkdir(parents=True, exist_ok=True)
        saved(content, f"folder/{name}")
    saved(zipped(FILES), "zip")
    file = PostFile(tmp_path / kind)
    assert [post.text for post in file] == ["one", "two", "three", "four", "five"]
    assert file.report.summary().endswith(
        f"5 posts ({kind}, 3 files); 1 broken: not valid JSON (day10.jsonl line 2); "
        "3 other files not read (README.txt, photo.jpg, users.csv)"
    )
    assert file.progress == 1


def test_an_error_names_the_file_within(saved):
    with pytest.raises(InputError, match=r"posts: b.csv: more than one column"):
        texts(saved(zipped({"a.csv": "text\na\n", "b.csv": "text,body\na,b\n"})))
    with pytest.raises(InputError, match=r"posts: a.csv: no column .* text="):
        texts(saved(zipped({"a.csv": "n,remark\n1,a\n"})))


def test_archives_nest_only_so_deep(saved):
    inner = zipped({"a.xlsx": workbook({"a": [["text"], ["one"]]}), "b.gz": gzip.compress(b"two")})
    assert texts(saved(zipped({"inner.zip": inner}))) == ["one", "two"]
    with pytest.raises(InputError, match="nested more than 2"):
        texts(saved(zipped({"a.zip": zipped({"b.zip": inner})})))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_from_a_pipe(pack):
    code = "from tagsmith import read_posts; print(*(p.text for p in read_posts('-')))"
    content = pack({"a.csv": "text\none\n", "b.txt": "two"})
    assert subprocess.check_output([sys.executable, "-c", code], input=content).split() == [
        b"one",
        b"two",
    ]


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: zipped({"a": text}),
        lambda text: tarred({"a": text}),
        lambda text: zipped({"a": gzip.compress(text.encode())}),
    ],
)
def test_expansion_is_limited(saved, monkeypatch, pack):
    monkeypatch.setattr(stream, "FREE_BYTES", 1_000)
    monkeypatch.setattr(stream, "MOST_EXPANSION", 20)
    with pytest.raises(InputError, match="expands more than 20 times"):
        texts(saved(pack("tea\n" * 100_000)))


def test_a_workbook(saved):
    rows = [
        ["Our posts"],
        [],
        ["Id", "Date", "Time", "Text", "Retweet"],
        [12, date(2024, 3, 5), time(9, 30), 'Two\n"lines", here', False],
        ["1542616744874967041", datetime(2024, 3, 6), "10:00", 2024, True],
        [1542616744874967041, None, None, "rounded"],
    ]
    sheets = {"About": [["Made in March"]], "Posts": rows, "Old": [["text"], ["no"]], "None": []}
    file = PostFile(saved(workbook(sheets | {"More": [["tweet"], ["last"]]}, hidden=["Old"])))
    assert list(file) == [
        Post('Two\n"lines", here', created_at="2024-03-05T09:30", id=12),
        Post("2024", created_at="2024-03-06T10:00", id=1542616744874967041, is_repost=True),
        Post("rounded"),
        Post("last"),
    ]
    assert file.report.summary().endswith("number (Posts row 6); 1 other sheet not read (About)")


def test_a_sheet_with_a_cell_far_away_is_refused(saved):
    with pytest.raises(InputError, match="cells"):
        texts(saved(workbook({"a": {0: ["text"], 1_000_000: [None] * 9_000 + ["x"]}})))


@pytest.mark.parametrize(
    "content",
    [
        zipped(FILES),
        tarred(FILES),
        workbook({"a": [["text"], ["b"]]}),
        car({f"{POST}/7": record()}),
    ],
    ids=["zip", "tar", "xlsx", "car"],
)
def test_damage_anywhere_is_an_input_error_at_worst(saved, content):
    chance = random.Random(0)
    with pytest.raises(InputError, match=r"truncated|damaged"):
        texts(saved(content[: len(content) // 2]))
    for _ in range(150):
        damaged = bytearray(content)
        damaged[chance.randrange(len(content))] = chance.randrange(256)
        with suppress(InputError):
            texts(saved(bytes(damaged)))


def test_unlike_parquet_files_are_tagged_into_one(tmp_path):
    (tmp_path / "in").mkdir()
    pl.DataFrame({"text": ["one"], "n": [1]}).write_parquet(tmp_path / "in" / "a.parquet")
    pl.DataFrame({"text": ["two"], "m": ["x"]}).write_parquet(tmp_path / "in" / "b.parquet")
    with open_writer(tmp_path / "out.parquet", added=["topic"]) as writer:
        for rows, _ in PostFile(tmp_path / "in").batches():
            writer.add(Tagged(rows, pl.DataFrame({"topic": ["tea"]})))
    written = pl.read_parquet(tmp_path / "out.parquet", columns=["text", "n", "m"])
    assert written.rows() == [("one", 1, None), ("two", None, "x")]


def test_a_store_is_read_as_a_file_is(tmp_path):
    posts = [Post("#a", "ana", "2024-03-05", 1, "en", tags=["b"]), Post("#c", "bo", id=2)]
    with Store(tmp_path / "log") as store:
        store.append(posts)
    assert list(read_posts(tmp_path / "log")) == posts
    [(rows, _)] = PostFile(tmp_path / "log", authors="bo").batches()
    assert [row["text"] for row in rows] == ["#c"]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:SECRET@127.0.0.1:{port}/posts",
        "postgresql://127.0.0.1:{port}/posts?password=SECRET",
        "postgresql://127.0.0.1:{port}/posts?password=a@SECRET",
        "mysql://ana:SECRET@127.0.0.1:{port}/posts",
    ],
)
def test_a_password_is_never_shown(url):
    with socket.socket() as ours:  # bound but not listening, so it refuses
        ours.bind(("127.0.0.1", 0))
        file = PostFile(url.format(port=ours.getsockname()[1]))
        with pytest.raises(TagsmithError) as error:
            list(file)
    assert "SECRET" not in f"{error.value} {file.report.as_dict()}"
