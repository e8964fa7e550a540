from typing import NamedTuple

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagsmith.jit import clear, inline, lightened, viewed
from tagsmith.support.arrays import record

PAIR = record(number="f4", other="f4")


class Parts(NamedTuple):
    rows: np.ndarray
    pairs: np.ndarray
    step: int


@numba.njit
def sum_between(numbers, start, stop):
    span, total = lightened(numbers), 0
    for row in span[start:stop]:
        total += row[0] + row[-1]
    return total, len(span[start:]), len(span[:stop])


@settings(deadline=None)
@given(st.integers(0, 6), st.integers(-9, 9), st.integers(-9, 9))
def test_slices_and_loops_are_as_in_python(rows, start, stop):
    numbers = 2 ** np.arange(3 * rows).reshape(rows, 3)
    total = numbers[start:stop, [0, -1]].sum()
    assert sum_between(numbers, start, stop) == (total, len(numbers[start:]), len(numbers[:stop]))


def test_a_reference_reads_and_writes_the_callers_arrays():
    @inline
    def change(parts):
        parts.rows[1, 2] += parts.rows[0][-1] * parts.step + parts.rows.shape[1]
        parts.pairs[0] = parts.pairs[2]
        viewed(parts.pairs, np.float32)[1] = len(viewed(parts.pairs[1], np.int16))
        clear(parts.pairs[1])
        clear(parts.rows[:1])

    parts = Parts(np.arange(6).reshape(2, 3), np.array([(1, 2), (3, 4), (5, 6)], PAIR), 10)
    numba.njit(lambda parts: change(lightened(parts)))(parts)
    assert parts.rows.tolist() == [[0, 0, 0], [3, 4, 28]]
    assert parts.pairs.tolist() == [(5, 4), (0, 0), (5, 6)]


@pytest.mark.parametrize("place", [(2, 0), (0, 3), (-1, 0)])
def test_with_bounds_checks_an_index_outside_or_from_the_end_is_an_error(place):
    read = numba.njit(lambda numbers, i, j: lightened(numbers)[i, j], boundscheck=True)
    with pytest.raises(IndexError):
        read(np.zeros((2, 3)), *place)
