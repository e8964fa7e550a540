"""A store's posts, read as a file's are."""

from collections.abc import Iterator

from tagsmith.post import in_chunks
from tagsmith.sources.chunks import BATCH_ROWS, Chunk, row_of
from tagsmith.sources.report import Report


def stored_chunks(location: str, report: Report) -> Iterator[Chunk]:
    from tagsmith.store import Store

    report.format, first = "store", 1
    with Store(location) as store:
        for posts in in_chunks(store.posts(), BATCH_ROWS):
            yield Chunk(list(map(row_of, posts)), range(first, first + len(posts)), list(posts))
            first += len(posts)
