import random
import sys
from datetime import datetime
from itertools import count
from pathlib import Path
from types import ModuleType

import pandas as pd
import polars as pl
import pytest

from tagsmith.errors import InputError
from tagsmith.post import Post, RowNumber
from tagsmith.sources import as_posts, read_posts

WHEN = datetime(2024, 3, 5, 9, 30)
RECORDS = [
    {"Tweet": "tea", "user": "ana", "date": WHEN, "id": 7, "hashtags": ["Tea"]},
    {"Tweet": None, "user": "bo", "date": WHEN, "id": 8, "hashtags": []},
    {"Tweet": "cake", "user": None, "date": None, "id": None, "hashtags": None},
]


@pytest.mark.parametrize(
    "make",
    [
        list,
        iter,
        pl.DataFrame,
        pl.LazyFrame,
        pd.DataFrame,
        lambda r: pd.DataFrame(r).convert_dtypes(),
    ],
)
def test_one_post_for_each_row(make):
    expected = [Post("tea", "ana", WHEN, 7, tags=["Tea"]), Post(""), Post("cake")]
    assert list(as_posts(make(RECORDS))) == expected


@pytest.mark.parametrize(
    "make", [list, pl.Series, pd.Series, lambda v: pd.Series(v, dtype="string")]
)
def test_one_post_for_each_text(make):
    assert list(as_posts(make(["a &amp; b", None]))) == [Post("a &amp; b"), Post("")]


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_a_list_is_read_while_another_thread_imports_a_frame_library(monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, ModuleType(library))  # as its import begins
    assert list(as_posts(["tea"])) == [Post("tea")]


def test_kinds_can_be_mixed_and_posts_pass_through():
    post = Post("a", "ana")
    found = list(as_posts([post, "b", {"text": "c"}, "d"]))
    assert found[0] is next(as_posts(post)) is post
    assert [each.text for each in found] == ["a", "b", "c", "d"]


def test_an_endless_input_is_read_lazily():
    assert next(as_posts({"text": f"post {n}"} for n in count())) == Post("post 0")


def test_a_private_row_keeps_its_place_but_not_its_words():
    assert list(as_posts([{"text": "secret", "visibility": "direct"}])) == [Post("")]


def test_columns_can_be_named():
    frame = pd.DataFrame([["tea", "ana"]])
    assert list(as_posts(frame, text="0", author="1")) == [Post("tea", "ana")]


@pytest.mark.parametrize("lone", ["tea", Path("posts.csv")])
def test_a_lone_string_or_path_points_the_way(lone):
    with pytest.raises(InputError, match=r"list.*read_posts"):
        as_posts(lone)


@pytest.mark.parametrize("data", [None, {"text": ["a"]}, [7], [["a"]], [{"text": ["a"]}], [{}]])
def test_other_things_are_refused(data):
    with pytest.raises(InputError):
        list(as_posts(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pd.DataFrame({"text": ["a", "b"], "id": [1542616744874967041, None]}), "id rounded"),
        ([{"text": "a", "created_at": "last week"}], "unreadable time in 'created_at'"),
    ],
)
def test_a_spoilt_field_gets_a_warning(data, cause):
    with pytest.warns(UserWarning, match=rf"{cause}.*\(row 1\)"):
        assert next(iter([*as_posts(data)])) == Post("a")


def shuffled(count):
    return random.Random(0).sample(range(1, count + 1), count)


@pytest.mark.parametrize(
    ("ids", "count_rows"),
    [
        *((ids, True) for ids in ([0, 1], [2, 3, 4], [3, 1, 2], [1, 2, 4, 5, 7], shuffled(9_000))),
        (range(9_000, 6_000, -1), True),
        *((ids, False) for ids in ([1], [1, 1], [101, 102], [1, 500], [9, 8, 7], ["1", "2a"])),
        (range(10**18, 10**18 - 200, -1), False),
        (range(5, 30_000, 10), False),
    ],
)
def test_ids_that_only_number_the_rows(saved, ids, count_rows):
    rows = [{"id": id, "text": f"post {id}"} for id in ids]
    table = saved("id,text\n" + "".join(f"{id},post {id}\n" for id in ids))
    for posts in (as_posts(rows), as_posts(pl.DataFrame(rows)), read_posts(table)):
        assert {type(post.id) for post in posts} == {RowNumber if count_rows else str}
    assert {type(post.id) for post in as_posts(rows, id="id")} == {str}
