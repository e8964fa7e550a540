"""What HASHET's real-time update gains on new tags, and what it costs the old ones.

    python benchmarks/real_time.py FILE [--posts 30000] [--method hashet]

The last tenth of the posts is suggested for and learned, 20 posts at a time. A tag is new if no
training post had it. Every tenth earlier post is held out too, and scored before and after.
"""

from collections import Counter

import numpy as np
from speed import as_drafts, held_out, parse_flags, timed

from tagsmith import Recommender
from tagsmith.text.keys import tag_key


def outcomes(model, posts):
    """Each true tag, and whether it was in the top five."""
    for post, result in zip(posts, model.suggest_many(as_drafts(posts)), strict=True):
        yield from ((tag, tag in {tag_key(s.tag) for s in result}) for tag in post.tags)


def main():
    args = parse_flags(__doc__, posts=30_000, method="hashet")
    past, future, _ = held_out(args.file, args.posts)
    old_posts, training = past[::10], [post for i, post in enumerate(past) if i % 10]
    model = Recommender.train(training, args.method, fine_tune=False)
    known = {tag for post in training for tag in post.tags}

    frozen, before = list(outcomes(model, future)), list(outcomes(model, old_posts))
    live, seconds = [], []
    for start in range(0, len(future), 20):
        live += outcomes(model, future[start : start + 20])
        seconds.append(timed(model.learn, future[start : start + 20])[1])
    after = list(outcomes(model, old_posts))

    def found(results, is_known):
        return np.mean([hit for tag, hit in results if (tag in known) == is_known])

    print(
        f"new tags               {found(frozen, False):.3f} frozen, {found(live, False):.3f} live"
    )
    print(f"old tags, later posts  {found(frozen, True):.3f} frozen, {found(live, True):.3f} live")
    print(
        f"old tags, past posts   {found(before, True):.3f} before, {found(after, True):.3f} after"
    )
    print(
        "hits of new tags:", Counter(t for t, hit in live if hit and t not in known).most_common(5)
    )
    updates = [s for s in seconds if s > 0.05]
    print(f"{len(updates)} updates, median {np.median(updates):.1f} s")


if __name__ == "__main__":
    main()
