"""A file of posts."""

import os
import warnings
from collections.abc import Iterable, Iterator

from tagsmith.errors import InputError
from tagsmith.post import Post
from tagsmith.sources.columns import Options
from tagsmith.sources.files.formats import read_chunks
from tagsmith.sources.files.stream import Stream, open_stream
from tagsmith.sources.report import Report, total
from tagsmith.sources.rows import BATCH_ROWS, Batch, RowReader

Location = str | os.PathLike[str]


class PostFile:
    """A file, or "-" for standard input, that opens when it is read. See `read_posts`."""

    def __init__(
        self,
        path: Location,
        *,
        text: str | None = None,
        author: str | None = None,
        time: str | None = None,
        id: str | None = None,
        day_first: bool | None = None,
        encoding: str | None = None,
    ) -> None:
        self.path = os.fspath(path)
        self.report = Report("standard input" if self.path == "-" else self.path)
        self._options = Options(text, author, time, id, day_first)
        self._encoding = encoding
        self._stream: Stream | None = None

    def __iter__(self) -> Iterator[Post]:
        for batch in self.batches():
            yield from filter(None, batch.posts)

    @property
    def progress(self) -> float | None:
        """The fraction of the file that has been read; None for a pipe."""
        if self._stream is None:
            return 0.0 if os.path.isfile(self.path) else None  # noqa: PTH113
        return self._stream.progress

    def batches(self) -> Iterator[Batch]:
        """Every row with its post, some at a time. Each reading starts a new report."""
        if self._stream is not None:
            self.report = Report(self.report.name)
        report = self.report
        try:
            with open_stream(self.path) as self._stream:
                chunks = read_chunks(self._stream, self._encoding, self._options, report)
                for batch in RowReader(self._options, report).batches(chunks):
                    if report.rows >= BATCH_ROWS:
                        _refuse_if_mostly_broken(report)
                    yield batch
            _refuse_if_mostly_broken(report)
            if not report.rows:
                raise InputError("the file has no rows below its header")
        except InputError as error:
            raise InputError(f"{report.name}: {error}") from None


def read_posts(
    path_or_paths: Location | Iterable[Location],
    *,
    text: str | None = None,
    author: str | None = None,
    time: str | None = None,
    id: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> Iterator[Post]:
    """Every public post of CSV, JSON Lines or Parquet files, in order, reposts flagged.

    `text`, `author`, `time` and `id` name columns that lack a usual name. `day_first` says how to
    read 01/02/2024. Rows that were broken or read only in part get one warning, at the end.
    """
    paths = [path_or_paths] if isinstance(path_or_paths, str | os.PathLike) else path_or_paths
    troubled = []
    for path in paths:
        file = PostFile(
            path, text=text, author=author, time=time, id=id, day_first=day_first, encoding=encoding
        )
        yield from file
        if file.report.broken or file.report.incomplete:
            troubled.append(file.report.summary())
    if troubled:
        warnings.warn("\n".join(troubled), stacklevel=2)


def _refuse_if_mostly_broken(report: Report) -> None:
    broken = total(report.broken)
    if broken > report.rows / 2:
        raise InputError(
            f"{broken:,} of {report.rows:,} rows are broken, read as {report.format}: "
            f"{report.explain(report.broken)}"
        )
