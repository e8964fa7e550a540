"""Rows into posts, for files and frames alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tagsmith.errors import InputError
from tagsmith.post import LONGEST_POST, Post, spellings_of
from tagsmith.sources import cells
from tagsmith.sources.columns import Choice, Columns, Options, written
from tagsmith.sources.report import Report, count
from tagsmith.sources.spool import Spool
from tagsmith.sources.times import as_time, day_orders
from tagsmith.text.keys import has_sign

Row = dict[str, Any]

BATCH_ROWS = 2_000


class Batch(NamedTuple):
    """Rows as they were given, and for each its post, or None if it has no usable one."""

    rows: list[Row]
    posts: list[Post | None]


@dataclass
class Chunk:
    """Rows on their way to a batch: where each begins, and by that, why some are broken."""

    rows: list[Row]
    lines: Sequence[int]
    problems: dict[int, str] = field(default_factory=dict)

    def sound_rows(self) -> list[Row]:
        numbered = zip(self.lines, self.rows, strict=True)
        return [row for line, row in numbered if line not in self.problems]


class RowReader:
    """Reads the rows of one table, and accounts for each in the report."""

    def __init__(self, options: Options, report: Report) -> None:
        self._columns = Columns(options)
        self._report = report
        self._time: Choice = ()
        self._two_way_date: str | None = None
        report.day_first = options.day_first

    def batches(self, chunks: Iterable[Chunk]) -> Iterator[Batch]:
        # After a date like 01/02/2024, rows wait on disk until one like 13/02/2024 comes.
        with Spool[Chunk]() as waiting:
            for chunk in chunks:
                self._study(chunk.sound_rows())
                if self._two_way_date:
                    waiting.add(chunk)
                else:
                    yield from map(self._batch, waiting.drain())
                    yield self._batch(chunk)
        if self._two_way_date:
            raise InputError(
                f"{self._two_way_date!r} in column {self._time[0]!r} could be day first or month "
                "first, and no row settles it; give --day-first or --month-first "
                "(day_first= in Python)"
            )

    def _study(self, rows: list[Row]) -> None:
        if not rows:
            return
        self._columns.study(rows)
        found = self._columns.found
        self._time = found.get("time") or self._columns.unreadable_time(rows)
        self._report.columns = {role: " + ".join(map(str, found[role])) for role in found}
        if "time" in found and self._report.day_first is None:
            self._find_day_order(written(row, self._time) for row in rows)

    def _find_day_order(self, times: Iterable[str]) -> None:
        for time in times:
            orders = day_orders(time)
            if len(orders) == 1:
                self._report.day_first, self._two_way_date = orders.pop(), None
                return
            if orders:
                self._two_way_date = self._two_way_date or time

    def _batch(self, chunk: Chunk) -> Batch:
        report = self._report
        column = {role: choice[0] for role, choice in self._columns.found.items()}
        posts: list[Post | None] = []
        for line, row in zip(chunk.lines, chunk.rows, strict=True):
            if line in chunk.problems:
                count(report.broken, chunk.problems[line], line)
                posts.append(None)
            else:
                posts.append(self._post(row, line, column))
        usable = [post for post in posts if post is not None]
        _prefer_written_tags([post for post in usable if post.given_tags])
        report.rows += len(posts)
        report.posts += len(usable)
        report.reposts += sum(post.is_repost for post in usable)
        return Batch(chunk.rows, posts)

    def _post(self, row: Row, line: int, column: dict[str, str]) -> Post | None:
        report = self._report
        if "visibility" in column and not cells.is_public(row.get(column["visibility"])):
            count(report.left_out, "not public", line)
            return None
        text = self._text(row, line, column["text"])
        if text is None:
            return None
        post = Post(text, is_repost=text.startswith("RT @"))
        if "hashtags" in column and (listed := row.get(column["hashtags"])) is not None:
            tags = cells.as_tags(listed)
            post = Post(text, is_repost=post.is_repost, tags=tags) if tags else post
        if not post.given_tags and (not text or text.isspace()):
            count(report.left_out, "no text", line)
            return None
        if "author" in column:
            post.author = self._key(row, line, column["author"], "author")
        if "id" in column:
            post.id = self._key(row, line, column["id"], "id")
        if "lang" in column:
            post.lang = cells.well_formed(cells.as_word(row.get(column["lang"]))).lower() or None
        if "repost" in column and cells.is_set(row.get(column["repost"])):
            post.is_repost = True
        if self._time and (time := written(row, self._time)):
            post.created_at = as_time(time, report.day_first)
            if post.created_at is None:
                count(report.incomplete, f"unreadable time in {self._time[0]!r}", line)
        return post

    def _text(self, row: Row, line: int, name: str) -> str | None:
        text = row.get(name)
        if name not in row:
            problem = f"no {name!r} field"
        elif not isinstance(text, str):
            if text is None or isinstance(text, int | float):
                return cells.as_word(text)
            problem = f"{name!r} is not text"
        elif len(text) > LONGEST_POST:
            problem = f"text longer than {LONGEST_POST:,} characters"
        else:
            return cells.as_text(text)
        count(self._report.broken, problem, line)
        return None

    def _key(self, row: Row, line: int, name: str, role: str) -> str | None:
        key = cells.as_key(row.get(name))
        if key is None:  # many ids round to the same number, and would pass for edits of one post
            count(self._report.incomplete, f"{role} rounded by a spreadsheet", line)
        return key or None


def _prefer_written_tags(posts: list[Post]) -> None:
    """A hashtags column loses the authors' spelling, so it counts only where the text has none."""
    signed = [post for post in posts if has_sign(post.text)]
    if signed:
        in_text = spellings_of([Post(post.text) for post in signed])
        for post, tags in zip(signed, in_text, strict=True):
            if tags:
                post.given_tags = None
