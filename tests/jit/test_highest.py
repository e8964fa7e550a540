import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagsmith.jit.highest import RANKED, SPARE, keep_highest, sort_few

highest = numba.njit(lambda values, count, best: keep_highest(values, count, best))
sort = numba.njit(lambda values, count, order: sort_few(values, count, order))
number = st.sampled_from([-1.0, 0.0, 0.5]) | st.floats(0, 1e6, width=32)
numbers = st.integers(0, 3 * SPARE).flatmap(lambda n: st.lists(number, min_size=n, max_size=n))


def with_room(values):
    return np.array([*values, *[1e9] * SPARE], np.float32), len(values)


highest(*with_room([]), np.zeros(1, RANKED))  # compiled before any deadline runs
sort(*with_room([]), np.zeros(0, np.int32))


@given(numbers, st.integers(1, 40))
def test_the_highest_are_kept_and_the_first_of_equals(values, room):
    best = np.zeros(room, RANKED)
    kept = best[: highest(*with_room(values), best)]
    order = sorted((i for i, v in enumerate(values) if v >= 0), key=lambda i: -values[i])
    assert sorted(kept["item"]) == sorted(order[:room])
    assert kept["value"].tolist() == [values[i] for i in kept["item"]]


@given(numbers)
def test_a_few_are_sorted_and_equals_keep_their_order(values):
    order = np.zeros(len(values), np.int32)
    sort(*with_room(values), order)
    assert order.tolist() == sorted(range(len(values)), key=lambda i: -values[i])
