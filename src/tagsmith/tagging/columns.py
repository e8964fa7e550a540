"""From the ranking's columns to those that tagging adds, in Arrow."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from tagsmith.export.frames import strings
from tagsmith.export.tagged import SUGGESTED, TOPIC
from tagsmith.ranking import Ranked
from tagsmith.topics.discovery import Label


def as_frame(ranked: Ranked) -> pl.DataFrame:
    """A row for each suggestion, with the number of its draft."""
    counts = np.diff(ranked.bounds)
    columns = {
        "draft": np.arange(len(counts)).repeat(counts),
        "tag": strings(ranked.tags.tolist()),
        "score": ranked.scores,
        "is_confident": ranked.is_confident,
    }
    return pl.DataFrame(columns)


def suggested_columns(found: pl.DataFrame, drafts: int) -> pl.DataFrame:
    """A row for each draft, from one for each suggestion."""
    confident = found.filter(found["is_confident"])
    scores = pl.Series(found["score"].to_numpy().round(4))
    columns = (found, found["tag"]), (found, scores), (confident, confident["tag"])
    lists = [_by_draft(values, rows["draft"], drafts) for rows, values in columns]
    return pl.select(map(pl.Expr.alias, lists, SUGGESTED))


def topic_columns(labels: Sequence[Label | None]) -> pl.DataFrame:
    """A row for each label."""
    rows = [
        (label.topic, round(label.confidence, 4), label.source) if label else (None,) * len(TOPIC)
        for label in labels
    ]
    return pl.DataFrame(rows, TOPIC, orient="row")


def _by_draft(values: pl.Series, owners: pl.Series, drafts: int) -> pl.Expr:
    counts = np.bincount(owners.to_numpy(), minlength=drafts)
    starts, lengths = pl.Series(counts.cumsum() - counts), pl.Series(counts)
    return pl.lit(values).implode().list.slice(pl.lit(starts), pl.lit(lengths))
