"""A small network from a candidate's signals to the probability that the author uses it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from tagsmith.compiled import Array
from tagsmith.state import State, require

WIDTHS = (48, 32, 1)
DRAFTS_A_STEP = 64
ORDER_WEIGHT = 6.0  # of getting a draft's order right, beside each probability


@dataclass
class Examples:
    """By draft and candidate."""

    inputs: Array
    is_filled: Array
    is_right: Array
    worth: Array  # by draft: the share of its tags that one right candidate is


@dataclass
class Ranker:
    weights: list[Array]
    biases: list[Array]

    @classmethod
    def untrained(cls, signals: int, rng: np.random.Generator) -> "Ranker":
        shapes = pairwise([signals, *WIDTHS])
        weights = [rng.normal(0, inputs**-0.5, (inputs, out)) for inputs, out in shapes]
        biases = [np.zeros(width, np.float32) for width in WIDTHS]
        weights[0] /= 3
        biases[-1] -= 4  # few candidates are right
        return cls([w.astype(np.float32) for w in weights], biases)

    @classmethod
    def starter(cls, path: Path, signals: list[str]) -> "Ranker":
        """Trained on many communities by benchmarks/train_starter.py, so few posts suffice."""
        saved = json.loads(path.read_text())
        require(saved.pop("signals") == signals, "signals")
        return cls.from_state(State(saved), len(signals))

    @classmethod
    def from_state(cls, state: State, signals: int) -> "Ranker":
        layers = range(len(WIDTHS))
        weights = [np.array(state.arrays[f"weights_{i}"], np.float32) for i in layers]
        biases = [np.array(state.arrays[f"biases_{i}"], np.float32) for i in layers]
        require(
            [w.shape for w in weights] == list(pairwise([signals, *WIDTHS])), "ranker's weights"
        )
        require([b.shape for b in biases] == [(n,) for n in WIDTHS], "ranker's biases")
        return cls(weights, biases)

    def state(self) -> State:
        weights = {f"weights_{i}": array for i, array in enumerate(self.weights)}
        return State(weights | {f"biases_{i}": array for i, array in enumerate(self.biases)})

    def probabilities(self, inputs: Array) -> Array:
        # Each draft is its own small product, so a batch gives exactly what one draft would, and
        # BLAS starts no threads to compete with the caller's.
        return _sigmoid(self._layers(inputs)[-1][..., 0])

    def fitted(
        self,
        examples: Examples,
        passes: int,
        rate: float,
        rng: np.random.Generator,
        progress: Callable[[float], None],
        decay: float = 0.0,
    ) -> "Ranker":
        """A copy trained further by Adam, at a rate that falls to zero. Weights may `decay`."""
        count = len(examples.inputs)
        if not examples.is_filled.any():
            return self
        sample = examples.inputs[:: count // 500 + 1]
        centre = sample.mean(axis=(0, 1))
        ranker = self._shifted(centre)  # centred inputs train much faster
        parameters = ranker.weights + ranker.biases
        means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
        order = np.concatenate([rng.permutation(count) for _ in range(passes)])
        steps = np.array_split(order, -(-len(order) // DRAFTS_A_STEP))
        for step, drafts in enumerate(steps, 1):
            pace = rate * min(step / 10, 1 - (step - 1) / len(steps)) * (1 - 0.99**step) ** 0.5
            gradients = ranker._gradients(examples, drafts, centre)
            for p, g, mean, square in zip(parameters, gradients, means, squares, strict=True):
                mean += 0.1 * (g - mean)
                square += 0.01 * (g * g - square)
                p -= pace * mean / (np.sqrt(square) + 1e-4)
            for weights in ranker.weights:
                weights *= 1 - pace * decay
            progress(step / len(steps))
        return ranker._shifted(-centre)

    def _shifted(self, centre: Array) -> "Ranker":
        """A copy that gives the same results for inputs less `centre`."""
        biases = [b.copy() for b in self.biases]
        biases[0] += centre @ self.weights[0]
        return Ranker([w.copy() for w in self.weights], biases)

    def _layers(self, inputs: Array) -> list[Array]:
        layers = [inputs]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            if len(layers) > 1:
                np.maximum(layers[-1], 0, out=layers[-1])
            layers.append(layers[-1] @ weights)
            layers[-1] += biases
        return layers

    def _gradients(self, examples: Examples, drafts: Array, centre: Array) -> list[Array]:
        inputs = examples.inputs[drafts]
        inputs -= centre
        layers = self._layers(inputs)
        right = examples.is_right[drafts]
        p = _sigmoid(layers.pop()[..., 0]) * examples.is_filled[drafts]
        # Log loss keeps each probability honest. Cross-entropy over a draft's probabilities, scaled
        # to sum to 1, sharpens their order, and has the same optimum.
        shares = p / (p.sum(axis=1, keepdims=True) + 1e-12)
        order = (1 - p) * (shares * right.sum(axis=1, keepdims=True, dtype=np.float32) - right)
        error = (p - right + ORDER_WEIGHT * examples.worth[drafts, None] * order)[..., None]
        weights, biases = [], []
        for layer, own in zip(layers[::-1], self.weights[::-1], strict=True):
            weights.append((layer.transpose(0, 2, 1) @ error).sum(axis=0))
            biases.append(error.sum(axis=0).sum(axis=0))
            if layer is not inputs:
                error = error * own.T if own.shape[1] == 1 else error @ own.T.copy()
                error *= layer > 0
        return weights[::-1] + biases[::-1]


def _sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(np.minimum(-logits, 60)))
