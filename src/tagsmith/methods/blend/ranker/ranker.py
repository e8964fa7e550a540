"""A small network from a candidate's signals to the probability that the author uses it."""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

import numpy as np

from tagsmith.methods.blend.ranker.gradients import Examples, add_gradients
from tagsmith.methods.blend.ranker.network import UNIT, Inputs, Layers, Network, Parameters, predict
from tagsmith.support.arrays import Array
from tagsmith.support.state import State, require

DRAFTS_A_STEP = 64


class Ranker:
    """`signals` name its inputs, each with its revision: the draft's, then a candidate's."""

    def __init__(self, signals: Sequence[str]) -> None:
        self.signals = list(signals)
        self._whole, self.parameters = Parameters.zeros(len(signals))
        self._centre = np.zeros(len(signals), np.float32)  # of the inputs, only while training

    @classmethod
    def untrained(cls, signals: Sequence[str], rng: np.random.Generator) -> Self:
        ranker = cls(signals)
        for weights in ranker.parameters[:3]:
            weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)
        ranker.parameters.weights_0[:] /= 3
        ranker.parameters.biases_2[:] = -4  # few candidates are right
        return ranker

    @classmethod
    def from_json(cls, path: Path, signals: Sequence[str]) -> Self:
        """As `to_json` wrote it."""
        saved = json.loads(path.read_bytes())
        return cls.from_state(State(saved, {"signals": saved["signals"]}), signals)

    @classmethod
    def from_state(cls, state: State, signals: Sequence[str]) -> Self:
        """Weights go to signals by name. One that the state lacks weighs nothing."""
        saved = cls(state.values["signals"])
        for name, array in saved.parameters._asdict().items():
            require(np.shape(state.arrays[name]) == array.shape, "ranker's weights")
            array[:] = state.arrays[name]
        require(np.isfinite(saved._whole).all(), "ranker's weights")
        ranker, rows = cls(signals), dict(zip(saved.signals, saved.parameters[0], strict=True))
        for own, theirs in zip(ranker.parameters[1:], saved.parameters[1:], strict=True):
            own[:] = theirs
        for row, name in zip(ranker.parameters.weights_0, signals, strict=True):
            row[:] = rows.get(name, 0)
        return ranker

    def state(self) -> State:
        return State(self.parameters._asdict(), {"signals": self.signals})

    def to_json(self, path: Path) -> None:
        """To four places."""
        arrays = {
            name: a.astype(float).round(4).tolist() for name, a in self.state().arrays.items()
        }
        path.write_text(
            json.dumps({"signals": self.signals} | arrays, separators=(",", ":")) + "\n"
        )

    def network(self, shared: int) -> Network:
        """As it is now, for compiled code. So many of the signals are the draft's."""
        return Network.of(self.parameters, shared, self._centre)

    def probabilities(self, inputs: Inputs) -> Array:
        """By draft and candidate."""
        out = np.empty(inputs.of_candidate.shape[:2], np.float32)
        predict(inputs, self.network(inputs.of_draft.shape[1]), Layers.room_for(out.shape[1]), out)
        return out

    def fit(
        self,
        examples: Examples,
        passes: int,
        rate: float,
        rng: np.random.Generator,
        progress: Callable[[float], None],
        decay: float = 0.0,
    ) -> Self:
        """Train further by Adam, at a rate that falls to zero. Weights may `decay`."""
        count = len(examples.counts)
        if not examples.counts.any() or not passes:
            return self
        sample = slice(None, None, count // 500 + 1)  # centred inputs train much faster
        means = (
            examples.of_draft[sample].mean(axis=0),
            examples.of_candidate[sample].mean(axis=(0, 1)),
        )
        self._recentre(UNIT * np.concatenate(means))
        mean, square = np.zeros((2, len(self._whole)), np.float32)
        order = np.concatenate([rng.permutation(count) for _ in range(passes)])
        steps = np.array_split(order, -(-len(order) // DRAFTS_A_STEP))
        own, other = self._gradient_of(examples), self._gradient_of(examples)
        with ThreadPoolExecutor(1) as pool:  # always two halves, so that cores change no sum
            for step, drafts in enumerate(steps, 1):
                network = self.network(examples.of_draft.shape[1])
                half = pool.submit(other, network, drafts[len(drafts) // 2 :])
                gradient = own(network, drafts[: len(drafts) // 2]) + half.result()
                pace = min(step / 10, 1 - (step - 1) / len(steps)) * (1 - 0.99**step) ** 0.5
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                self._whole -= rate * pace * mean / (np.sqrt(square) + 1e-4)
                for weights in self.parameters[:3] if decay else ():
                    weights *= 1 - rate * pace * decay
                progress(step / len(steps))
        self._recentre(np.zeros_like(self._centre))
        return self

    def move_towards(self, other: "Ranker", share: float) -> None:
        """Average the weights with those of the ranker that this one was trained from."""
        self._whole += share * (other._whole - self._whole)

    def _recentre(self, centre: Array) -> None:
        """The results stay as they are."""
        self.parameters.biases_0[:] += (centre - self._centre) @ self.parameters.weights_0
        self._centre = centre.astype(np.float32)

    def _gradient_of(self, examples: Examples) -> Callable[[Network, Array], Array]:
        """A function of some drafts, with room of its own."""
        (whole, total), shape = Parameters.zeros(len(self._centre)), examples.of_candidate.shape
        room = np.empty(shape[1:], np.float32), Layers.room_for(shape[1]), Layers.room_for(shape[1])

        def gradient(network: Network, drafts: Array) -> Array:
            whole.fill(0)
            turned = network.weights_1.T.copy()
            add_gradients(examples, drafts, network, turned, self._centre, *room, total)
            return whole

        return gradient
