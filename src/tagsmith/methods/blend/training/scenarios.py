"""The starter's communities: all that users bring, cut from real posts or added to them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.random import Generator

from tagsmith.methods.blend.training.everyday import Labelled
from tagsmith.post import Post, spellings_of
from tagsmith.text.hashtags import without_hashtags

FLOODER = "flooder"  # how their names begin
ACCOUNT_POSTS = (5, 30, 100, 100, 300, 1000)
LARGEST_SLOW = 5000  # posts. Small communities are often slow, with tags that lie idle for months.


@dataclass
class Scenario:
    """Posts in order of time, and which examples to make of them."""

    posts: list[Post]
    examples: int
    moments: Sequence[int] = ()  # if given, the examples meet these alone, and are of later posts
    off_topic: float | None = None
    own: list[str] = field(default_factory=list)  # the user's own accounts
    known: list[Labelled] = field(default_factory=list)  # drafts that are among the posts


def community(posts: list[Post], size: int, examples: int, rng: Generator) -> Scenario:
    """Some consecutive posts, or every nth."""
    is_slow = size <= LARGEST_SLOW and rng.random() < 0.6
    step = int(max(len(posts) / size, 1) ** rng.random()) if is_slow else 1
    start = rng.integers(0, max(len(posts) - size * step, 1))
    cut = posts[start::step][:size]
    own = [post.author for post in cut[:: len(cut) // 2 + 1] if post.author and rng.random() < 0.15]
    return Scenario(cut, min(examples, 2 * len(cut)), own=own)


def accounts(posts: list[Post], count: int, examples: int, rng: Generator) -> Iterator[Scenario]:
    """One author's posts alone."""
    by_author = defaultdict(list)
    for post in posts:
        by_author[post.author].append(post)
    busy = [own for author, own in by_author.items() if author and len(own) >= 30]
    weights = np.sqrt([len(own) for own in busy])
    for i in rng.choice(len(busy), count, p=weights / weights.sum()) if busy else ():
        own = busy[i][: rng.integers(30, len(busy[i]) + 1)][-rng.choice(ACCOUNT_POSTS) :]
        yield Scenario(own, examples, own=[str(own[0].author)] * (i % 2))


def numbered(scenario: Scenario, rng: Generator) -> Scenario:
    """The account posts most days, under a tag that counts those posts or the days."""
    stem, first = rng.choice(["Day", "Ep", "Tip"]), rng.choice([1, 1, 40, 900])
    share, by_days, keeps_tags = rng.choice([0.3, 1, 1]), rng.random() < 0.5, rng.random() < 0.6
    days = rng.geometric(rng.choice([0.3, 0.8, 1]), len(scenario.posts)).cumsum()
    is_numbered, start = rng.random(len(days)) < share, datetime(2024, 1, 1, tzinfo=UTC)
    numbers, posts = first - 1 + (days if by_days else is_numbered.cumsum()), list[Post]()
    texts = without_hashtags([post.text for post in scenario.posts])
    for i, post in enumerate(scenario.posts):
        text = f"{post.text if keeps_tags else texts[i]} #{stem}{numbers[i]}"
        when = start + timedelta(days[i] + rng.normal(0, 0.1))
        posts.append(Post(text if is_numbered[i] else post.text, post.author, when))
    return Scenario(posts, scenario.examples, own=scenario.own)


def dominated(posts: list[Post], count: int, examples: int, rng: Generator) -> Iterator[Scenario]:
    """Most posts have one tag, as during a chat or an event, so that it seems to suit anything."""
    tags = spellings_of(posts)
    uses = Counter(tag for own in tags for tag in own)
    common = [tag for tag, times in uses.items() if times >= 50]
    for tag in rng.permutation(common)[:count].tolist():
        rows, size = np.flatnonzero([tag in own for own in tags]), rng.choice([30, 80, 80, 300])
        rows = rows[rng.integers(max(len(rows) - size, 1)) :][:size]
        others = rng.integers(rows[0], rows[-1] + 1, int(len(rows) * rng.random() ** 2))
        cut = [posts[row] for row in np.union1d(rows, others)]
        if cut[0].author and rng.random() < 0.4:
            cut = [post.but(author=cut[0].author) for post in cut]
        yield Scenario(cut, examples, off_topic=0.6)


