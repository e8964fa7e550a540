"""How fast, and in how much memory, a million posts are read from each kind of file.

    python benchmarks/reading.py [POSTS] [--count N] [--formats csv,jsonl,parquet,json] [--to csv]

The posts are those of the file POSTS, or the demo's, repeated with fresh ids. Each file is read in
a process of its own, and so is one a tenth as long: memory that is constant is the same for both.
With `--to`, the rows are also tagged and written in that format, by a model that costs nothing:
that is what `tagsmith tag` adds to `suggest_many`.
"""

import argparse
import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from types import SimpleNamespace

from tagsmith import demo, read_posts
from tagsmith.sources import PostFile

FORMATS = "csv,jsonl,parquet,json"
NAMES = ["id", "author", "created_at", "text"]


def write(posts, count, path):
    rows = (
        [str(10**18 + n), post.author, post.created_at and post.created_at.isoformat(), post.text]
        for n, post in enumerate(islice(cycle(posts), count))
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix in (".csv", ".parquet"):
            csv.writer(file).writerow(NAMES)
            csv.writer(file).writerows(rows)
        else:
            lines = (json.dumps(dict(zip(NAMES, row, strict=True))) for row in rows)
            start, between, end = "[,]" if path.suffix == ".json" else ("", "\n", "\n")
            file.write(start + next(lines))
            file.writelines(between + line for line in lines)
            file.write(end)
    if path.suffix == ".parquet":
        import polars as pl

        table = path.rename(path.with_suffix(".table"))
        pl.scan_csv(table, infer_schema=False).sink_parquet(path)
        table.unlink()


def reader(path):
    return lambda: sum(1 for _ in read_posts(path))


def tagger(path, form):
    import numpy as np

    from tagsmith.ranking import Ranked
    from tagsmith.tagging import Tagging

    def rank(drafts, **_):
        scores = np.tile(1 / np.array([3, 7, 11, 13, 17]), len(drafts))
        tags, bounds = np.full(len(scores), "#CleanEnergy", object), np.arange(len(drafts) + 1) * 5
        return Ranked(bounds, tags, scores, scores < 0, scores > 0.15)

    model = SimpleNamespace(settings=None, rank=rank, shared_out=lambda drafts: [drafts])
    return lambda: Tagging().of_file(model, PostFile(path), Path(path).with_name(f"out.{form}"))


def measure(work):
    """Loading a format's libraries counts too."""
    wall, cpu = time.perf_counter(), time.process_time()
    count = work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(json.dumps([count, wall, cpu, peak_megabytes()]))


def peak_megabytes():
    status = Path("/proc/self/status")
    if status.exists():  # there, getrusage would count the parent's peak too
        return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("posts", nargs="?", default=demo.POSTS)
    parser.add_argument("--count", type=int, default=1_000_000)
    parser.add_argument("--formats", default=FORMATS)
    parser.add_argument("--to", default="")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure(tagger(arguments.posts, arguments.to) if arguments.to else reader(arguments.posts))
        return
    posts = list(islice(read_posts(arguments.posts), 100_000))
    print(f"{'format':8} {'posts':>10} {'posts/s':>10} {'a CPU second':>13} {'peak MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        for form in arguments.formats.split(","):
            for count in (arguments.count // 10, arguments.count):
                path = Path(folder, f"posts.{form}")
                write(posts, count, path)
                command = [sys.executable, __file__, "--measure", path, "--to", arguments.to]
                read, wall, cpu, peak = json.loads(subprocess.check_output(command))
                print(f"{form:8} {read:10,} {read / wall:10,.0f} {read / cpu:13,.0f} {peak:8,.0f}")
                path.unlink()


if __name__ == "__main__":
    main()
