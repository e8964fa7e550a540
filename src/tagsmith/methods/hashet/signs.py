"""A tag that is given beside the text may stand in it as a plain word, its sign dropped."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import regex

from tagsmith.post import Post, in_chunks
from tagsmith.text.hashtags import find_hashtags
from tagsmith.text.keys import tag_key

_WORD = regex.compile(r"https?://\S+|[@＠&]?\w+")  # links, mentions and entities match no tag


def with_signs(posts: Iterable[Post]) -> Iterator[Post]:
    """Such words as hashtags again, so that Word2Vec reads each tag once, and in its place."""
    for chunk in in_chunks(posts, 2000):
        for post, written in zip(chunk, find_hashtags([p.text for p in chunk]), strict=True):
            signed = set(map(tag_key, written))
            unsigned = [tag for tag in post.given_tags or () if tag_key(tag) not in signed]
            yield post.with_text(_signed(post.text, unsigned)) if unsigned else post


def _signed(text: str, tags: Sequence[str]) -> str:
    """Of several words that spell a tag, it was the last one with the same capitals, if any."""
    exact = {word[0]: word.start() for word in _WORD.finditer(text)}
    folded = {tag_key(word): start for word, start in sorted(exact.items(), key=lambda w: w[1])}
    starts = {exact.get(tag, folded.get(tag_key(tag))) for tag in tags}
    cuts = [0, *sorted(start for start in starts if start is not None), len(text)]
    return "#".join(text[start:end] for start, end in pairwise(cuts))
