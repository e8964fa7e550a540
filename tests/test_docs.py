"""The manual's examples run, and the README shows what the demo prints."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tagsmith import demo

ROOT = Path(__file__).parents[1]


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def tagsmith(*arguments):
    return subprocess.check_output([sys.executable, "-m", "tagsmith", *arguments], text=True)


def test_the_python_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(block("docs/python.md", "python"), names)
    assert names["model"].blocked == {"flood"}


def test_the_rules_example():
    exec(block("docs/rules.md", "python"), {})


def test_the_command_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(demo.POSTS, "posts.jsonl")
    for page in ("commands", "rules", "cluster"):
        for line in block(f"docs/{page}.md", "sh").splitlines():
            tagsmith(*shlex.split(line)[1:])
    assert len(list(tmp_path.glob("tagged/posts-*.parquet"))) == 1
    assert len((tmp_path / "tagged.csv").read_text("utf-8").splitlines()) > 600


def test_the_readme_shows_the_demos_drafts_and_best_tags():
    def outline(text, percent):  # scores move a little with the processor and the day of the week
        parts = re.findall(r"\n\n(\w.*)((?:\n +#.*)+)", text)
        return {draft: set(re.findall(rf"(#\w+) +{percent}%", tags)) for draft, tags in parts}

    shown, printed = (
        outline(block("README.md", "console"), r"[3-9]\d"),
        outline(tagsmith("demo"), r"\d+"),
    )
    assert list(shown) == list(printed) != []
    assert all(set() < shown[draft] <= printed[draft] for draft in shown)
