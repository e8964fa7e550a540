"""What pages ask of a model often. `KeptModel.fact` remembers each answer until it changes."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from tagsmith import Recommender
from tagsmith.census import TagCount
from tagsmith.trends import Trend

TRENDS, MOST_USED = 8, 12


class Outline(NamedTuple):
    authors: Counter[str]  # their numbers of posts
    latest: datetime | None


def outline(model: Recommender) -> Outline:
    posts = model.posts()
    authors = Counter(post.author for post in posts if post.author)
    return Outline(authors, max((p.created_at for p in posts if p.created_at), default=None))


def trends(model: Recommender) -> list[Trend]:
    return model.trending(TRENDS)


def most_used(model: Recommender) -> list[str]:
    fit = [count.tag for count in model.tags() if not (count.is_barred or count.is_offensive)]
    return fit[:MOST_USED]


def tags(model: Recommender) -> list[TagCount]:
    return model.tags()
