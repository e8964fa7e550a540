"""What a collection of posts holds, counted in one pass."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tagsmith.post import Post, in_chunks, spellings_of
from tagsmith.posts.constants import NOBODY
from tagsmith.posts.vocabulary import Vocabulary
from tagsmith.rules import Policy
from tagsmith.text.keys import each_tag_once

TOP_TAGS = 10


@dataclass(frozen=True)
class TagCount:
    tag: str
    posts: int
    authors: int
    is_barred: bool  # by the house rules
    is_offensive: bool


def count_tags(policy: Policy) -> list[TagCount]:
    """An alias counts with the tag that it means."""
    table, rows = policy.table, dict[str, set[int]]()
    meant = policy.meant(table.vocabulary.keys)
    for row in table.living_rows():
        for tag in table.tags_of(row):
            rows.setdefault(meant[tag], set()).add(row)
    counts = []
    for key, own in rows.items():
        shown, authors = policy.shown(key), {table.authors[row] for row in own} - {NOBODY}
        verdicts = bool(policy.barred([key])), policy.offensive_words.are_in(shown)
        counts.append(TagCount(shown, len(own), len(authors), *verdicts))
    return sorted(counts, key=lambda count: (-count.posts, count.tag))


def summary_of(posts: Iterable[Post]) -> dict[str, Any]:
    vocabulary, authors = Vocabulary(), set[str]()
    span: list[datetime] = []
    count = tagged = 0
    for chunk in in_chunks(posts, 1000):
        count += len(chunk)
        authors.update(post.author for post in chunk if post.author)
        span += (post.created_at for post in chunk if post.created_at)
        span = span and [min(span), max(span)]
        for spellings in filter(None, spellings_of(chunk)):
            tagged += 1
            vocabulary.add(each_tag_once(spellings))
    top = sorted(vocabulary.numbers.values(), key=vocabulary.uses, reverse=True)[:TOP_TAGS]
    return {
        "posts": count,
        "posts_with_tags": tagged,
        "authors": len(authors),
        "earliest": span[0].isoformat() if span else None,
        "latest": span[1].isoformat() if span else None,
        "tags": len(vocabulary),
        "top_tags": {vocabulary.shown(number): vocabulary.uses(number) for number in top},
    }
