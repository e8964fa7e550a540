"""The ranker's network, forwards. One draft at a time stays in the cache."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from tagsmith.jit import inline, kernel, quick_exp, viewed
from tagsmith.jit.simd import (
    WIDTH,
    Vector,
    add_pair_products,
    as_float_vector,
    load,
    spread,
    store,
    sum_of,
    where,
)
from tagsmith.support.arrays import Array, aligned_zeros

WIDTHS = FIRST, SECOND, _ = 48, 32, 1
BLOCK = 8  # rows that are multiplied at once, as that many sums keep a CPU's multipliers busy
UNIT = 1 / 2048  # inputs come as 16-bit multiples of this, which multiply twice as fast as floats
LARGEST = 2**15 - 1
assert FIRST % WIDTH == SECOND % WIDTH == 0


class Inputs(NamedTuple):
    """By draft. Those signals that all its candidates share cost the network a row, not a block."""

    of_draft: Array
    of_candidate: Array
    counts: Array  # of its candidates


class Parameters(NamedTuple):
    """Views of one array, so that an optimiser treats them as one."""

    weights_0: Array
    weights_1: Array
    weights_2: Array
    biases_0: Array
    biases_1: Array
    biases_2: Array

    @classmethod
    def zeros(cls, signals: int) -> tuple[Array, Self]:
        shapes = [*pairwise([signals, *WIDTHS]), *zip(WIDTHS)]
        whole, views = _views_of_one(shapes)
        return whole, cls(*views)


class Network(NamedTuple):
    """`Parameters`, with the weights of a candidate's signals in 16 bits."""

    of_draft: Array
    pairs: Array  # each two signals' weights share 32 bits
    steps: Array  # what 1 in a sum of their products is worth
    biases_0: Array
    weights_1: Array
    biases_1: Array
    weights_2: Array
    biases_2: Array

    @classmethod
    def of(cls, parameters: Parameters, shared: int, centre: Array) -> Self:
        """The first `shared` inputs are the draft's. The biases were for inputs less `centre`."""
        weights_0, weights_1, weights_2, biases_0, biases_1, biases_2 = parameters
        own, sizes = weights_0[shared:], np.abs(weights_0[shared:])
        # No weight may pass 16 bits, and no sum 32.
        steps = np.maximum(sizes.max(axis=0), sizes.sum(axis=0) / 1.9) / LARGEST + np.float32(1e-30)
        whole = np.rint(own / steps).astype(np.int16)
        if len(whole) % 2:  # the last pair overlaps the one before
            whole = np.insert(whole, -1, 0, axis=0)
        pairs = aligned_zeros((len(whole) // 2, FIRST), np.int32)
        pairs.view(np.int16)[:, ::2], pairs.view(np.int16)[:, 1::2] = whole[::2], whole[1::2]
        first = weights_0[:shared], pairs, steps * np.float32(UNIT), biases_0 - centre @ weights_0
        return cls(*first, weights_1, biases_1, weights_2, biases_2)


class Layers(NamedTuple):
    """For one draft: what its own signals add to the first layer, and each candidate's values."""

    biases: Array
    first: Array
    second: Array
    output: Array

    @classmethod
    def room_for(cls, candidates: int) -> Self:
        assert candidates % BLOCK == 0
        shapes = (FIRST,), (candidates, FIRST), (candidates, SECOND), (candidates,)
        return cls(*_views_of_one(shapes)[1])


def _views_of_one(shapes: Sequence[tuple[int, ...]]) -> tuple[Array, list[Array]]:
    """An array of zeros, and parts of it that each start on a cache line."""
    starts = [0, *accumulate(-(-math.prod(shape) // WIDTH) * WIDTH for shape in shapes)]
    whole = aligned_zeros((starts[-1],), np.float32)
    parts = zip(shapes, starts, strict=False)
    return whole, [np.ndarray(shape, np.float32, whole, 4 * start) for shape, start in parts]


NO_NETWORK = Network.of(Parameters.zeros(2)[1], 0, np.zeros(2, np.float32))  # where none is asked


@kernel
def predict(inputs: Inputs, network: Network, layers: Layers, out: Array) -> None:
    """Write each draft's probabilities."""
    for i, count in enumerate(inputs.counts):
        forwards(inputs.of_draft[i], inputs.of_candidate[i], count, network, layers, out[i])


@inline
def forwards(
    of_draft: Array, of_candidate: Array, count: int, network: Network, layers: Layers, out: Array
) -> None:
    """Write the probabilities of `count` candidates, and 0 for the other places."""
    for j in range(0, FIRST, WIDTH):
        bias = load(network.biases_0, j)
        for k, signal in enumerate(of_draft):
            bias += load(network.of_draft[k], j) * (np.float32(signal) * np.float32(UNIT))
        store(layers.biases, j, bias)
    for i in range(0, count, BLOCK):
        for j in range(0, FIRST, WIDTH):
            bias, step = load(layers.biases, j), load(network.steps, j)
            for at, total in enumerate(_whole_products(of_candidate[i:], network.pairs, j)):
                store(layers.first[i + at], j, _rectified(as_float_vector(total) * step + bias))
    for i in range(0, count, BLOCK):
        for j in range(0, SECOND, WIDTH):
            for at, total in enumerate(products(layers.first, False, i, network.weights_1, j)):
                store(layers.second[i + at], j, _rectified(total + load(network.biases_1, j)))
    for i in range(count):
        logit = spread(np.float32(0))
        for j in range(0, SECOND, WIDTH):
            logit += load(layers.second[i], j) * load(network.weights_2, j)
        out[i] = sum_of(logit) + network.biases_2[0]
    for i in range(len(out)):
        out[i] = (
            np.float32(1) / (np.float32(1) + quick_exp(-out[i])) if i < count else np.float32(0)
        )


@inline
def products(left: Array, is_turned: bool, row: int, right: Array, column: int) -> tuple[Any, ...]:
    """`BLOCK` rows and `WIDTH` columns of the product, with `left` or with its transpose."""
    x, width = viewed(left, np.float32), left.shape[1]
    at, n, onward = (row, 1, width) if is_turned else (row * width, width, 1)
    a = b = c = d = e = f = g = h = spread(np.float32(0))
    for weights in right:
        y = load(weights, column)
        a, b, c = a + y * x[at], b + y * x[at + n], c + y * x[at + 2 * n]
        d, e, f = d + y * x[at + 3 * n], e + y * x[at + 4 * n], f + y * x[at + 5 * n]
        g, h, at = g + y * x[at + 6 * n], h + y * x[at + 7 * n], at + onward
    return a, b, c, d, e, f, g, h


@inline
def _whole_products(left: Array, pairs: Array, column: int) -> tuple[Any, ...]:
    """The same of 16-bit numbers, for the first rows."""
    n = left.shape[1]
    a = b = c = d = e = f = g = h = spread(np.int32(0))
    for k, weights in enumerate(pairs):
        y, at = load(weights, column), min(2 * k, n - 2)
        a, b = add_pair_products(a, y, left, at), add_pair_products(b, y, left, at + n)
        c, d = add_pair_products(c, y, left, at + 2 * n), add_pair_products(d, y, left, at + 3 * n)
        e, f = add_pair_products(e, y, left, at + 4 * n), add_pair_products(f, y, left, at + 5 * n)
        g, h = add_pair_products(g, y, left, at + 6 * n), add_pair_products(h, y, left, at + 7 * n)
    return a, b, c, d, e, f, g, h


@inline
def _rectified(vector: Vector) -> Vector:
    return where(vector > 0, vector, 0)
