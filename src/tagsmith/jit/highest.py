"""Choosing the few highest of many values."""

import numpy as np

from tagsmith.jit.decorators import inline
from tagsmith.jit.simd import WIDTH, bits_of, count_bits, load, spread, store, trailing_zeros
from tagsmith.support.arrays import Array, record

RANKED = record(value="f4", item="i4")
SPARE = 4 * WIDTH  # values are read so many at a time


@inline
def keep_best(best: Array, count: int, value: float, item: int) -> int:
    """Offer an item to a list of the highest values, and return the list's length."""
    if count == len(best) and value <= best[count - 1].value:
        return count
    at = min(count, len(best) - 1)
    while at > 0 and best[at - 1].value < value:
        best[at].value, best[at].item = best[at - 1].value, best[at - 1].item
        at -= 1
    best[at].value, best[at].item = value, item
    return min(count + 1, len(best))


@inline
def keep_highest(values: Array, count: int, best: Array) -> int:
    """Fill `best` with the highest of `count` values, none negative, and their places, unsorted.

    `values` must have `SPARE` more places.
    """
    _pad(values, count)
    # Counting vectorises, so the bar is found by halving. Floats have the order of their bits.
    bar, bit, enough = 0, 1 << 30, count
    while bit and enough > len(best):
        trial, reaching = np.int32(bar | bit).view(np.float32), 0
        for at in range(0, count, SPARE):
            reaching += count_bits(_reaching(values, at, trial))
        if reaching >= len(best):
            bar, enough = bar | bit, reaching
        bit >>= 1
    least, kept, tied = np.int32(bar).view(np.float32), 0, len(best)
    if enough > len(best):  # of equals, the first are kept
        for at in range(0, count, WIDTH):
            tied -= count_bits(bits_of(load(values, at) > least))
    for at in range(0, count, SPARE):
        places = _reaching(values, at, least)
        while places:
            item, places = at + trailing_zeros(places), places & places - 1
            tied -= values[item] == least
            if tied >= 0 or values[item] > least:
                best[kept].value, best[kept].item, kept = values[item], item, kept + 1
    return kept


@inline
def sort_few(values: Array, count: int, order: Array) -> None:
    """Write the places of `count` values, the highest first. Equals keep their order.

    It counts those that go before each, with no branch. `values` must have `SPARE` more places.
    """
    _pad(values, count)
    for i in range(count):
        value, start, before = values[i], i - i % WIDTH, (1 << i % WIDTH) - 1
        rank = count_bits(bits_of(load(values, start) >= value) & before)
        rank += count_bits(bits_of(load(values, start) > value) & ~before)
        for at in range(0, start, WIDTH):
            rank += count_bits(bits_of(load(values, at) >= value))
        for at in range(start + WIDTH, count, WIDTH):
            rank += count_bits(bits_of(load(values, at) > value))
        order[rank] = i


@inline
def _pad(values: Array, count: int) -> None:
    for at in range(count, count + SPARE, WIDTH):
        store(values, at, spread(np.float32(-1)))


@inline
def _reaching(values: Array, start: int, least: np.float32) -> int:
    """A bit for each of 64 values."""
    places = 0
    for at in range(0, SPARE, WIDTH):
        places |= bits_of(load(values, start + at) >= least) << at
    return places
