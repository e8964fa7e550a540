"""The ranker's network, forwards and backwards. One draft at a time stays in the cache."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from tagsmith.jit import inline, kernel, quick_exp, viewed
from tagsmith.jit.simd import WIDTH, Vector, load, spread, store, where
from tagsmith.support.arrays import Array, aligned_zeros

WIDTHS = FIRST, SECOND, _ = 48, 32, 1
BLOCK = 8  # rows that are multiplied at once
UNIT = 1 / 2048  # inputs come as 16-bit multiples of this, which halves the examples' memory
ORDER_WEIGHT = 6.0  # of getting a draft's order right, beside each probability
COSTLY = 0.06  # a wrong tag that is less likely is never recommended, so its cost fades
assert FIRST % WIDTH == SECOND % WIDTH == 0


class Inputs(NamedTuple):
    """By draft. Those signals that all its candidates share cost the network a row, not a block."""

    of_draft: Array
    of_candidate: Array
    counts: Array  # of its candidates


class Examples(NamedTuple):
    """`Inputs`, and what should come of them."""

    of_draft: Array
    of_candidate: Array
    counts: Array
    targets: Array  # by draft and candidate: the probability that the author uses it
    costs: Array  # beside them: how many examples its log loss counts for
    worth: Array  # by draft: the share of its tags that one right candidate is

    @classmethod
    def zeros(cls, drafts: int, candidates: int, of_draft: int, of_candidate: int) -> Self:
        return cls(
            np.zeros((drafts, of_draft), np.int16),
            np.zeros((drafts, candidates, of_candidate), np.int16),
            np.zeros(drafts, np.int32),
            np.zeros((drafts, candidates), np.float32),
            np.ones((drafts, candidates), np.uint8),
            np.zeros(drafts, np.float32),
        )

    @property
    def inputs(self) -> Inputs:
        return Inputs(*self[:3])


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


class Layers(NamedTuple):
    """For one draft: its own signals, what they add to the first layer, and each candidate's."""

    shared: Array
    biases: Array
    inputs: Array
    first: Array
    second: Array
    output: Array

    @classmethod
    def room_for(cls, inputs: Inputs) -> Self:
        _, candidates, signals = inputs.of_candidate.shape
        assert candidates % BLOCK == 0 and signals >= BLOCK
        shapes = (
            (inputs.of_draft.shape[1],),
            (FIRST,),
            *((candidates, n) for n in (signals, *WIDTHS)),
        )
        return cls(*_views_of_one(shapes)[1])


