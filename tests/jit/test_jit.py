import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagsmith.jit import quick_exp, quick_log
from tagsmith.jit.decorators import checksum_of_sources
from tagsmith.jit.simd import (
    WIDTH,
    add_pair_products,
    as_float_vector,
    bits_of,
    count_bits,
    load,
    spread,
    store,
    sum_of,
    where,
)
from tagsmith.support.arrays import aligned_zeros
from tagsmith.support.threads import ahead, shared_out


def test_quick_exp_is_near_and_stays_finite():
    exp = numba.njit(lambda x: quick_exp(x))
    for x in np.linspace(-40, 40, 801):
        assert exp(x) == pytest.approx(np.exp(x), rel=2e-4)
    assert (exp(1e9), exp(-1e9)) == (exp(40.0), exp(-40.0))


def test_quick_log_is_near_and_exact_at_one():
    log = numba.njit(lambda x: quick_log(x))
    for x in np.geomspace(1e-6, 1e9, 801):
        assert log(x) == pytest.approx(np.log(x), abs=1e-4)
    assert log(1.0) == 0


def test_vectors_compute_what_numpy_does():
    @numba.njit
    def compute(floats, codes, out):
        a, b = load(floats), load(floats, 3)
        total = spread(np.float32(1))
        total += where(a > b, a * b, 2 * a + 0.5)
        store(out, 1, where(load(codes) & 3 == 1, total, 0))

    rng = np.random.default_rng(0)
    floats, codes = rng.normal(size=WIDTH + 3).astype("f4"), rng.integers(0, 2**32, WIDTH, "u4")
    a, b, out = floats[:WIDTH], floats[3:], np.full(WIDTH + 2, 7, "f4")
    compute(floats, codes, out)
    expected = np.where(codes & 3 == 1, 1 + np.where(a > b, a * b, 2 * a + 0.5), 0)
    assert out.tolist() == pytest.approx([7, *expected, 7])


def test_vectors_sum_count_and_multiply_pairs_as_numpy_does():
    @numba.njit
    def compute(pairs, shorts, out):
        store(out, 0, add_pair_products(spread(np.int32(7)), load(pairs), shorts, 1))
        floats = as_float_vector(load(shorts))
        return sum_of(floats), bits_of(floats >= 0), count_bits(bits_of(floats >= 0))

    shorts = np.random.default_rng(0).integers(-30_000, 30_000, 2 * WIDTH, np.int16)
    out, signs = np.zeros(WIDTH, np.int32), shorts[:WIDTH] >= 0
    found = compute(shorts.view(np.int32), shorts, out)
    assert found == (shorts[:WIDTH].sum(), signs @ 2 ** np.arange(WIDTH), signs.sum())
    assert (out == 7 + shorts.reshape(-1, 2) @ shorts[1:3].astype(int)).all()


def test_aligned_arrays_start_on_a_cache_line():
    assert {aligned_zeros((n, 3), "f4").ctypes.data % 64 for n in range(1, 50)} == {0}


def test_ahead_keeps_the_order_and_passes_errors_on():
    assert list(ahead(iter(range(50)))) == list(range(50))
    with pytest.raises(ZeroDivisionError):
        list(ahead(1 / n for n in (2, 1, 0)))


@given(st.integers(0, 3000), st.integers(1, 9), st.integers(10, 500))
def test_items_are_shared_out_in_order_and_within_the_limits(count, least, most):
    parts = shared_out(list(range(count)), least, most)
    assert [item for part in parts for item in part] == list(range(count))
    assert all(least <= len(part) <= most for part in parts[:-1]) and all(parts)


def test_an_edit_in_any_subfolder_of_the_kernels_sources_changes_their_names(tmp_path):
    (deep := tmp_path / "methods/blend/evidence/new.py").parent.mkdir(parents=True)
    deep.write_text("WINDOW = 1")
    before = checksum_of_sources(tmp_path)
    deep.write_text("WINDOW = 2")
    assert checksum_of_sources(tmp_path) != before


def test_with_bounds_checks_a_vector_past_the_end_is_an_error():
    @numba.njit(boundscheck=True)
    def copy(source, target, at):
        store(target, at, load(source, at))

    short, long = np.zeros(WIDTH, "f4"), np.zeros(2 * WIDTH, "f4")
    copy(short, short, 0)
    for arrays in ((short, long), (long, short)):
        with pytest.raises(IndexError):
            copy(*arrays, 1)
