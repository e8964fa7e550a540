"""Posts as the drafts that they might have been. One ranker serves every way of asking."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tagsmith.methods.blend.training.everyday import Answer, Labelled
from tagsmith.post import LONGEST_POST, Post
from tagsmith.posts.table import PostTable
from tagsmith.support.arrays import Array
from tagsmith.text.hashtags import without_hashtags

AS_WORDS = 0.28  # tags inside the sentence become words; otherwise they are cut out
TYPED = 0.2  # of posts with several tags: some stay, as if typed already
NO_AUTHOR, NO_TIME, NEITHER = 0.04, 0.06, 0.22
GIBBERISH = 0.04  # no tag is right for these
# Of examples with another text altogether, by this author at this time: with many posts, and with
# none. A small model is more often asked about what it has never seen.
OFF_TOPIC, MOST_OFF_TOPIC, FEW_POSTS = 0.2, 0.5, 300
SCRAP_EVERY = 25  # one example in so many is a word or two, as when a draft is just begun
# A wrong tag on the draft's own subject is a small nuisance. One from elsewhere loses a writer.
STRAY_COST, GRAVE_COST = 6, 40


class Drafts(NamedTuple):
    """The tags that each still lacks, and what a wrong one of the community's costs there."""

    posts: list[Post]
    answers: list[list[Answer]]
    costs: list[int]


def drafts_of(
    table: PostTable,
    rows: list[int],
    letter_hashes: Array,
    others: Sequence[Labelled],
    rng: np.random.Generator,
    off_topic: float | None = None,
) -> Drafts:
    """The rows as drafts, or `others` in their place."""
    if off_topic is None:
        off_topic = OFF_TOPIC + (MOST_OFF_TOPIC - OFF_TOPIC) * FEW_POSTS / (FEW_POSTS + len(table))
    typed, answers = [], []
    for row in rows:
        tags = list(table.tags_of(row))
        shown = 0
        if len(tags) > 1 and rng.random() < TYPED:
            rng.shuffle(tags)
            shown = int(rng.integers(1, len(tags)))
        typed.append([table.vocabulary.keys[tag] for tag in tags[:shown]])
        answers.append([Answer(tag, letter_hashes.item(tag), 1.0) for tag in tags[shown:]])
    posts = [table.post(row) for row in rows]
    as_words = (rng.random(len(rows)) < AS_WORDS).tolist()
    texts = without_hashtags([post.text for post in posts], as_words, typed)

    drafts, costs = [], [1] * len(rows)
    for i, (post, text, (kind, hide, which)) in enumerate(
        zip(posts, texts, rng.random((len(rows), 3)).tolist(), strict=True)
    ):
        other = others[int(which * len(others))]
        if kind < GIBBERISH:
            text, typed[i], answers[i] = _gibberish(other.text, rng), [], []
            costs[i] = STRAY_COST
        elif kind > 1 - off_topic:
            text, typed[i], answers[i] = other.text, [], other.answers
            costs[i] = GRAVE_COST if other.kind.endswith("grave") else STRAY_COST
        elif as_words[i] and which < 0.5:  # as typed in a hurry
            text = text.lower()
        if i % SCRAP_EVERY == SCRAP_EVERY - 1 and not typed[i] and (words := text.split()):
            text = " ".join(words[rows[i] % len(words) :][: 1 + rows[i] % 3 // 2])
        author = None if hide < NO_AUTHOR + NEITHER else post.author
        time = None if NO_AUTHOR <= hide < NO_AUTHOR + NEITHER + NO_TIME else post.created_at
        text = text[:LONGEST_POST]  # a tag is longer as words
        drafts.append(Post(text, author, time, tags=typed[i]))
    return Drafts(drafts, answers, costs)


def _gibberish(other: str, rng: np.random.Generator) -> str:
    """Random letters, and the short words of another text, in any order."""
    lengths = rng.integers(1, rng.choice([2, 3, 3, 4, 5, 8, 12]), rng.geometric(0.3))
    words = ["".join(map(chr, rng.integers(ord("a"), ord("z") + 1, n))) for n in lengths]
    short = [word for word in other.split() if len(word) < 4][: rng.choice([0, 3, 9])]
    return " ".join(rng.permutation(words + short))
