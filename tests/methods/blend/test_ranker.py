import numpy as np
import pytest

from tagsmith.methods.blend.network import ORDER_WEIGHT, UNIT, Examples, Parameters
from tagsmith.methods.blend.ranker import Ranker


def test_training_recovers_known_probabilities():
    rng = np.random.default_rng(0)
    inputs = np.zeros((6000, 8, 11), np.int16)
    levels = rng.integers(0, 3, inputs.shape[:2])
    inputs[..., -1] = levels / UNIT
    truth = np.array([0.02, 0.2, 0.6])[levels]
    is_right = rng.random(truth.shape) < truth
    worth = 1 / np.maximum(is_right.sum(axis=1), 1).astype(np.float32)
    examples = Examples(inputs, np.ones_like(is_right), is_right, worth)
    ranker = Ranker.untrained(11, rng).fit(examples, 4, 0.01, rng, lambda share: None)
    assert ranker.probabilities(inputs[:50]) == pytest.approx(truth[:50], abs=0.04)


def test_the_compiled_network_and_its_gradient_agree_with_the_formulas():
    """With 13 signals and 10 candidates, neither of which fills a block of rows."""
    rng = np.random.default_rng(0)
    inputs = rng.integers(-4000, 4000, (3, 10, 13), np.int16)
    is_filled = rng.random((3, 10)) < 0.8
    is_right = is_filled & (rng.random((3, 10)) < 0.3)
    examples = Examples(inputs, is_filled, is_right, rng.random(3, np.float32))
    ranker = Ranker.untrained(13, rng)

    def probabilities(w0, w1, w2, b0, b1, b2):
        hidden = np.maximum(np.maximum(UNIT * inputs @ w0 + b0, 0) @ w1 + b1, 0)
        return 1 / (1 + np.exp(-(hidden @ w2 + b2)[..., 0]))

    def loss(parameters):
        p = probabilities(*parameters)
        own = -np.where(is_right, np.log(p), np.log(1 - p)) * is_filled
        order = -np.log(p / (p * is_filled).sum(axis=1, keepdims=True)) * is_right
        return own.sum() + ORDER_WEIGHT * examples.worth @ order.sum(axis=1)

    assert ranker.probabilities(inputs) == pytest.approx(
        probabilities(*ranker.parameters), rel=1e-3
    )
    whole, gradient = Parameters.zeros(13)
    whole[:] = ranker._gradient_of(examples)(np.arange(3))
    for changed, own in enumerate(gradient):
        direction, moved = rng.normal(size=own.shape), [a.astype(float) for a in ranker.parameters]
        before = loss(moved)
        moved[changed] += 1e-7 * direction
        assert (loss(moved) - before) / 1e-7 == pytest.approx((own * direction).sum(), rel=0.01)
