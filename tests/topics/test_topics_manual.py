"""The examples of docs/topics.md, and the commands' refusals."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tagsmith import InputError, demo
from tagsmith.cli import app
from tagsmith.topics import Topics

PAGE = (Path(__file__).parents[2] / "docs/topics.md").read_text("utf-8")


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def run(line):
    result = CliRunner().invoke(app, shlex.split(line)[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo.POSTS, "posts.jsonl")
    Path("seeds.txt").write_text(blocks("text")[0])


def test_the_examples():
    printed = [run(line) for block in blocks("sh") for line in block.splitlines()]
    found = json.loads(printed[0])
    assert found == Topics.load("found.txt").as_dict()
    assert len(found["topics"]) >= 5
    assert "#Tomatoes" in Topics.load("grown.txt")["Growing"]
    assert Path("map.png").read_bytes().startswith(b"\x89PNG")
    assert Path("shares.csv").read_text().startswith("month,topic,posts,total,share,low,high")
    assert "topic,topic_confidence,topic_source" in Path("labelled.csv").read_text("utf-8")
    exec(blocks("python")[0], {})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("topics posts.jsonl -o map.jpg", "one of: .html"),
        ("topics posts.jsonl --save posts.jsonl", "also an input"),
        ("topics posts.jsonl --topics seeds.txt --grow --save seeds.txt", "also an input"),
        ("topics posts.jsonl --shares a.csv --sample a.csv", "two outputs"),
        ("topics posts.jsonl --by party", "a column named 'party'"),
        ("tag m posts.jsonl --shares a.csv", "need --topics"),
        ("tag m posts.jsonl --topics seeds.txt --by week", "needs --shares"),
        ("tag m posts.jsonl --topics seeds.txt --sample posts.jsonl", "also an input"),
        ("tag m posts.jsonl --topics posts.jsonl", "posts.jsonl: JSON must be"),
    ],
)
def test_mistakes_are_refused_before_the_work(line, cause):
    with pytest.raises(InputError, match=cause):
        run("tagsmith " + line)
    assert sorted(path.name for path in Path().iterdir()) == ["posts.jsonl", "seeds.txt"]
