"""From a file of posts to the same rows with suggested tags, and with topics if asked."""

import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, islice
from pathlib import Path
from typing import NamedTuple

import polars as pl

from tagsmith.errors import InputError
from tagsmith.export import Tagged, format_of, open_writer
from tagsmith.export.frames import strings
from tagsmith.export.tagged import FINISHED, SUGGESTED, TOPIC
from tagsmith.post import Post, spellings_of
from tagsmith.ranking import Expansion
from tagsmith.recommender import Recommender
from tagsmith.reporting.groups import check_column, column_of
from tagsmith.reporting.pseudonyms import Pseudonyms
from tagsmith.sources import PostFile
from tagsmith.sources.cells import as_word
from tagsmith.sources.chunks import Broken, Chunk, LeftOut, Outcome
from tagsmith.sources.columns import column_named
from tagsmith.sources.files.excel import is_xlsx
from tagsmith.sources.privacy import why_hidden
from tagsmith.support.threads import cores
from tagsmith.tagging.columns import as_frame, suggested_columns, topic_columns
from tagsmith.tagging.finishing import Rank, finished, notes, ranked_for_platforms
from tagsmith.text.platforms import PLATFORM_NAME, PLATFORMS
from tagsmith.topics import discovery
from tagsmith.topics.discovery import MIN_CONFIDENCE, SUGGESTIONS, Label, Rule
from tagsmith.topics.findings import Findings
from tagsmith.topics.topics import Topics

_Draft = tuple[Outcome, str]  # a row's, and its platform as the user or the row names it, or ""


class _Answer(NamedTuple):
    """To some rows."""

    added: pl.DataFrame
    labels: list[Label]  # if there are topics


