import numpy as np
import pytest

from tagsmith.methods.blend.ranker import Examples, Ranker


def test_training_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    inputs = np.zeros((6000, 8, 5), np.float32)
    inputs[..., 0] = rng.integers(0, 3, inputs.shape[:2])
    truth = np.array([0.02, 0.2, 0.6])[inputs[..., 0].astype(int)]
    is_right = rng.random(truth.shape) < truth
    worth = 1 / np.maximum(is_right.sum(axis=1), 1).astype(np.float32)
    examples = Examples(inputs, np.ones_like(is_right), is_right, worth)
    ranker = Ranker.untrained(5, rng).fitted(examples, 4, 0.01, rng, lambda share: None)
    assert ranker.probabilities(inputs[:50]) == pytest.approx(truth[:50], abs=0.04)
