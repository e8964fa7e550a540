"""Trains the ranker that a method starts from. Run it again whenever the signals change.

    python benchmarks/train_starter.py FILE...

It reads only the oldest three quarters of each file, which leaves the rest for tuning and testing.
"""

import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import Generator

from tagsmith.methods.blend.method import Blend
from tagsmith.methods.blend.ranker.gradients import Examples
from tagsmith.methods.blend.ranker.ranker import Ranker
from tagsmith.methods.blend.training import scenarios
from tagsmith.methods.blend.training.everyday import Answer, Labelled, everyday_drafts
from tagsmith.methods.blend.training.replay import Plan, plan_examples
from tagsmith.methods.blend.training.scenarios import FLOODER, Scenario
from tagsmith.methods.protocol import quiet
from tagsmith.post import Post
from tagsmith.posts.changes import table_of
from tagsmith.posts.saved import copy_of
from tagsmith.posts.table import PostTable
from tagsmith.sources import read_posts
from tagsmith.text.hashing import letter_hashes
from tagsmith.text.hashtags import without_hashtags

# Posts in a community, communities of that size from each file, and examples from each.
PLAIN = [
    (10, 30, 20),
    (100, 60, 120),
    (600, 8, 500),
    (5000, 3, 3000),
    (25_000, 1, 14_000),
    (90_000, 1, 30_000),
]
FLOODED = [(500, 14, 100), (5000, 8, 150), (60_000, 2, 2500)]
AFTER_GAPS = [(100, 6, 30), (1000, 6, 80), (8000, 3, 200)]
DOMINATED, DOMINATED_EXAMPLES = 60, 150
ACCOUNTS, NUMBERED, ACCOUNT_EXAMPLES = 60, 14, 100
# Of a writer on every subject: posts, such writers, and examples from each.
WRITERS = [(0, 40, 500), (1, 30, 50), (10, 30, 100), (100, 20, 200), (1000, 6, 500)]
FOREIGN = 600  # real posts of each file that the others get as off-topic drafts, at most
LEAST_WORDS = 3
PASSES, RATE, DECAY = 12, 0.004, 0.05  # the decay of the weights steadies guesses in odd cases


def all_scenarios(
    corpora: Sequence[list[Post]], share: float, rng: Generator
) -> Iterator[tuple[Scenario, list[Labelled]]]:
    """That `share` of them, each with the drafts that are off its topic."""
    everyday = everyday_drafts()
    foreign = [_as_foreign(posts, rng) for posts in corpora]

    def repeated(sizes: list[tuple[int, int, int]]) -> Iterator[tuple[int, int]]:
        for posts, count, examples in sizes:
            yield from [(posts, examples)] * int(count * share + rng.random())

    for number, posts in enumerate(corpora):
        real = [draft for other in foreign if other is not foreign[number] for draft in other]
        others = everyday + [real[i] for i in rng.permutation(len(real))[: len(everyday) // 2]]
        found = [scenarios.community(posts, *size, rng) for size in repeated(PLAIN)]
        found += scenarios.dominated(posts, int(DOMINATED * share), DOMINATED_EXAMPLES, rng)
        if posts[0].author and posts[0].created_at:
            for size in repeated(FLOODED):
                found.append(scenarios.flooded(scenarios.community(posts, *size, rng), rng))
            for size in repeated(AFTER_GAPS):
                found.append(
                    scenarios.after_a_gap(scenarios.community(posts, *size, rng), everyday, rng)
                )
            found += scenarios.accounts(posts, int(ACCOUNTS * share), ACCOUNT_EXAMPLES, rng)
            for own in scenarios.accounts(posts, int(NUMBERED * share), ACCOUNT_EXAMPLES, rng):
                found.append(scenarios.numbered(own, rng))
        yield from ((scenario, others) for scenario in found)
    real = [draft for own in foreign for draft in own]
    for size in repeated(WRITERS):
        scenario = scenarios.writer(everyday, *size, rng)
        known = {draft.text for draft in scenario.known}
        others = everyday + [real[i] for i in rng.permutation(len(real))[: len(everyday) // 4]]
        yield scenario, [draft for draft in others if draft.text not in known]


def examples_of(
    scenario: Scenario,
    others: list[Labelled],
    blend_of: Callable[[PostTable], Blend],
    rng: Generator,
) -> Examples:
    """None is made of a flood's own posts."""
    table = table_of(scenario.posts)[0]
    table = copy_of(table, np.flatnonzero(table.alive), scenario.own)
    is_real = np.array(
        [not (table.author(row) or "").startswith(FLOODER) for row in range(len(table))]
    )
    plan = plan_examples(len(table), scenario.examples, rng)
    if scenario.moments:
        moments = np.sort(rng.choice(scenario.moments, scenario.examples)).clip(max=len(table) - 1)
        ahead = rng.random(len(moments)) ** 2 * np.minimum(len(table) - moments, 2000)
        plan = Plan(moments + ahead.astype(np.int64), moments)
    kept = is_real[plan.rows]
    plan = Plan(plan.rows[kept], plan.moments[kept], scenario.off_topic, others)
    return blend_of(table).examples(plan, rng, quiet)


def training_posts(path: str) -> list[Post]:
    """The tagged posts among a file's oldest three quarters, each text once."""
    posts = list(read_posts(path))
    posts = [post for post in posts[: len(posts) * 3 // 4] if not post.is_repost]
    first: dict[str, Post] = {}
    for post, bare in zip(posts, without_hashtags([post.text for post in posts]), strict=True):
        words = [word for word in bare.lower().split() if word.isalpha()]
        if bare != post.text and len(words) >= LEAST_WORDS:
            first.setdefault(" ".join(words), post)
    return list(first.values())


def gathered(parts: Iterator[Examples]) -> Examples:
    """As one. Each part is freed as it is copied, since together they take gigabytes."""
    listed = list(parts)
    count, (_, candidates, own) = sum(len(p.counts) for p in listed), listed[0].of_candidate.shape
    whole = Examples.zeros(count, candidates, listed[0].of_draft.shape[1], own)
    while listed:
        part = listed.pop()
        count -= len(part.counts)
        for column, values in zip(whole, part, strict=True):
            column[count : count + len(values)] = values
    return whole


def main(*paths: str) -> None:
    """Write `blend`'s starter."""
    rng, settings = np.random.default_rng(0), Blend.Settings()
    examples = gathered(
        examples_of(scenario, others, lambda table: Blend(table, settings), rng)
        for scenario, others in all_scenarios(list(map(training_posts, paths)), 1, rng)
    )
    print(f"{len(examples.counts):,} examples")
    ranker = Ranker.untrained(Blend.SIGNALS, rng)
    ranker.fit(examples, PASSES, RATE, rng, lambda _: None, DECAY).to_json(Blend.STARTER)


def _as_foreign(posts: list[Post], rng: Generator) -> list[Labelled]:
    sample = [posts[i] for i in rng.permutation(len(posts))[:FOREIGN]]
    texts, tags = without_hashtags([post.text for post in sample]), [post.tags for post in sample]
    return [
        Labelled(
            text, list(own), [Answer(-1, key, 1) for key in letter_hashes(own)[0].tolist()], "real"
        )
        for text, own in zip(texts, tags, strict=True)
    ]


if __name__ == "__main__":
    main(*sys.argv[1:])
