import numpy as np
import pytest
import scipy.sparse as sp

import truepca
from benchmarks.fit import true_eigenvalues
from benchmarks.workloads import counts
from tests.exactness import assert_exact, correlated, fit_with, with_singular_values
from truepca import engine
from truepca.errors import ConvergenceError
from truepca.options import Options
from truepca.plan import Plan

CONTRACT = 1e-8


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_finds_every_copy_of_a_repeated_eigenvalue(container, dtype):
    one_hot = np.eye(41)[np.arange(41 * 30) % 41]
    faint = np.random.default_rng(0).standard_normal((len(one_hot), 300)) * 0.02
    faint -= one_hot @ (one_hot.T @ faint) / 30  # uncorrelated with the categories
    data = np.hstack([one_hot, faint]).astype(dtype)
    model = fit_with("krylov", container(data), 20)
    assert_exact(model, data)
    np.testing.assert_allclose(model.eigenvalues, 30 / (len(data) - 1), rtol=1e-5)


@pytest.mark.parametrize("spread", [0, 1e-9, 1e-7, 1e-5, 1e-3])
@pytest.mark.parametrize("k", [5, 30, 60])
def test_resolves_a_cluster_wider_than_its_block(spread, k):
    rng = np.random.default_rng(1)
    singular_values = np.r_[2, 1 + spread * rng.random(50), 0.8 * rng.random(300)]
    data = with_singular_values(500, 400, singular_values)
    assert_exact(fit_with("krylov", data, k), data)


def test_finds_small_eigenvalues_beside_timestamps():
    data = correlated(900, 500)
    data[:, 7] = 1.7e9 + 3e4 * np.arange(900)
    model = fit_with("krylov", data, 10)
    assert_exact(model, data)
    assert not model.null.any()


def test_flat_spectrum_changes_to_a_direct_solver():
    noise = np.random.default_rng(0).standard_normal((900, 600))
    model = engine.fit(noise, Options(10), route=Plan("krylov", "covariance", 64, 100))
    assert model.solver == "covariance"
    assert_exact(model, noise)


def test_flat_spectrum_raises_when_there_is_nothing_to_change_to():
    noise = np.random.default_rng(0).standard_normal((900, 600))
    with pytest.raises(ConvergenceError, match="too close together"):
        engine.fit(noise, Options(10), route=Plan("krylov", None, 64, 100))


@pytest.mark.parametrize("rule", [0.9, 0.999, "kaiser", "auto"])
def test_rules_keep_as_many_as_with_a_direct_solver(rule):
    data = correlated(600, 400)
    assert fit_with("krylov", data, rule).n_components == fit_with("svd", data, rule).n_components


def test_large_sparse_data_takes_this_solver():
    data = sp.random_array((9000, 7000), density=0.002, rng=0) @ sp.diags_array(
        1 / np.arange(1, 7001)
    )
    model = truepca.fit(data, 6)
    assert model.solver == "krylov"
    assert model.verify(data).ok
    truth = true_eigenvalues(data, 6)
    np.testing.assert_allclose(model.eigenvalues, truth, rtol=CONTRACT)


@pytest.mark.parametrize("offset", [1.7e9, 1e14])
def test_float32_search_sees_an_uncorrelated_column_with_a_large_mean(offset):
    half = correlated(300, 200)
    data = np.column_stack([np.vstack([half, half]), offset + np.repeat([-30, 30], 300)])
    assert_exact(fit_with("krylov", data, 5), data)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(
    "singular_values",
    [np.logspace(0, -7, 25), np.r_[np.ones(40), np.full(20, 0.5)], np.array([3, 2, 1])],
    ids=["steep", "repeated", "rank 3"],
)
def test_wide_data_is_exact_from_the_side_of_the_rows(container, singular_values):
    data = with_singular_values(120, 1500, singular_values) + 100
    assert_exact(fit_with("krylov", container(data), 25), data)


@pytest.mark.parametrize("k", [1, 12])
@pytest.mark.parametrize("scale", [False, True])
def test_counts_with_common_columns(k, scale):
    data, weights = counts(6000, 300, 40), np.arange(6000) % 3
    assert_exact(fit_with("krylov", data, k, weights, scale=scale), data.toarray(), weights)
