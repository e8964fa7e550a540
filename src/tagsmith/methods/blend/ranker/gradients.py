"""The ranker's examples, its loss on them, and the network backwards."""

from typing import NamedTuple, Self

import numpy as np

from tagsmith.jit import clear, inline, kernel
from tagsmith.jit.simd import WIDTH, Vector, load, store, where
from tagsmith.methods.blend.ranker.network import (
    BLOCK,
    FIRST,
    SECOND,
    UNIT,
    Inputs,
    Layers,
    Network,
    Parameters,
    forwards,
    products,
)
from tagsmith.support.arrays import Array

ORDER_WEIGHT = 6.0  # of getting a draft's order right, beside each probability
COSTLY = 0.075  # a wrong tag that is less likely is never recommended, so its cost fades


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

    def stricter(self, times: int) -> Self:
        """With the costs of the costly mistakes multiplied."""
        return self._replace(costs=np.where(self.costs > 1, self.costs * times, self.costs))

    def only(self, places: Array) -> Self:
        """Each draft's candidates at these places, of which the empty ones must come last."""
        cells = np.arange(len(places))[:, None], places
        by_candidate = {n: getattr(self, n)[cells] for n in ("of_candidate", "targets", "costs")}
        return self._replace(**by_candidate, counts=np.minimum(self.counts, places.shape[1]))


@kernel
def add_gradients(
    examples: Examples,
    drafts: Array,
    network: Network,
    turned: Array,  # the second layer's weights, transposed
    centre: Array,
    inputs: Array,  # room for one draft's candidates' signals, less the centre
    layers: Layers,
    errors: Layers,
    total: Parameters,
) -> None:
    """Of the loss on these drafts."""
    for draft in drafts:
        of_draft, own = examples.of_draft[draft], examples.of_candidate[draft]
        count, shared = examples.counts[draft], len(of_draft)
        forwards(of_draft, own, count, network, layers, layers.output)
        targets, costs = examples.targets[draft][:count], examples.costs[draft]
        _errors(targets, costs, examples.worth[draft], layers.output, errors.output)
        for i, error in enumerate(errors.output[:count]):
            total.biases_2[0] += error
            for j in range(0, SECOND, WIDTH):
                _add(total.weights_2, j, load(layers.second[i], j) * error)
                store(errors.second[i], j, load(network.weights_2, j) * error)
            for k in range(own.shape[1]):
                inputs[i, k] = np.float32(own[i, k]) * np.float32(UNIT) - centre[shared + k]
        first, second = errors.first[:count], errors.second[:count]
        _backwards(layers.first, layers.second, second, total.weights_1, total.biases_1)
        clear(errors.first)
        _add_product(errors.second, False, turned, errors.first[: -(-count // BLOCK) * BLOCK])
        clear(errors.biases)
        _backwards(inputs, layers.first, first, total.weights_0[shared:], errors.biases)
        for j in range(0, FIRST, WIDTH):
            _add(total.biases_0, j, load(errors.biases, j))
            for k, signal in enumerate(of_draft):
                centred = np.float32(signal) * np.float32(UNIT) - centre[k]
                _add(total.weights_0[k], j, load(errors.biases, j) * centred)


@inline
def _errors(targets: Array, costs: Array, worth: float, output: Array, out: Array) -> None:
    """Log loss calibrates each probability. Cross-entropy over a draft's probabilities, scaled to
    sum to 1, sharpens their order, and has the same optimum."""
    total, rights = 1e-12, 0.0
    for i, target in enumerate(targets):
        total, rights = total + output[i], rights + target
    for i, target in enumerate(targets):
        p = output[i]
        order = (1 - p) * (p * rights / total - target)
        odds = p * p / (COSTLY * COSTLY)
        cost = 1 + (costs[i] - 1) * odds * odds / (odds * odds + 1)
        out[i] = cost * (p - target) + ORDER_WEIGHT * worth * order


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
    for start in range(0, len(out), BLOCK):
        i = min(start, len(out) - BLOCK)  # the last rows may overlap those before
        for j in range(0, out.shape[1], WIDTH):
            for at, total in enumerate(products(left, is_turned, i, right, j)):
                if i + at >= start:
                    _add(out[i + at], j, total)


@inline
def _add(array: Array, at: int, vector: Vector) -> None:
    store(array, at, load(array, at) + vector)
