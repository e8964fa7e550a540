"""From a file of posts to the same rows with suggested tags, and with topics if asked."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from tagsmith.errors import InputError
from tagsmith.export import open_writer
from tagsmith.export.tagged import Tagged, added_names
from tagsmith.post import Post, spellings_of
from tagsmith.ranking import Expansion
from tagsmith.recommender import Recommender
from tagsmith.sources import Batch, PostFile, Row
from tagsmith.sources.chunks import FrameRows
from tagsmith.suggestion import Suggestion
from tagsmith.text.platforms import platform_named
from tagsmith.topics import discovery
from tagsmith.topics.discovery import MIN_CONFIDENCE, SUGGESTIONS, Label, Rule
from tagsmith.topics.findings import Findings
from tagsmith.topics.groups import check_column, column_of
from tagsmith.topics.topics import Topics

COLUMNS = ("topic", "topic_confidence", "topic_source")


@dataclass(frozen=True)
class Tagging:
    """What to add to each row. It holds no model, so it is cheap to send to another process."""

    k: int = 5
    min_score: float = 0.0
    expand: int = 0
    expansion: Expansion = "global"
    decay: float | None = None
    platform: str | None = None
    topics: Topics | None = None
    rule: Rule = "confidence"
    min_confidence: float = MIN_CONFIDENCE

    def __post_init__(self) -> None:
        discovery.check_rule(self.rule, self.min_confidence)
        if self.platform is not None:
            platform_named(self.platform)

    def of_file(
        self,
        model: Recommender,
        source: PostFile,
        output: str | os.PathLike[str],
        format: str | None = None,
        *,
        findings: Findings | None = None,
        progress: Callable[[str, float | None], None] | None = None,
    ) -> int:
        """Write the rows to `output`, and return how many got tags. `findings` counts labels."""
        if findings is not None and self.topics is None:
            raise InputError("findings need topics")
        tagged, names = 0, None
        with open_writer(output, format) as writer:
            for batch in source.batches():
                if names is None and batch.rows:
                    names = topic_columns(batch.rows)
                    if findings is not None:
                        check_column(batch, findings.by)
                result, labels = self.of_batch(model, batch, names)
                writer.write(*result)
                tagged += sum(map(bool, result.tags))
                if findings is not None:
                    posts = list(filter(None, batch.posts))
                    findings.add(posts, list(filter(None, labels)), column_of(batch, findings.by))
                if progress:
                    progress("Tagging", source.progress)
        return tagged

    def of_batch(
        self, model: Recommender, batch: Batch, names: list[str] | None = None
    ) -> tuple[Tagged, list[Label | None]]:
        """What a writer takes, and with topics, each row's label: None if it has no post."""
        blank = Post("")
        results, found = self._results(model, [post or blank for post in batch.posts])
        labels = [label if post else None for post, label in zip(batch.posts, found, strict=False)]
        rows = batch.rows
        if self.topics is not None:
            rows = _with_labels(rows, labels, names or topic_columns(rows))
        tags = [[suggestion.tag for suggestion in result] for result in results]
        scores = [[round(suggestion.score, 4) for suggestion in result] for result in results]
        return Tagged(rows, tags, scores), labels

    def _results(
        self, model: Recommender, drafts: list[Post]
    ) -> tuple[list[list[Suggestion]], list[Label]]:
        topics, rule = self.topics, (self.rule, self.min_confidence)
        decay = self.decay or getattr(model.settings, "decay", 0)
        if topics is None or self.expand or decay or self.platform:
            results = model.suggest_many(
                drafts, self.k, self.min_score, expand=self.expand, expansion=self.expansion,
                decay=self.decay, platform=self.platform, as_is=True,
            )  # fmt: skip
            return results, [] if topics is None else discovery.discover(
                model, topics, drafts, *rule
            )
        # One deeper list serves both the tags and the topic.
        results = model.suggest_many(drafts, max(self.k, SUGGESTIONS), as_is=True)
        labels = [
            discovery.label(topics, some, *rule, calibrated=model.gives_probabilities, own_tags=own)
            for some, own in zip(results, spellings_of(drafts), strict=True)
        ]
        return [
            [s for s in some[: self.k] if s.score >= self.min_score] for some in results
        ], labels


def topic_columns(rows: list[Row]) -> list[str]:
    return added_names(set().union(*rows), COLUMNS)


def _with_labels(rows: list[Row], labels: list[Label | None], names: list[str]) -> list[Row]:
    if clashes := set().union(*rows).intersection(names):
        raise InputError(f"a field named {min(clashes)!r} begins late in the file; rename it")
    cells = [(a.topic, round(a.confidence, 4), a.source) if a else (None,) * 3 for a in labels]
    if isinstance(rows, FrameRows):
        import polars as pl

        types = dict(zip(names, (pl.String, pl.Float64, pl.String), strict=True))
        return FrameRows(rows.frame.hstack(pl.DataFrame(cells, types, orient="row")))
    return [row | dict(zip(names, own, strict=True)) for row, own in zip(rows, cells, strict=True)]
