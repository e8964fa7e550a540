"""Columns of numbers: adding to them faster than `array.extend`, and reading them in pieces."""

import struct
from array import array
from collections.abc import Iterable, Sequence, Sized
from itertools import accumulate
from typing import Any

import numpy as np

from tagsmith.support.arrays import Array
from tagsmith.support.state import Pieces


def extend(column: "array[Any]", values: Sequence[float]) -> None:
    """With Python's numbers."""
    column.frombytes(struct.pack(f"{len(values)}{column.typecode}", *values))


def extend_bounds(bounds: "array[int]", runs: Iterable[Sized]) -> None:
    """With where each run ends, if they follow those before."""
    extend(bounds, list(accumulate(map(len, runs), initial=bounds[-1]))[1:])


def fill(column: "array[Any]", values: Array) -> None:
    """With NumPy's."""
    column.frombytes(np.ascontiguousarray(values, column.typecode).view(np.uint8).data)


def picked(column: "array[Any]", rows: Array) -> Pieces:
    """The values in some rows."""
    return Pieces.of(rows, lambda some: np.asarray(column)[some])


def lengths_of(bounds: "array[int]", rows: Array) -> Pieces:
    """Of some rows' runs."""

    def lengths(some: Array) -> Array:
        return (np.asarray(bounds)[some + 1] - np.asarray(bounds)[some]).astype(np.int32)

    return Pieces.of(rows, lengths)


def total_length(bounds: "array[int]", rows: Array) -> int:
    """Of all those runs."""
    return sum(int(piece.sum(dtype=np.int64)) for piece in lengths_of(bounds, rows).arrays)