@dataclass(frozen=True)
class Tagging:
    """What to add to each row. It holds no model, so it is cheap to send to another process."""

    k: int = 5
    min_score: float = 0.0
    expand: int = 0
    expansion: Expansion = "global"
    decay: float | None = None
    platform: str | None = None  # or the column that names each row's
    topics: Topics | None = None
    rule: Rule = "confidence"
    min_confidence: float = MIN_CONFIDENCE
    append: bool = False  # finished posts too, and so only tags that a writer would be offered
    text_only: bool = False  # the model sees no author and no time
    pseudonyms: Pseudonyms | None = None

    def __post_init__(self) -> None:
        discovery.check_rule(self.rule, self.min_confidence)

    def of_file(
        self,
        model: Recommender,
        source: PostFile,
        output: str | os.PathLike[str],
        format: str | None = None,
        *,
        findings: Findings | None = None,
        for_excel: bool = False,
        progress: Callable[[str, float | None], None] | None = None,
    ) -> int:
        """Write the rows to `output`, and return how many got tags. `findings` counts labels.

        CSV is marked as UTF-8 `for_excel`, as it always is when the posts came from there.
        """
        if findings is not None and self.topics is None:
            raise InputError("findings need topics")
        # A workbook is copied whole and unchanged, names and private rows included. So those
        # rows may as well get their tags.
        is_copy = format_of(output, format) == "xlsx" and is_xlsx(Path(source.path))
        is_copy &= self.pseudonyms is None
        audience = "any" if is_copy else "unpublished"
        chunks = source.chunks(is_copy, audience=audience, text_alone=self.append)
        added = [*(TOPIC if self.topics is not None else ()), *SUGGESTED]
        added += FINISHED if self.append else ()
        work, tagged = partial(self._answer, model), 0
        shared = ((chunk, model.shared_out(drafts)) for chunk, drafts in self._drafts(chunks))
        with ExitStack() as stack:
            answered = stack.enter_context(closing(_worked_ahead(work, shared)))
            first = list(islice(answered, 1))  # by when the report says what the file is
            for_excel |= source.report.is_from_excel and output != "-"
            original = Path(source.path) if is_copy else None
            writer = stack.enter_context(
                open_writer(output, format, added, original=original, for_excel=for_excel)
            )
            for chunk, answers in chain(first, answered):
                rows, columns = chunk.rows, pl.concat(answer.added for answer in answers)
                if self.pseudonyms:
                    rows = [self.pseudonyms.row(row, source.report.columns) for row in rows]
                writer.add(Tagged(rows, columns, chunk.sheet, chunk.numbers))
                tagged += int((columns["suggested_tags"].list.len() > 0).sum())
                if findings is not None:
                    labels = [label for answer in answers for label in answer.labels]
                    _count(findings, chunk, labels, source.unlisted)
                if progress:
                    progress("Tagging", source.progress)
        return tagged

    def _drafts(self, chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, list[_Draft]]]:
        named, has_column = self.platform or "", False
        is_column = bool(named) and not re.fullmatch(PLATFORM_NAME, named.strip().lower())
        for chunk in chunks:
            platforms = [named] * len(chunk.rows)
            if is_column:
                column = column_named(named, list(set().union(*chunk.rows)))
                has_column |= column is not None
                if not (has_column or chunk.sheet):  # a later sheet may have it
                    break
                platforms = [as_word(row.get(column or named)) for row in chunk.rows]
            yield chunk, list(zip(chunk.outcomes, platforms, strict=True))
        if is_column and not has_column:
            known = ", ".join(PLATFORMS)
            raise InputError(f"there is no platform or column {named!r}; choose from {known}")

    def _answer(self, model: Recommender, rows: list[_Draft]) -> _Answer:
        outcomes, platforms = zip(*rows, strict=True)
        posts = [post if isinstance(post, Post) else Post("") for post in outcomes]
        drafts = [p.but(author=None, created_at=None) for p in posts] if self.text_only else posts
        rank = partial(
            model.rank, k=self.k, min_score=self.min_score, expand=self.expand,
            expansion=self.expansion, decay=self.decay, as_is=not self.append,
        )  # fmt: skip
        found, labels = self._found(model, rank, drafts, platforms)
        added = suggested_columns(found, len(drafts))
        if self.topics is not None:
            pairs = zip(labels, outcomes, strict=True)
            of_posts = [label if isinstance(outcome, Post) else None for label, outcome in pairs]
            added = topic_columns(of_posts).hstack(added)
        if self.append:
            tags = added["confident_tags"].to_list()
            texts = list(map(finished, posts, tags))
            texts = list(map(self.pseudonyms.text, texts)) if self.pseudonyms else texts
            remarks = [
                outcome.reason if isinstance(outcome, LeftOut | Broken) else note
                for outcome, note in zip(outcomes, notes(rank, posts, platforms, tags), strict=True)
            ]
            added = added.with_columns(finished_post=strings(texts), tagging_note=strings(remarks))
        return _Answer(added, labels)

    def _found(
        self, model: Recommender, rank: Rank, drafts: list[Post], platforms: Sequence[str]
    ) -> tuple[pl.DataFrame, list[Label]]:
        topics, rule = self.topics, (self.rule, self.min_confidence)
        decay = self.decay or getattr(model.settings, "decay", 0)
        if topics is None or self.expand or decay or self.platform or self.append:
            labels = [] if topics is None else discovery.discover(model, topics, drafts, *rule)
            if self.platform:
                return ranked_for_platforms(rank, drafts, platforms), labels
            return as_frame(rank(drafts)), labels
        # One deeper list serves both the tags and the topic.
        found = as_frame(ranked := model.rank(drafts, max(self.k, SUGGESTIONS), as_is=True))
        scored = ranked.by_draft(found.select("tag", "score").rows())
        labels = [
            discovery.label_scored(topics, some, *rule, model.gives_probabilities, own)
            for some, own in zip(scored, spellings_of(drafts), strict=True)
        ]
        place = pl.int_range(pl.len()).over("draft")
        return found.filter(place < self.k, pl.col("score") >= self.min_score), labels


def _count(findings: Findings, chunk: Chunk, labels: list[Label], unlisted: bool) -> None:
    """Findings get published, so they count no draft and no private row of a workbook."""
    is_counted = [
        isinstance(outcome, Post) and not why_hidden(row, unlisted)
        for row, outcome in zip(chunk.rows, chunk.outcomes, strict=True)
    ]
    if not findings.total and findings.of_authors is None:
        check_column(chunk.rows_and_posts(), findings.by)
    counted = chunk.only(is_counted).rows_and_posts()
    groups = column_of(counted, findings.by, findings.of_authors)
    findings.add(list(filter(None, counted.posts)), list(compress(labels, is_counted)), groups)


def _worked_ahead(
    work: Callable[[list[_Draft]], _Answer], chunks: Iterable[tuple[Chunk, list[list[_Draft]]]]
) -> Generator[tuple[Chunk, list[_Answer]], None, None]:
    """Every core works on one chunk while the caller writes the last and reads the next."""
    pool = ThreadPoolExecutor(cores())
    try:
        begun = ((chunk, pool.map(work, pieces)) for chunk, pieces in chunks)
        ahead = next(begun, None)
        while ahead:
            (chunk, answers), ahead = ahead, next(begun, None)
            yield chunk, list(answers)
    finally:
        pool.shutdown(cancel_futures=True)
