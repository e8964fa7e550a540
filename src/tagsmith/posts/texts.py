"""A table's texts, as one run of UTF-8."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from tagsmith.errors import ModelFileError
from tagsmith.posts.columns import extend_bounds, fill, lengths_of, total_length
from tagsmith.support.arrays import Array
from tagsmith.support.state import Pieces, in_pieces


class Texts:
    """Those of a file stay where they lie, until `own` copies them."""

    def __init__(self, utf8: Array | Pieces, lengths: Array) -> None:
        self._bounds = array("q", [0])
        fill(self._bounds, lengths.cumsum(dtype=np.int64))
        self._utf8: bytearray | memoryview = bytearray()
        if isinstance(utf8, Pieces):
            for piece in utf8.arrays:
                self.own().extend(piece.data)
        else:
            self._utf8 = utf8.data

    def own(self) -> bytearray:
        """The bytes, in memory that can grow."""
        if isinstance(self._utf8, memoryview):
            self._utf8 = bytearray(self._utf8)
        return self._utf8

    def of(self, rows: Iterable[int]) -> list[str]:
        """The texts of some rows."""
        utf8, bounds = self._utf8, self._bounds
        try:
            return [str(utf8[bounds[r] : bounds[r + 1]], "utf-8", "surrogatepass") for r in rows]
        except UnicodeDecodeError:  # to check them all on loading would double its time
            raise ModelFileError("the model is damaged: a post's text is not UTF-8") from None

    def extend(self, encoded: Sequence[bytes]) -> None:
        """Add rows."""
        self.own().extend(b"".join(encoded))
        extend_bounds(self._bounds, encoded)

    def only(self, rows: Array) -> tuple[Pieces, Pieces]:
        """The bytes of these rows, and their lengths."""
        shape, pieces = (total_length(self._bounds, rows),), map(self._joined, in_pieces(rows))
        return Pieces(np.dtype(np.uint8), shape, pieces), lengths_of(self._bounds, rows)

    def _joined(self, rows: Array) -> Array:
        is_apart = np.diff(rows) != 1  # neighbours are copied together
        edges = rows[np.r_[True, is_apart]], rows[np.r_[is_apart, True]] + 1
        spans = map(slice, *(np.asarray(self._bounds)[each].tolist() for each in edges))
        return np.frombuffer(b"".join(map(self._utf8.__getitem__, spans)), np.uint8)
