"""Using more than one core."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """Another thread makes each item while the one before is in use, as kernels free the GIL."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def shared_out(items: list[Item], least: int, most: int) -> list[list[Item]]:
    """In order, as lists of about the same length for each core to take as many of."""
    count = cores() * (len(items) // (cores() * most) + 1)
    size, starts = max(math.ceil(len(items) / count), least), [0]
    while starts[-1] < len(items):
        # The first are shorter, or all threads would want the GIL at the same moments.
        starts.append(starts[-1] + max(size * min(len(starts), cores()) // cores(), least))
    return [items[start:end] for start, end in pairwise(starts)]


def cores() -> int:
    """How many this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
