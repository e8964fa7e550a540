"""Time `suggest --me`, as a whole process, against the tests' Mastodon server on this machine.

    python benchmarks/me.py FILE [--sizes 200 2000]

The writer has so many of the file's posts, and follows accounts that have twice as many between
them. 2,000 is the most that is read. A real server adds its own delay to every request.
"""

import argparse
import os
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from commands import HEADER, report

from tagsmith import read_posts
from tagsmith.sources.live.environment import DEFAULTS
from tagsmith.sources.live.mastodon.client import PAGE

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from loopback.mastodon import Mastodon


def measure(texts, size):
    with closing(Mastodon()) as server, tempfile.TemporaryDirectory() as home:
        os.environ.update(dict.fromkeys([*DEFAULTS, "TAGSMITH_MASTODON_URL"], server.url))
        os.environ["XDG_DATA_HOME"] = home
        followed = server.follows["ana"] = [f"friend{n}" for n in range(2 * size // PAGE)]
        for author in ["ana"] * size + followed * PAGE:
            server.post(next(texts), author)
        words = {"DRAFT": next(texts).replace("#", ""), "ME": f"@ana@{server.host}"}
        for when in ("first run", "nothing new", "one new post"):
            if when == "one new post":
                server.post(next(texts))
            report("suggest DRAFT --me ME", f"{size:,}, {when}", home, words)
        print(f"| {len(server.requests)} requests in all | | | | |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 2000])
    given = parser.parse_args()
    print(HEADER)
    for size in given.sizes:
        tagged = (post.text for post in read_posts(given.file) if post.tags and not post.is_repost)
        measure(tagged, size)


if __name__ == "__main__":
    main()
