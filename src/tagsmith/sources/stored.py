"""A store's posts, read as a file's are."""

from collections.abc import Iterator

from tagsmith.sources.chunks import Chunk, numbered_batches, row_of
from tagsmith.sources.report import Report


def stored_chunks(location: str, report: Report) -> Iterator[Chunk]:
    from tagsmith.store import Store

    report.format = "store"
    with Store(location) as store:
        for posts, numbers in numbered_batches(store.posts()):
            yield Chunk(list(map(row_of, posts)), numbers, list(posts))