def _views_of_one(shapes: Sequence[tuple[int, ...]]) -> tuple[Array, list[Array]]:
    """An array of zeros, and parts of it that each start on a cache line."""
    starts = [0, *accumulate(-(-math.prod(shape) // WIDTH) * WIDTH for shape in shapes)]
    whole = aligned_zeros((starts[-1],), np.float32)
    parts = zip(shapes, starts, strict=False)
    return whole, [np.ndarray(shape, np.float32, whole, 4 * start) for shape, start in parts]


@kernel
def predict(inputs: Inputs, centre: Array, network: Parameters, layers: Layers, out: Array) -> None:
    """Write each candidate's probability, and 0 for an empty place."""
    for draft, count in enumerate(inputs.counts):
        _forwards(inputs, draft, centre, network, layers)
        for candidate in range(out.shape[1]):
            out[draft, candidate] = layers.output[candidate, 0] if candidate < count else 0


@kernel
def add_gradients(
    inputs: Inputs,
    targets: Array,
    costs: Array,
    worth: Array,
    drafts: Array,
    centre: Array,
    network: Parameters,
    turned: Array,  # the second layer's weights, transposed
    layers: Layers,
    errors: Layers,
    total: Parameters,
) -> None:
    """Of the loss on these drafts."""
    shared = len(layers.shared)
    for draft in drafts:
        rows, count = _forwards(inputs, draft, centre, network, layers), inputs.counts[draft]
        _errors(
            targets[draft][:count], costs[draft], worth[draft], layers.output, errors.output[:rows]
        )
        for i in range(rows):
            error = errors.output[i, 0]
            total.biases_2[0] += error
            for j in range(0, SECOND, WIDTH):
                _add(total.weights_2, j, load(layers.second[i], j) * error)
                store(errors.second[i], j, load(network.weights_2, j) * error)
            for j in range(0, FIRST, WIDTH):
                store(errors.first[i], j, spread(np.float32(0)))
        first, second = errors.first[:rows], errors.second[:rows]
        _backwards(layers.first, layers.second, second, total.weights_1, total.biases_1)
        _add_product(second, False, turned, first)
        for j in range(0, FIRST, WIDTH):
            store(errors.biases, j, spread(np.float32(0)))
        _backwards(layers.inputs, layers.first, first, total.weights_0[shared:], errors.biases)
        for j in range(0, FIRST, WIDTH):
            _add(total.biases_0, j, load(errors.biases, j))
            for k in range(shared):
                _add(total.weights_0[k], j, load(errors.biases, j) * layers.shared[k])


@inline
def _forwards(
    inputs: Inputs, draft: int, centre: Array, network: Parameters, layers: Layers
) -> int:
    """Return the rows that were worked out: the candidates, and the rest of their block."""
    shared, rows = len(layers.shared), -(-inputs.counts[draft] // BLOCK) * BLOCK
    for k in range(shared):
        layers.shared[k] = np.float32(inputs.of_draft[draft, k]) * np.float32(UNIT) - centre[k]
    for j in range(0, FIRST, WIDTH):
        bias = load(network.biases_0, j)
        for k in range(shared):
            bias += load(network.weights_0[k], j) * layers.shared[k]
        store(layers.biases, j, bias)
    own, own_centre = inputs.of_candidate[draft], centre[shared:]
    for i in range(rows):
        for k in range(len(own_centre)):
            layers.inputs[i, k] = np.float32(own[i, k]) * np.float32(UNIT) - own_centre[k]
    _layer(layers.inputs, network.weights_0[shared:], layers.biases, layers.first[:rows])
    _layer(layers.first, network.weights_1, network.biases_1, layers.second[:rows])
    for i in range(rows):
        logit = network.biases_2[0]
        for j in range(SECOND):
            logit += layers.second[i, j] * network.weights_2[j, 0]
        layers.output[i, 0] = np.float32(1) / (np.float32(1) + quick_exp(-logit))
    return rows


@inline
def _layer(inputs: Array, weights: Array, biases: Array, out: Array) -> None:
    for i in range(len(out)):
        for j in range(0, len(biases), WIDTH):
            store(out[i], j, load(biases, j))
    _add_product(inputs, False, weights, out)
    for i in range(len(out)):
        for j in range(0, len(biases), WIDTH):
            store(out[i], j, where(load(out[i], j) > 0, load(out[i], j), 0))


@inline
def _errors(targets: Array, costs: Array, worth: float, output: Array, out: Array) -> None:
    """Log loss calibrates each probability. Cross-entropy over a draft's probabilities, scaled to
    sum to 1, sharpens their order, and has the same optimum."""
    total, rights = 1e-12, 0.0
    for i, target in enumerate(targets):
        total, rights = total + output[i, 0], rights + target
    for i in range(len(out)):
        p, target = (
            (output[i, 0], targets[i]) if i < len(targets) else (np.float32(0), np.float32(0))
        )
        order = (1 - p) * (p * rights / total - target)
        cost = 1 + (costs[i] - 1) * p * p / (p * p + COSTLY * COSTLY)
        out[i, 0] = cost * (p - target) + ORDER_WEIGHT * worth * order


@inline
def _backwards(inputs: Array, outputs: Array, errors: Array, weights: Array, biases: Array) -> None:
    """Add to one layer's gradients."""
    for i in range(len(errors)):
        for j in range(0, len(biases), WIDTH):
            store(errors[i], j, where(load(outputs[i], j) > 0, load(errors[i], j), 0))
            _add(biases, j, load(errors[i], j))
    _add_product(inputs, True, errors, weights)


@inline
def _add_product(left: Array, is_turned: bool, right: Array, out: Array) -> None:
    """Eight rows at a time, as that many sums keep a CPU's multipliers busy."""
    for start in range(0, len(out), BLOCK):
        i = min(start, len(out) - BLOCK)  # the last rows may overlap those before
        for j in range(0, out.shape[1], WIDTH):
            a = b = c = d = e = f = g = h = spread(np.float32(0))
            for k in range(len(right)):
                x, row = _column(left, is_turned, i, k), load(right[k], j)
                a, b, c, d = a + row * x[0], b + row * x[1], c + row * x[2], d + row * x[3]
                e, f, g, h = e + row * x[4], f + row * x[5], g + row * x[6], h + row * x[7]
            for at, total in enumerate((a, b, c, d, e, f, g, h)):
                if i + at >= start:
                    _add(out[i + at], j, total)


@inline
def _column(matrix: Array, is_turned: bool, row: int, column: int) -> tuple[Any, ...]:
    """`BLOCK` numbers from a row on, of a matrix or of its transpose."""
    x, width = viewed(matrix, np.float32), matrix.shape[1]
    at, n = (column * width + row, 1) if is_turned else (row * width + column, width)
    a, b = at + 2 * n, at + 4 * n
    return x[at], x[at + n], x[a], x[a + n], x[b], x[b + n], x[b + 2 * n], x[b + 3 * n]


@inline
def _add(array: Array, at: int, vector: Vector) -> None:
    store(array, at, load(array, at) + vector)
