"""What a collection of posts holds, counted in one pass."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from tagsmith.post import Post, in_chunks, spellings_of
from tagsmith.text.keys import each_tag_once
from tagsmith.vocabulary import Vocabulary

TOP_TAGS = 10


def take_census(posts: Iterable[Post]) -> dict[str, Any]:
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
            for spelling in each_tag_once(spellings):
                vocabulary.add(spelling)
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
