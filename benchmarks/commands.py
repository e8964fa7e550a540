"""Time each command that ends by itself, as a whole process, on a small and a large input.

    python benchmarks/commands.py FILE [--sizes 1000 100000] [--skip evaluate | --only tag]

The inputs are the file's last posts. `learn` adds the 100 after those, and `forget` one author.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import polars as pl

from tagsmith import read_posts
from tagsmith.sources.chunks import row_of

NEW_POSTS = 100
HEADER = "| `tagsmith` | Posts | Wall s | CPU s | Peak MiB |\n|---|--:|--:|--:|--:|"
WITH_NO_INPUT = ["--help", "methods", "suggest DRAFT", "demo"]
WITH_INPUT = [
    "inspect posts.jsonl",
    "inspect posts.xlsx",
    "train posts.jsonl -o model",
    "inspect model",
    "suggest model DRAFT --author AUTHOR",
    "tag model posts.jsonl -o tagged.jsonl",
    "tag model posts.csv -o tagged.csv",
    "tag model posts.parquet -o tagged.parquet",
    "tag model posts.xlsx -o tagged.xlsx",
    "tag model posts.csv -o converted.xlsx",
    "tags posts.jsonl",
    "tags posts.jsonl -o tags.html -o tags.csv",
    "tags posts.jsonl -o tags.gexf",
    "trending posts.jsonl",
    "trending model",
    "rules model",
    "rules model --block Spam",
    "learn model new.jsonl",
    "forget model --author AUTHOR",
    "evaluate posts.jsonl --methods blend,habit,popular --fresh",
    "topics posts.jsonl -o map.html",
]
# A child's peak memory starts from its parent's, so a small process is put between.
MEASURE = """
import os, subprocess, sys
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, used = os.wait4(child.pid, 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(bool(status))
"""


def report(line, size, folder, words, variables=None):
    command = [sys.executable, "-m", "tagsmith", *(words.get(w, w) for w in shlex.split(line))]
    start = time.perf_counter()
    run = subprocess.run(
        [sys.executable, "-S", "-c", MEASURE, *command],
        cwd=folder,
        env=variables,
        capture_output=True,
        text=True,
    )
    wall = time.perf_counter() - start
    if run.returncode:
        sys.exit(f"tagsmith {line} failed:\n{run.stderr}")
    cpu, peak = map(float, run.stdout.split())
    print(f"| `{line}` | {size} | {wall:.2f} | {cpu:.2f} | {peak / 2**20:,.0f} |", flush=True)


def write(path, posts):
    """As JSON Lines, and beside it as each kind of table."""
    rows = [row_of(post) | {"likes": post.engagement and post.engagement.likes} for post in posts]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    table = pl.DataFrame(rows, infer_schema_length=None).drop("hashtags")
    table.write_csv(path.with_suffix(".csv"))
    table.write_parquet(path.with_suffix(".parquet"))
    table.write_excel(path.with_suffix(".xlsx"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--skip", nargs="+", default=[], metavar="COMMAND")
    parser.add_argument("--only", nargs="+", metavar="COMMAND", help="and train, for the model")
    given = parser.parse_args()
    *posts, draft = deque(read_posts(given.file), max(given.sizes) + NEW_POSTS + 1)
    words = {"DRAFT": draft.text.replace("#", ""), "AUTHOR": draft.author or "nobody"}

    def wanted(lines):
        names = (
            {line.split()[0] for line in lines} if given.only is None else {"train", *given.only}
        )
        return [line for line in lines if line.split()[0] in names.difference(given.skip)]

    subprocess.run([sys.executable, "-m", "tagsmith", "demo"], check=True, capture_output=True)
    print(HEADER)
    for line in wanted(["suggest DRAFT", "demo"]):
        with tempfile.TemporaryDirectory() as empty:
            caches = {"NUMBA_CACHE_DIR": empty, "XDG_CACHE_HOME": empty}
            report(line, "The first run", None, words, os.environ | caches)
    for line in wanted(WITH_NO_INPUT):
        report(line, "", None, words)
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, "posts.jsonl"), held := posts[:-NEW_POSTS][-size:])
            write(Path(folder, "new.jsonl"), posts[-NEW_POSTS:])
            for line in wanted(WITH_INPUT):
                report(line, f"{len(held):,}", folder, words)


if __name__ == "__main__":
    main()
