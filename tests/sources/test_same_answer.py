"""One answer, whatever holds the data and whichever solver runs."""

import array_api_strict
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

import truepca
from tests.exactness import SOLVERS, assert_exact, correlated, fit_with, with_singular_values

SAME_VECTORS = 1e-5  # a residual of 1e-6 λ₁, over the gaps of this data
ROUNDING = 1e-9

DATA = np.where(np.random.default_rng(0).random((420, 36)) < 0.6, 0, correlated(420, 36))
DATA[:, 5], DATA[:, 6] = DATA[:, 5] + 1e7, 3.3
NAMES = [f"x{i}" for i in range(36)]
WEIGHTS = np.arange(420) % 4


def torch_tensor(values):
    return pytest.importorskip("torch").from_numpy(values.copy())


WHOLE = {
    "array": np.asarray,
    "list": np.ndarray.tolist,
    "pandas": pd.DataFrame,
    "polars": lambda x: pl.DataFrame(x, NAMES, orient="row"),
    "arrow": lambda x: pa.table(list(x.T), NAMES),
    "csr": sp.csr_array,
    "csc": sp.csc_matrix,
    "strict": lambda x: array_api_strict.asarray(x, device=array_api_strict.Device("device1")),
    "torch": torch_tensor,
}
IN_PARTS = {
    "batches": lambda x: np.split(x, [1, 3, 3, 200]),
    "sparse batches": lambda x: [sp.coo_array(part) for part in np.split(x, [150])],
    "dask array": lambda x: da.from_array(x, chunks=(130, 20)),
    "dask frame": lambda x: dd.from_pandas(pd.DataFrame(x, columns=NAMES), npartitions=2),
}
ROUTES = [(kind, solver) for kind in WHOLE for solver in SOLVERS]
ROUTES += [(kind, solver) for kind in IN_PARTS for solver in (None, "krylov")]


def on_host(array):
    return np.from_dlpack(array) if hasattr(array, "__dlpack__") else np.asarray(array)


each_set_of_options = pytest.mark.parametrize(
    ("options", "weights"),
    [
        ({}, None),
        ({"scale": True, "whiten": True}, WEIGHTS),
        ({"center": False, "scale": True}, None),
    ],
    ids=["plain", "weighted", "uncentred"],
)


@pytest.mark.parametrize(("kind", "solver"), ROUTES)
@each_set_of_options
def test_same_answer(kind, solver, options, weights):
    data = (WHOLE | IN_PARTS)[kind](DATA)
    if solver is None:
        model = truepca.fit(data, 4, sample_weight=weights, **options)
    else:
        model = fit_with(solver, data, 4, weights, **options)
    assert_exact(model, DATA, weights)
    repeated = DATA if weights is None else np.repeat(DATA, weights, axis=0)
    np.testing.assert_allclose(
        model.components, fit_with("svd", repeated, 4, **options).components, atol=SAME_VECTORS
    )
    assert model.verify(data, weights).ok
    scores = (DATA - model.mean) / model.scale @ model.components.T
    scores /= np.sqrt(model.eigenvalues) if options.get("whiten") else 1
    np.testing.assert_allclose(on_host(model.transform(data)), scores, atol=ROUNDING)


@pytest.mark.parametrize("kind", ["array", "polars", "csr", "strict", "torch"])
@pytest.mark.parametrize("solver", ["gram", "krylov"])
@each_set_of_options
def test_same_answer_when_wide(kind, solver, options, weights):
    values = np.where(np.random.default_rng(0).random((50, 700)) < 0.97, 0, correlated(50, 700))
    values[:, 5], values[:, 6] = values[:, 5] + 1e7, 3.3
    weights = None if weights is None else weights[:50]
    data = pl.DataFrame(values) if kind == "polars" else WHOLE[kind](values)
    model = fit_with(solver, data, 4, weights, **options)
    assert_exact(model, values, weights)
    assert model.verify(data, weights).ok


@pytest.mark.parametrize("kind", WHOLE | IN_PARTS)
def test_same_answer_when_ill_conditioned(kind):
    values = with_singular_values(2500, 36, np.logspace(0, -7, 36)) + 1
    assert_exact(truepca.fit((WHOLE | IN_PARTS)[kind](values)), values)


@pytest.mark.parametrize("kind", WHOLE | IN_PARTS)
def test_same_answer_with_missing_cells(kind):
    holed = np.where(np.random.default_rng(1).random(DATA.shape) < 0.1, np.nan, DATA)
    holed[:200] = DATA[:200]
    options = {"missing": "impute", "scale": True, "sample_weight": WEIGHTS}
    data, expected = (WHOLE | IN_PARTS)[kind](holed), truepca.fit(holed, 4, **options)
    model = truepca.fit(data, 4, **options)
    np.testing.assert_allclose(model.eigenvalues, expected.eigenvalues, rtol=ROUNDING)
    np.testing.assert_allclose(on_host(model.transform(data)), expected.transform(holed), atol=1e-7)
    np.testing.assert_allclose(on_host(model.impute(data)), expected.impute(holed), atol=1e-7)
    assert model.verify(data, WEIGHTS).ok
