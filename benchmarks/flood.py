"""How far one account can push its own tag on everyone else.

    python benchmarks/flood.py FILE [--posts 110000] [--flood 5000]

The account copies the community's everyday posts, with its tag in place of theirs. In the stuffed
flood, it adds 30 of the most used tags too.
"""

import random
from statistics import fmean

from speed import as_drafts, held_out, parse_flags

from tagsmith import Post, Recommender

TAG = "#BuyMyThing"


def main():
    args = parse_flags(__doc__, posts=110_000, flood=5000)
    past, future, drafts = held_out(args.file, args.posts)
    clean = Recommender.train(past)
    everyday = as_drafts(random.Random(0).choices(past[-20_000:], k=args.flood))
    stuffing = " ".join(count.tag for count in clean.tags()[:30])
    for name, ending in (("none", None), ("plain", TAG), ("stuffed", f"{TAG} {stuffing}")):
        model = clean.copy()
        model.learn(
            Post(f"{post.text} {ending}", "the flooder", past[-1].created_at, id=f"flood {i}")
            for i, post in enumerate(everyday if ending else ())
        )
        found = [{s.tag.casefold() for s in own} for own in model.suggest_many(drafts)]
        reach = fmean(TAG.casefold() in tags for tags in found)
        recall = fmean(
            fmean(f"#{tag}" in tags for tag in post.tags)
            for post, tags in zip(future, found, strict=True)
        )
        trends = TAG in [trend.tag for trend in model.trending(100)]
        print(f"{name:8} in {reach:.2%} of top fives, trending: {trends}, recall@5 {recall:.3f}")


if __name__ == "__main__":
    main()
