"""Train the ranker that `blend` starts from. Run it again whenever the signals change.

    python benchmarks/train_starter.py FILE...

It reads only the oldest three quarters of each file, which leaves the rest for tuning and testing.
From those it cuts communities of every size, and single accounts.
"""

import json
import sys
from collections import defaultdict
from dataclasses import fields

import numpy as np

from tagsmith import Post, read_posts
from tagsmith.methods.blend.memory import Memory
from tagsmith.methods.blend.ranker import STARTER, Examples, Ranker
from tagsmith.methods.blend.replay import Plan, plan_examples, replay
from tagsmith.methods.blend.signals import NAMES
from tagsmith.table import PostTable, Tally

# Posts in a community, communities of that size from each file, and examples from each of them.
SIZES = [(10, 50, 20), (60, 40, 100), (500, 12, 500), (5000, 4, 3000), (80_000, 2, 25_000)]
ACCOUNTS, ACCOUNT_POSTS, ACCOUNT_EXAMPLES = 30, (30, 60, 300, 1000), 200
FLOODED, FLOODER = 0.2, "the flooder"  # real corpora have too few floods to learn from


def communities(posts, rng):
    for size, count, examples in SIZES:
        for start in rng.integers(0, max(len(posts) - size, 1), count):
            community = posts[start : start + size]
            if community[0].author and size <= 5000 and rng.random() < FLOODED:
                community = flooded(community, rng)
            yield community, min(examples, 2 * len(posts))
    accounts = defaultdict(list)
    for post in posts:
        accounts[post.author].append(post)
    busy = [own for author, own in accounts.items() if author and len(own) >= min(ACCOUNT_POSTS)]
    for i in rng.permutation(len(busy))[:ACCOUNTS]:
        yield busy[i][-rng.choice(ACCOUNT_POSTS) :], ACCOUNT_EXAMPLES


def flooded(posts, rng):
    """As if one account had copied many of the posts, late on, under a tag of its own."""
    at = int(rng.uniform(0.6, 0.85) * len(posts))
    copied = rng.integers(0, at, int(rng.uniform(0.1, 1) * min(3 * len(posts), 3000)))
    when = posts[at].created_at
    texts = (posts[i].text.replace("#", "") + " #Flooding" for i in copied)
    flood = [Post(text, FLOODER, when, id=i) for i, text in enumerate(texts)]
    return posts[:at] + flood + posts[at:]


def main(paths):
    rng, parts = np.random.default_rng(0), []
    for path in paths:
        posts = list(read_posts(path))
        posts = [post for post in posts[: len(posts) * 3 // 4] if post.tags and not post.is_repost]
        for community, examples in communities(posts, rng):
            table = PostTable()
            table.add(community, Tally())
            plan = plan_examples(len(table), examples, rng)
            flooder = table.author_numbers.get(FLOODER)
            is_honest = np.array(table.authors)[plan.rows] != flooder
            plan = Plan(plan.rows[is_honest], plan.moments[is_honest])
            parts.append(replay(Memory(table), plan, rng, lambda share: None))
    examples = Examples(
        *(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Examples))
    )
    del parts
    print(f"{len(examples.inputs):,} examples")
    ranker = Ranker.untrained(rng).fitted(examples, 5, 0.005, rng, lambda share: None)
    arrays = {name: a.astype(float).round(4).tolist() for name, a in ranker.state().arrays.items()}
    STARTER.write_text(json.dumps({"signals": NAMES} | arrays, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
