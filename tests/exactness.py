"""The accuracy contract, checked against LAPACK's float64 SVD of the centred values."""

import numpy as np
import scipy.linalg

from truepca import engine
from truepca.options import Options
from truepca.plan import Plan

# The contract: (eigenvalue, residual) for float32 and float16 input, and for all other input.
SINGLE_TOLERANCES, DOUBLE_TOLERANCES = (1e-5, 1e-4), (1e-8, 1e-6)
FLOOR = 1e-12
ORTHONORMAL = 1e-11  # a few thousand roundings: components are float64 whatever the input

SOLVERS = ["svd", "covariance", "gram", "krylov"]


def fit_with(solver, data, n_components=None, sample_weight=None, **options):
    route = Plan(solver, None, 10**6, 10**6)
    model = engine.fit(
        data, Options(n_components, **options), sample_weight=sample_weight, route=route
    )
    assert model.solver == solver
    return model


def standardised(values, center=True, scale=False, ddof=1, sample_weight=None):
    """A, for which AᵀA is the covariance."""
    values = np.asarray(values, np.float64)
    weights = np.ones(len(values)) if sample_weight is None else np.asarray(sample_weight, float)
    if center:
        values = values - values[weights.argmax()]
        values = values - np.average(values, axis=0, weights=weights)
    values = values * np.sqrt(weights / (weights.sum() - ddof))[:, None]
    if scale:
        norms = np.linalg.norm(values, axis=0)
        values = values / np.where(norms > 0, norms, 1)
    return values


def assert_exact(model, values, sample_weight=None):
    values, options = np.asarray(values), model.options
    single = values.dtype in (np.float32, np.float16)
    value_tolerance, residual_tolerance = SINGLE_TOLERANCES if single else DOUBLE_TOLERANCES
    matrix = standardised(values, options.center, options.scale, options.ddof, sample_weight)
    unit = np.abs(matrix).max() or 1
    matrix, found, vectors = matrix / unit, model.eigenvalues / unit**2, model.components
    truth = scipy.linalg.svdvals(matrix) ** 2
    allowed = value_tolerance * np.maximum(truth, FLOOR * truth[0])[: len(found)]
    assert (np.abs(found - truth[: len(found)]) <= allowed).all(), (found, truth[: len(found)])
    residuals = np.linalg.norm((vectors @ matrix.T) @ matrix - found[:, None] * vectors, axis=1)
    assert residuals.max() <= residual_tolerance * truth[0]
    assert np.abs(vectors @ vectors.T - np.eye(len(found))).max() <= ORTHONORMAL
    assert (np.diff(found) <= 0).all()
    assert abs(model.total_variance / unit**2 - truth.sum()) <= value_tolerance * truth.sum()
    tie = 1e-4 if single else 1e-6
    for vector in vectors:
        assert vector[np.abs(vector) >= np.abs(vector).max() * (1 - tie)][0] > 0


def with_singular_values(rows, columns, singular_values, seed=0):
    """Centred data whose singular values are known, in a random basis."""
    rng = np.random.default_rng(seed)
    left = rng.standard_normal((rows, len(singular_values)))
    left = np.linalg.qr(left - left.mean(axis=0)).Q
    right = np.linalg.qr(rng.standard_normal((columns, len(singular_values)))).Q
    return (left * singular_values) @ right.T


def correlated(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    rank = min(columns, 30)
    mixing = rng.standard_normal((rank, columns)) / np.arange(1, rank + 1)[:, None]
    signal = rng.standard_normal((rows, rank)) @ mixing
    return signal + 0.05 * rng.standard_normal((rows, columns)) + rng.standard_normal(columns)
