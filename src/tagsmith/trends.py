"""How much each tag is used over time, counted in authors, so that one account is no trend."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime

import numpy as np

from tagsmith.post import Post
from tagsmith.posts.changes import table_of
from tagsmith.posts.constants import NOBODY, SECONDS_A_DAY, USUAL_TAGS
from tagsmith.rules import Policy, Rules
from tagsmith.support.arrays import Array, runs
from tagsmith.text.keys import tag_key

DAYS = 14  # of history, the last 24 hours included
LEAST_AUTHORS = 3


@dataclass(frozen=True)
class Trend:
    tag: str
    score: float
    authors: int  # in the last 24 hours
    usual: float  # authors a day before that
    history: tuple[int, ...]  # authors a day, oldest first


@dataclass(frozen=True)
class Day:
    date: date
    posts: int
    authors: int


def trending(
    posts: Iterable[Post], k: int = 10, at: datetime | str | None = None, as_is: bool = False
) -> list[Trend]:
    """The tags that most outdo their usual number of authors, in the 24 hours up to `at`."""
    return trends_in(Policy(Rules(), table_of(posts)[0]), k, at, as_is)


def trends_in(policy: Policy, k: int, at: datetime | str | None, as_is: bool) -> list[Trend]:
    table = policy.table
    days_ago = (table.clock_of(Post("", created_at=at)) - np.array(table.clock)) // SECONDS_A_DAY
    rows = np.flatnonzero((days_ago >= 0) & (days_ago < DAYS) & np.array(table.alive, bool))
    if not len(rows):
        return []
    tags, authors, weighed = _authors_by_day(policy, rows, DAYS - 1 - days_ago[rows].astype(int))
    # A day with no post at all is unknown, not quiet: a collector may have been off.
    days_before = max(authors[:, :-1].any(axis=0).sum(), 1)
    today, usual = weighed[:, -1], weighed[:, :-1].sum(axis=1) / days_before
    scores = (today - usual) ** 2 / np.maximum(usual, 1)
    rising = np.flatnonzero((today >= LEAST_AUTHORS) & (today > usual))

    trends: list[Trend] = []
    for i in sorted(rising.tolist(), key=lambda i: (-scores[i], table.vocabulary.keys[tags[i]])):
        meant = policy.meant([table.vocabulary.keys[tags[i]]])
        shown, history = policy.shown(meant[0]), tuple(authors[i].tolist())
        if len(trends) >= k:
            break
        if not policy.barred(meant) and (as_is or not policy.unfit(meant, [shown])):
            usual_authors = sum(history[:-1]) / float(days_before)
            trends.append(Trend(shown, float(scores[i]), history[-1], usual_authors, history))
    return trends


def history_of(policy: Policy, tag: str) -> list[Day]:
    """Each day, in UTC, on which a dated post has the tag."""
    table, days = policy.table, dict[date, list[int]]()
    for row in table.rows_with(policy.numbers(tag_key(tag))).tolist():
        if not math.isnan(table.times[row]):
            day = datetime.fromtimestamp(table.times[row], UTC).date()
            days.setdefault(day, []).append(table.authors[row])
    return [Day(day, len(who), len(set(who) - {NOBODY})) for day, who in sorted(days.items())]


def _authors_by_day(policy: Policy, rows: Array, days: Array) -> tuple[Array, Array, Array]:
    """The rows' tags. Then, by tag and day, their authors: counted, and weighed."""
    table, bounds = policy.table, np.array(policy.table.tag_bounds)
    counts = bounds[rows + 1] - bounds[rows]
    meant = np.arange(len(table.vocabulary.keys))
    for numbers in filter(None, map(policy.numbers, policy.rules.aliases)):
        meant[numbers] = numbers[0]
    used = meant[np.array(table.tags)[runs(bounds[rows], counts)]]
    tags, which = np.unique(used, return_inverse=True)

    authors = np.array(table.authors)[rows].astype(np.int64)
    authors = np.where(authors == NOBODY, len(table.author_names) + rows, authors)
    cells = which * DAYS + np.repeat(days, counts)
    weights = np.repeat(np.minimum(USUAL_TAGS / counts, 1) ** 2, counts)
    # Each author counts once a day, by their least stuffed post.
    order = np.argsort(-weights, kind="stable")
    voices = (cells << 32 | np.repeat(authors, counts))[order]
    first = order[np.unique(voices, return_index=True)[1]]
    counted, weighed = (
        np.bincount(cells[first], each, len(tags) * DAYS).reshape(-1, DAYS)
        for each in (None, weights[first])
    )
    return tags, counted, weighed
