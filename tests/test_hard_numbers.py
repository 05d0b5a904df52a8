"""Inputs on which PCA is known to go wrong, large enough to reach the fast paths."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

import truepca
from tests.exactness import (
    SOLVERS,
    assert_exact,
    correlated,
    fit_with,
    standardised,
    with_singular_values,
)
from truepca.errors import DataError

ROUNDING = 1e-12  # float64 rounding, with room for long sums
each_solver = pytest.mark.parametrize("solver", SOLVERS)


def rows_for(solver, rows):
    return min(rows, 450) if solver == "gram" else rows


@each_solver
@pytest.mark.parametrize(
    ("dtype", "offset", "score_error"), [("float32", 1000, 1e-4), ("float64", 1.7e9, 1e-6)]
)
def test_large_offset(solver, dtype, offset, score_error):
    data = (np.tile(load_iris().data, (20, 1)) + offset).astype(dtype)[: rows_for(solver, 3000)]
    model = fit_with(solver, data, 2)
    assert_exact(model, data)
    centred = standardised(data) * np.sqrt(len(data) - 1)
    np.testing.assert_allclose(
        model.transform(data), centred @ model.components.T, atol=score_error
    )


@each_solver
@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("constant", [1e6, 1e6 + 0.1])
def test_constant_column_has_no_loading(solver, scale, constant):
    data = np.random.default_rng(0).standard_normal((rows_for(solver, 20_000), 6))
    data[:, 2] = constant
    model = fit_with(solver, data, scale=scale)
    assert_exact(model, data)
    assert not model.components[:5, 2].any()
    assert model.null.tolist() == [False] * 5 + [True]


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_singular_values_down_to_a_millionth(dtype):
    singular_values = np.logspace(0, -6, 40)
    data = with_singular_values(100_000, 40, singular_values).astype(dtype)
    model = truepca.fit(data)
    assert model.solver == "covariance"
    assert_exact(model, data)
    if dtype == "float64":
        np.testing.assert_allclose(model.eigenvalues, singular_values**2 / 99_999, rtol=1e-8)


def test_noise_is_exact_and_repeatable():
    data = np.random.default_rng(0).standard_normal((2000, 1000))
    first, second = truepca.fit(data, 20), truepca.fit(data, 20)
    assert_exact(first, data)
    np.testing.assert_array_equal(first.components, second.components)
    np.testing.assert_array_equal(first.eigenvalues, second.eigenvalues)


@each_solver
def test_memory_order_does_not_matter(solver):
    data = correlated(rows_for(solver, 30_000), 50) + 100
    by_row, by_column = fit_with(solver, data, 5), fit_with(solver, np.asfortranarray(data), 5)
    same = 1e-5 if solver == "krylov" else 1e-9  # Krylov stops at a residual of 1e-6 λ₁
    np.testing.assert_allclose(by_row.eigenvalues, by_column.eigenvalues, rtol=ROUNDING)
    np.testing.assert_allclose(by_row.components, by_column.components, atol=same)


@each_solver
@pytest.mark.parametrize(
    ("dtype", "size"),
    [("float32", 1e18), ("float32", 1e-25), ("float64", 1e-140), ("float64", 1e150)],
)
def test_extreme_magnitudes(solver, dtype, size):
    data = (correlated(rows_for(solver, 5000), 30) * size).astype(dtype)
    model = fit_with(solver, data, 5)
    assert_exact(model, data)
    assert model.verify(data).ok
    assert np.isfinite(model.transform(data)).all()


@each_solver
@pytest.mark.parametrize(("size", "complaint"), [(1e170, "too large"), (1e-170, "too small")])
def test_variance_beyond_float64_is_an_error(solver, size, complaint):
    with pytest.raises(DataError, match=complaint):
        fit_with(solver, correlated(300, 8) * size, 2)


@pytest.mark.parametrize("value", [0.1, 0.3, 1.7, 3.3])
def test_repeated_values_do_not_bias_float32_sums(value):
    rng = np.random.default_rng(0)
    data = np.where(rng.random((40_000, 300)) < 0.5, value, -value).astype(np.float32)
    data[:, 1:150] = np.where(rng.random((40_000, 149)) < 0.9, data[:, :1], data[:, 1:150])
    assert_exact(truepca.fit(data, 200), data)


@each_solver
@pytest.mark.parametrize("seed", range(4))
def test_first_of_tied_loadings_is_positive(solver, seed):
    data = correlated(200, 2)[np.random.default_rng(seed).permutation(200)]
    components = fit_with(solver, data, scale=True).components
    np.testing.assert_allclose(components[:, 0], np.sqrt(0.5), rtol=1e-9)


@each_solver
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("offset", [0, 50])
def test_whitening_leaves_null_components_at_zero(solver, dtype, offset):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((rows_for(solver, 9000), 3)) @ rng.standard_normal((3, 10)) + offset
    scores = fit_with(solver, data.astype(dtype), whiten=True).transform(data.astype(dtype))
    np.testing.assert_allclose(scores[:, :3].std(axis=0, ddof=1), 1, rtol=1e-4)
    assert not scores[:, 3:].any()


@each_solver
def test_true_variance_beside_timestamps_is_not_null(solver):
    data = correlated(rows_for(solver, 9000), 4)
    data[:, 0] = 1.7e9 + np.linspace(0, 3e7, len(data))
    model = fit_with(solver, data, whiten=True)
    assert model.eigenvalues[-1] < 1e-14 * model.eigenvalues[0]
    np.testing.assert_allclose(model.transform(data).std(axis=0, ddof=1), 1, rtol=1e-6)


@each_solver
@pytest.mark.parametrize("choice", [None, 2, 0.5, 1.0, "mle", "kaiser", "auto"])
def test_equal_rows_give_zeros(solver, choice):
    data = np.tile([0.1, -7.0, 1e9], (rows_for(solver, 9000), 1))
    model = fit_with(solver, data, choice, whiten=True, scale=True)
    assert not model.eigenvalues.any()
    assert not model.explained_variance_ratio.any()
    assert not model.transform(data).any()
    np.testing.assert_array_equal(model.components @ model.components.T, np.eye(model.n_components))
    assert model.verify(data).ok


@pytest.mark.parametrize("rows", [4000, 700_000])
@pytest.mark.parametrize("value", [0.1, 3.3])
def test_repeated_values_do_not_bias_a_float32_mean(rows, value):
    data = (np.eye(5)[np.arange(rows) % 5] * value).astype(np.float32)
    model = truepca.fit(data, 2, scale=True)
    assert_exact(model, data)
    assert model.verify(data).ok


@pytest.mark.parametrize("k", [8, 20, 39, 40])
@pytest.mark.parametrize("seed", range(4))
def test_cut_inside_a_tie(k, seed):
    counts = np.r_[np.full(40, 30), np.random.default_rng(seed).integers(1, 29, 360)]
    data = np.eye(400, dtype=bool)[np.repeat(np.arange(400), counts)]
    assert_exact(truepca.fit(data, k), data)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("size", [1e-33, 1e-20, 1e-15])
def test_dead_columns_of_embeddings(scale, size):
    data = correlated(6000, 40).astype(np.float32)
    data[:, [3, 17]] *= np.float32(size)
    model = truepca.fit(data, 3, scale=scale)
    assert_exact(model, data)
    assert model.verify(data).ok
