import json
import threading

import polars as pl
import pytest
from communities import community

from tagsmith import InputError, Recommender
from tagsmith.sources import PostFile
from tagsmith.sources.chunks import BATCH_ROWS
from tagsmith.tagging import Tagging


@pytest.fixture
def texts():
    return ["", *(post.text.split(" #")[0] for post in community(2 * BATCH_ROWS + 7, 1))]


def saved(folder, texts, end=""):
    path = folder / "in.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts) + end)
    return PostFile(path)


def test_every_row_of_a_long_file_gets_its_own_tags(model_path, texts, tmp_path):
    model, out = Recommender.load(model_path), tmp_path / "out.jsonl"
    expected = [
        [
            text,
            [s.tag for s in some],
            [round(s.score, 4) for s in some],
            [s.tag for s in some if s.is_confident],
        ]
        for text, some in zip(texts, model.suggest_many(texts, as_is=True), strict=True)
    ]
    assert Tagging().of_file(model, saved(tmp_path, texts), out) == len(texts) - 1
    assert [list(json.loads(line).values()) for line in out.read_text().splitlines()] == expected


@pytest.mark.parametrize("texts", [[""], ["heron"], ["", " "], ["heron", "", "reeds"]])
@pytest.mark.parametrize("k", [0, 1, 3])
def test_parquet_takes_any_number_of_tags(model, tmp_path, texts, k):
    Tagging(k).of_file(model, saved(tmp_path, texts), tmp_path / "o.parquet")
    frame = pl.read_parquet(tmp_path / "o.parquet")
    expected = [[s.tag for s in some] for some in model.suggest_many(texts, k, as_is=True)]
    assert frame["suggested_tags"].to_list() == expected
    assert frame.dtypes[1:] == [pl.List(pl.String), pl.List(pl.Float64), pl.List(pl.String)]


def test_a_late_failure_leaves_no_file_and_no_thread(model_path, texts, tmp_path):
    source = saved(tmp_path, texts, end="{broken\n" * 2 * len(texts))
    threads = set(threading.enumerate())
    with pytest.raises(InputError, match="rows are broken"):
        Tagging().of_file(Recommender.load(model_path), source, tmp_path / "out.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]
    assert set(threading.enumerate()) <= threads
