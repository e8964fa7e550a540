"""Time a method through Python and through the command line.

    python benchmarks/speed.py FILE [--posts 110000] [--times 10] [--method blend] [--runs 3]

It takes the file's newest tagged posts, and holds the last 10,000 (a tenth at most) back as drafts.
`--times` repeats the rest under new authors and dates: recombined posts, not new ones. The model
holds them all. Where a step is run several times, the best counts. With `--clock cpu`, which suits
a busy machine, times are those of all cores added up. `tag` gets `--rows` rows: give a slow method
fewer.
"""

import argparse
import gc
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tagsmith import Post, Recommender, read_posts
from tagsmith.sources.chunks import row_of
from tagsmith.text.hashtags import without_hashtags

now = time.perf_counter


def parse_flags(description, **defaults):
    """A file, and a flag for each default."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("file")
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    return parser.parse_args()


def cpu_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(function, *arguments, **keywords):
    start = now()
    result = function(*arguments, **keywords)
    return result, now() - start


def peak():
    return f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB"


def latencies(function, items):
    seconds = [timed(function, item)[1] for item in items]
    return "median {:.3f} ms, p99 {:.3f} ms".format(*1000 * np.percentile(seconds, [50, 99]))


def command(runs, *arguments):
    """In seconds."""
    line = [sys.executable, "-m", "tagsmith", *map(str, arguments)]
    return min(timed(subprocess.run, line, check=True, capture_output=True)[1] for _ in range(runs))


def as_drafts(posts):
    return list(map(Post.with_text, posts, without_hashtags([post.text for post in posts])))


def held_out(file, count):
    """Posts to train on, later posts, and those as drafts."""
    posts = [p for p in list(read_posts(file))[-count:] if p.tags and not p.is_repost]
    held = min(len(posts) // 10, 10_000)
    return posts[:-held], posts[-held:], as_drafts(posts[-held:])


def repeated(posts, times):
    span = posts[-1].created_at - posts[0].created_at if times > 1 else None
    for back in range(times - 1, 0, -1):
        for post in posts:
            yield Post(post.text, f"{post.author}{back}", post.created_at - back * span)
    yield from posts


def time_training(past, drafts, args, path):
    Recommender.train(past[:500], args.method).save(path)  # to compile first
    Recommender.load(path).learn(past[500:501])
    posts, most = repeated(past, args.times), max(len(past) * args.times + len(drafts), 1_000_000)
    model, seconds = timed(Recommender.train, posts, args.method, max_posts=most)
    print(f"train         {seconds:.1f} s for {model.post_count:,} posts, {peak()}")
    seconds = min(timed(model.suggest_many, drafts)[1] for _ in range(3))
    print(f"suggest_many  {len(drafts) / seconds:,.0f} posts/s on {os.cpu_count()} cores")
    print("suggest      ", latencies(model.suggest, drafts))
    print("complete     ", latencies(lambda draft: model.complete(draft, "c"), drafts[:1000]))
    seconds = timed(model.save, path)[1]
    print(f"save          {seconds:.2f} s, {path.stat().st_size / 1e6:.0f} MB, {peak()}")


def time_commands(drafts, runs, count, path):
    demo, file, out = map(path.with_name, ("demo", "drafts.jsonl", "out.jsonl"))
    print(f"CLI --help    {command(3, '--help'):.2f} s")
    command(1, "demo", "-o", demo)
    own, small = (command(runs, "suggest", each, drafts[0].text) for each in (path, demo))
    print(f"CLI suggest   {own:.2f} s, {own / small:.2f} times the demo model's")
    rows = [json.dumps(row_of(draft)) + "\n" for draft in drafts] * max(count // len(drafts), 1)
    took = []
    for some in (rows[:1], rows):
        file.write_text("".join(some), "utf-8")
        took.append(command(runs, "tag", path, file, "-o", out))
    print(f"CLI tag       {len(rows) / (took[1] - took[0]):,.0f} posts/s, after {took[0]:.1f} s")


def time_changes(future, path):
    model, seconds = timed(Recommender.load, path)
    print(f"load          {seconds:.2f} s")
    numbered = [Post(p.text, p.author, p.created_at, id=i) for i, p in enumerate(future)]
    print(f"first learn   {timed(model.learn, numbered[:1])[1]:.2f} s")
    print("learn        ", latencies(lambda post: model.learn([post]), numbered[1:]))
    print("forget       ", latencies(lambda i: model.forget(ids=[i]), range(len(future))[:500]))
    authors = list(model.authors())
    authors = authors[len(authors) // 2 :][:10]
    print("forget author", latencies(lambda name: model.forget(authors=name), authors))


def main():
    global now
    defaults = {"posts": 110_000, "times": 1, "method": "blend", "runs": 3, "rows": 300_000}
    args = parse_flags(__doc__, **defaults, clock="wall")
    now = {"wall": time.perf_counter, "cpu": cpu_time}[args.clock]
    past, future, drafts = held_out(args.file, args.posts)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        time_training(past, drafts, args, path)
        gc.collect()  # the trained model
        time_commands(drafts, args.runs, args.rows, path)
        time_changes(future, path)


if __name__ == "__main__":
    main()
