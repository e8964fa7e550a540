import numpy as np
import pytest

from tagsmith.methods.blend.ranker.gradients import COSTLY, ORDER_WEIGHT, Examples
from tagsmith.methods.blend.ranker.network import LARGEST, UNIT, Parameters
from tagsmith.methods.blend.ranker.ranker import Ranker

NAMES = [f"signal {n}/1" for n in range(13)]


def random_examples(rng):
    """Neither their signals nor their candidates fill a block of rows."""
    shared, own = (rng.integers(-4000, 4000, shape, np.int16) for shape in ((3, 2), (3, 16, 11)))
    targets = (rng.random((3, 16)) * (rng.random((3, 16)) < 0.3)).astype(np.float32)
    costs, counts = rng.integers(1, 4, (3, 16), np.uint8), np.array([10, 16, 3], np.int32)
    return Examples(shared, own, counts, targets, costs, rng.random(3, np.float32))


def test_training_recovers_known_probabilities():
    rng, examples = np.random.default_rng(0), Examples.zeros(6000, 8, 2, 11)
    levels = rng.integers(0, 3, (6000, 8))
    truth = np.array([0.02, 0.2, 0.6])[levels]
    examples.of_candidate[..., -1], examples.counts[:] = levels / UNIT, 8
    examples.targets[:] = rng.random(truth.shape) < truth
    examples.worth[:] = 1 / np.maximum(examples.targets.sum(axis=1), 1)
    ranker = Ranker.untrained(NAMES, rng).fit(examples, 4, 0.01, rng, lambda share: None)
    assert ranker.probabilities(examples.inputs)[:50] == pytest.approx(truth[:50], abs=0.04)


def test_the_compiled_network_and_its_gradient_agree_with_the_formulas():
    rng = np.random.default_rng(0)
    examples, ranker = random_examples(rng), Ranker.untrained(NAMES, rng)
    inputs = np.dstack([examples.of_draft[:, None].repeat(16, 1), examples.of_candidate])
    is_filled = np.arange(16) < examples.counts[:, None]
    targets = examples.targets * is_filled

    def probabilities(w0, w1, w2, b0, b1, b2):
        hidden = np.maximum(np.maximum(UNIT * inputs @ w0 + b0, 0) @ w1 + b1, 0)
        return 1 / (1 + np.exp(-(hidden @ w2 + b2)[..., 0]))

    now = probabilities(*ranker.parameters)  # a cost is a weight, which has no gradient
    costs = 1 + (examples.costs - 1) * now**4 / (now**4 + COSTLY**4)

    def loss(parameters):
        p = probabilities(*parameters)
        own = -(targets * np.log(p) + (1 - targets) * np.log(1 - p)) * is_filled * costs
        order = -np.log(p / (p * is_filled).sum(axis=1, keepdims=True)) * targets
        return own.sum() + ORDER_WEIGHT * examples.worth @ order.sum(axis=1)

    expected = probabilities(*ranker.parameters) * is_filled
    assert ranker.probabilities(examples.inputs) == pytest.approx(expected, rel=1e-3)
    whole, gradient = Parameters.zeros(13)
    whole[:] = ranker._gradient_of(examples)(ranker.network(2), np.arange(3))
    for changed, own in enumerate(gradient):
        direction, moved = rng.normal(size=own.shape), [a.astype(float) for a in ranker.parameters]
        before = loss(moved)
        moved[changed] += 1e-7 * direction
        assert (loss(moved) - before) / 1e-7 == pytest.approx((own * direction).sum(), rel=0.01)


def test_the_largest_signals_and_weights_do_not_overflow():
    examples, ranker = Examples.zeros(1, 8, 2, 11), Ranker(NAMES)
    examples.of_candidate[:], examples.counts[:] = LARGEST, 8
    weights_0, weights_1, weights_2, *_ = ranker.parameters
    weights_0[:], weights_1[0, 0], weights_2[0] = 100, 1 / (11 * 100 * LARGEST * UNIT), 1
    assert ranker.probabilities(examples.inputs) == pytest.approx(1 / (1 + np.exp(-1)), rel=1e-3)


def test_saved_weights_go_to_signals_by_name_and_revision():
    saved = Ranker.untrained(NAMES, np.random.default_rng(0))
    names = [*NAMES[:0:-1], "signal 0/2", "new/1"]
    weights = Ranker.from_state(saved.state(), names).parameters.weights_0
    assert np.array_equal(weights[:12], saved.parameters.weights_0[:0:-1])
    assert not weights[12:].any()
