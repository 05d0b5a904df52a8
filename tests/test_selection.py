import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA

import truepca
from tests.exactness import correlated, with_singular_values


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(
    ("fraction", "count"), [(0.3, 1), (0.4, 1), (0.41, 2), (0.7, 2), (0.95, 4), (1.0, 4)]
)
def test_fraction_keeps_the_fewest_that_reach_it(container, fraction, count):
    data = with_singular_values(4000, 9, np.sqrt([4, 3, 2, 1]))
    assert truepca.fit(container(data), fraction).n_components == count


def test_whole_variance_includes_tiny_components():
    assert truepca.fit(with_singular_values(9000, 4, [1, 1e-3, 1e-6, 1e-9]), 1.0).n_components == 4


@pytest.mark.parametrize("seed", range(12))
def test_mle_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    n, d, rank = rng.integers(40, 400), rng.integers(6, 25), rng.integers(1, 5)
    data = rng.standard_normal((n, rank)) @ rng.standard_normal((rank, d)) * 0.4
    data += rng.standard_normal((n, d))
    assert truepca.fit(data, "mle").n_components == PCA("mle").fit(data).n_components_


@pytest.mark.parametrize("unit", [1, 1e-9, 1e9])
@pytest.mark.parametrize(
    ("singular_values", "rank"),
    [([9, 9, 5, 1, 1, 1, 1, 1], 3), ([5, 4, 3], 3), ([6, 1, 1, 1, 1, 1, 1, 1], 1)],
)
def test_mle_survives_ties_in_any_unit(unit, singular_values, rank):
    assert (
        truepca.fit(with_singular_values(500, 8, singular_values) * unit, "mle").n_components
        == rank
    )


@pytest.mark.parametrize("rule", ["kaiser", "auto"])
def test_wine_has_three_components(rule):
    assert truepca.fit(load_wine().data, rule, scale=True).n_components == 3


def test_kaiser_ignores_constant_columns():
    data = correlated(300, 8)
    padded = np.hstack([data, np.ones((300, 40))])
    expected = np.sum(np.linalg.eigvalsh(np.corrcoef(data.T)) > 1)
    assert truepca.fit(padded, "kaiser", scale=True).n_components == expected


def test_mle_ignores_constant_columns():
    data = with_singular_values(500, 8, [9, 7, 1.1, 1.05, 1, 1, 0.95, 0.9])
    assert truepca.fit(np.hstack([data, np.ones((500, 2))]), "mle").n_components == 2