def flooded(scenario: Scenario, rng: Generator) -> Scenario:
    """New accounts post others' words under a tag of their own, several times over."""
    posts, moments = list[Post](), list[int]()
    cuts = np.sort(rng.uniform(0.6, 0.97, 1 + len(scenario.posts) // 8000) * len(scenario.posts))
    for number, part in enumerate(np.split(np.arange(len(scenario.posts)), cuts.astype(int))):
        if number:
            posts += _flood(scenario.posts[: part[0] if len(part) else None], number, rng)
            moments += [len(posts)] * 3 + [len(posts) + int(len(part) * rng.random() ** 3)]
        posts += (scenario.posts[row] for row in part)
    return Scenario(posts, scenario.examples, moments, 0.1)


def after_a_gap(scenario: Scenario, others: Sequence[Labelled], rng: Generator) -> Scenario:
    """Years pass. Then comes a post or a few, on anything, before the old subjects go on."""
    at = int(0.9 * len(scenario.posts))
    before, after, last = scenario.posts[:at], scenario.posts[at:], scenario.posts[at - 1]
    gap = timedelta(365 * rng.uniform(0.3, 6))
    picked = (others[i] for i in rng.choice(len(others), rng.choice([0, 1, 1, 1, 2, 5])))
    when = last.created_at and last.created_at + gap
    author = last.author if rng.random() < 0.6 else None
    strays = [as_post(other, author, when, rng) for other in picked]
    later = [post.but(created_at=post.created_at and post.created_at + gap) for post in after]
    moments = [at + len(strays)] * 3 + [at + len(strays) + min(3, len(later) - 1)]
    return Scenario(before + strays + later, scenario.examples, moments)


def writer(drafts: Sequence[Labelled], posts: int, examples: int, rng: Generator) -> Scenario:
    """Someone who posts on everything, or has not begun to."""
    start = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(365 * rng.random())
    pace, known = (
        10 ** rng.uniform(-1.5, 0.7),
        [drafts[i] for i in rng.permutation(len(drafts))[: posts + 1]],
    )
    own = [as_post(d, "me", start + timedelta(pace * n), rng) for n, d in enumerate(known)]
    return Scenario(own, examples, [posts], 0.97, known=known)


def as_post(draft: Labelled, author: str | None, when: datetime | None, rng: Generator) -> Post:
    """With a few of the tags that suit it."""
    tags = [
        tag for tag, a in zip(draft.tags, draft.answers, strict=True) if rng.random() < a.chance
    ]
    return Post(" #".join([draft.text, *(tags or draft.tags[:1] or ["Thoughts"])]), author, when)


def _flood(earlier: list[Post], number: int, rng: Generator) -> list[Post]:
    count = int(min(10 ** rng.uniform(1, 3.3), 3 * len(earlier)))
    names = max(int(rng.choice([0, 0, 0.01, 0.03, 0.1, 0.2, 0.5]) * count), 1)
    variants, newest = rng.choice([1, 1, 1, 5, 40]), int(rng.choice([1000, 5000, 50_000]))
    copied = [earlier[-1 - i] for i in rng.integers(0, min(newest, len(earlier)), count)]
    texts = without_hashtags([post.text for post in copied], [bool(rng.random() < 0.3)] * count)
    keeps_tags, hours = rng.random() < 0.15, rng.choice([0, 0, 1, 20, 200])
    end, flood = earlier[-1].created_at, []
    for i, (post, text) in enumerate(zip(copied, texts, strict=True)):
        tag = f"#Win{number}Prize{rng.integers(variants) or ''}"
        when = end and end - timedelta(hours=hours * (1 - i / count))
        name = f"{FLOODER} {number} {rng.integers(names)}"
        flood.append(
            Post(f"{post.text if keeps_tags else text} {tag}", name, when, f"{number} {i}")
        )
    return flood
