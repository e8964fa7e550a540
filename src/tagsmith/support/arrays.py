"""NumPy arrays that grow, and small things done with them."""

import math
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
Record = Any  # one row of a structured array; compiled code reads its fields as attributes

CACHE_LINE = 64  # bytes


def record(**fields: Any) -> np.dtype[Any]:
    """The type of a structured array's rows."""
    return np.dtype(list(fields.items()), align=True)


def in_whole_lines(kind: np.dtype[Any]) -> np.dtype[Any]:
    """The same record, padded so that each starts on a cache line if the first does."""
    fields = {name: kind[name] for name in kind.names or ()}
    return record(**fields, padding=("u1", -kind.itemsize % CACHE_LINE))


def aligned_zeros(shape: tuple[int, ...], kind: Any) -> Array:
    """They start on a cache line, so that no vector straddles two."""
    raw = np.zeros(math.prod(shape) * np.dtype(kind).itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(shape, kind, raw, -raw.ctypes.data % CACHE_LINE)


def grown(array: Array, size: int) -> Array:
    """`array` if it has `size` rows, else a copy with zeros after it and room to spare."""
    if len(array) >= size:
        return array
    larger = aligned_zeros((max(size, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)].view(np.uint8)[:] = array.view(np.uint8)  # quicker than by field
    return larger


def runs(starts: Array, counts: Array) -> Array:
    """The indices of `counts[i]` rows from each `starts[i]`, one run after another."""
    offsets = np.repeat(starts - (counts.cumsum() - counts), counts)
    return offsets + np.arange(len(offsets))


def unit(vectors: Array) -> Array:
    """Rows scaled to length 1, so that their products are cosines."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
