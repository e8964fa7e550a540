"""Search for texts on which the text code takes more than linear time.

    python benchmarks/text_growth.py [--tries N] [--seed N]

Each try repeats a few awkward pieces, between an opening and an ending, to a tenth of the longest
post and to the whole of it. It prints every function and text whose CPU time grew over 30 times,
and then the slowest of all.
"""

import argparse
import random
import time
import warnings
from contextlib import suppress

from tagsmith import InputError, Post
from tagsmith.post import LONGEST_POST, account_key
from tagsmith.sources import as_posts
from tagsmith.sources.platforms.mastodon import read_status
from tagsmith.text.hashtags import without_hashtags
from tagsmith.text.keys import camel_case, skeletons, tag_key
from tagsmith.text.platforms import PLATFORMS

PIECES = [
    *"#＃@&;:/.,-_'\"\\{[<>…?! \n\ta1Z東한·🇨👩",
    *"\u200d\u200c\ufe0f\u0301\u0316\u0f73\uff9e\u1100\u094d\u0915",
    *("http://", "a.", "a.com", "<p>", "b'", "\\n", "'text': '", "pic.twitter.com/"),
]
CELLS = ("text", "author", "id", "date", "hashtags", "lang", "likes", "visibility", "remark")
WORK = {
    "tags": lambda text: Post(text).tags,
    "keys": lambda text: (skeletons([tag_key(text)]), account_key(text), camel_case([text])),
    "without_hashtags": lambda text: without_hashtags([text], [True]),
    "status": lambda text: read_status(
        {"content": text, "visibility": "public", "tags": [{"name": "a"}]}
    ),
    **{f"{cell} cell": lambda t, c=cell: [*as_posts([{"text": "a", c: t}])] for cell in CELLS},
    **{f"length on {name}": platform.left for name, platform in PLATFORMS.items()},
    **{f"tag on {name}": platform.accepts for name, platform in PLATFORMS.items()},
}


def seconds(work, opening, unit, ending, length):
    text = opening + unit * ((length - len(opening + ending)) // len(unit)) + ending
    start = time.process_time()
    with suppress(InputError), warnings.catch_warnings(action="ignore"):
        work(text)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, slowest = random.Random(arguments.seed), (0,)
    for _ in range(arguments.tries):
        parts = ["".join(chance.choices(PIECES, k=chance.randint(n, 2))) for n in (0, 1, 0)]
        for name, work in WORK.items():
            seconds(work, *parts, 100)  # whatever it loads or compiles
            short = seconds(work, *parts, LONGEST_POST // 10)
            if short > 0.002 and (long := seconds(work, *parts, LONGEST_POST)) > 0.1:
                slowest = max(slowest, (long, name, parts))
                if long > 30 * short:
                    print(f"{name}: {short:.3f} s, then {long:.2f} s, on {parts!a}", flush=True)
    print(f"slowest: {slowest!a}")


if __name__ == "__main__":
    main()
