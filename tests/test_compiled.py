import numba
import numpy as np
import pytest

from tagsmith.compiled import ahead, quick_exp


def test_quick_exp_is_near_and_stays_finite():
    exp = numba.njit(lambda x: quick_exp(x))
    for x in np.linspace(-40, 40, 801):
        assert exp(x) == pytest.approx(np.exp(x), rel=2e-4)
    assert (exp(1e9), exp(-1e9)) == (exp(40.0), exp(-40.0))


def test_ahead_keeps_the_order_and_passes_errors_on():
    assert list(ahead(iter(range(50)))) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        list(ahead(1 / n for n in (2, 1, 0)))
