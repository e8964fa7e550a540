"""JSON Lines, written as the rows come."""

from typing import BinaryIO

from tagsmith.export.tagged import Tagged, added_names, to_json, utf8


class JsonLines:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._taken: set[str] = set()

    def add(self, batch: Tagged) -> None:
        self._taken.update(n for n in set().union(*batch.rows) if n.startswith("suggested_"))
        tags_name, scores_name = added_names(self._taken)
        lines = (
            utf8(to_json({**row, tags_name: tags, scores_name: scores}) + "\n")
            for row, tags, scores in batch.each()
        )
        self._file.write(b"".join(lines))
        self._file.flush()

    def finish(self) -> None:
        pass
