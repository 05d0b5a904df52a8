"""Every solver meets the contract, over shapes, types, layouts, offsets and spectra."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.exactness import SOLVERS, assert_exact, correlated, fit_with, with_singular_values


def spectrum_data(kind, n, d, rng):
    rank, seed = min(n - 1, d), int(rng.integers(1000))
    if kind == "one-hot":
        return np.eye(d)[np.arange(n) % d] * 0.1
    if kind == "unequal units":
        return correlated(n, d, seed) * 10.0 ** rng.uniform(-4, 4, d)
    if kind == "repeated rows":
        return correlated(7, d, seed)[np.arange(n) % 7]
    singular_values = {
        "gentle": np.logspace(0, -1, rank),
        "steep": np.logspace(0, -8, rank),
        "low rank": np.ones(min(rank, 3)),
        "steps": rng.choice([1, 0.5, 1e-3, 1e-5, 1e-8], rank),
        "cluster": np.where(
            np.arange(rank) < 40, 1 + 1e-6 * rng.random(rank), 0.3 * rng.random(rank)
        ),
    }[kind]
    return with_singular_values(n, d, singular_values, seed)


KINDS = (
    "one-hot",
    "unequal units",
    "repeated rows",
    "gentle",
    "steep",
    "low rank",
    "steps",
    "cluster",
)


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=120)
@given(
    shape=st.tuples(st.sampled_from([2, 9, 60, 300, 1500]), st.sampled_from([1, 3, 17, 70, 270])),
    kind=st.sampled_from(KINDS),
    dtype=st.sampled_from(["float64", "float32", "float16", "uint8", "int64"]),
    layout=st.sampled_from(["C", "F", "strided"]),
    offset=st.sampled_from([0, 1, 1e3, 1.7e9]),
    share=st.sampled_from([0.01, 0.3, 1]),
    options=st.fixed_dictionaries(
        {"center": st.booleans(), "scale": st.booleans(), "ddof": st.integers(0, 1)}
    ),
    is_weighted=st.booleans(),
    seed=st.integers(0, 99),
)
def test_solver_is_exact(
    solver, shape, kind, dtype, layout, offset, share, options, is_weighted, seed
):
    n, d = (shape[1] + 1, shape[0]) if solver == "gram" else shape
    rng = np.random.default_rng(seed)
    data = spectrum_data(kind, n, d, rng)
    if dtype in ("uint8", "int64"):
        data = (data - data.min()) / (np.ptp(data) or 1) * 255
    data = data + (0 if dtype == "uint8" else offset)
    data = (np.clip(data, -6e4, 6e4) if dtype == "float16" else data).astype(dtype)
    data = (
        np.repeat(data, 2, axis=1)[:, ::2] if layout == "strided" else np.array(data, order=layout)
    )
    weights = rng.integers(0, 4, n) + (np.arange(n) < 2) if is_weighted else None
    before = data.copy()
    model = fit_with(solver, data, max(1, round(share * min(n, d))), weights, **options)
    assert_exact(model, data, weights)
    assert model.verify(data, weights).ok
    np.testing.assert_array_equal(data, before)
