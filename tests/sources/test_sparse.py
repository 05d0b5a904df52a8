import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import truepca
from benchmarks.timing import peak_bytes
from tests.exactness import assert_exact, fit_with

MATRIX = sp.random_array((3000, 60), density=0.02, rng=0, format="csr")


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
def test_every_format(layout):
    assert_exact(truepca.fit(MATRIX.asformat(layout), 5), MATRIX.toarray())


@pytest.mark.parametrize("solver", ["covariance", "krylov"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float32"])
def test_every_type(solver, dtype):
    matrix = (MATRIX * 250).astype(dtype)
    assert_exact(fit_with(solver, matrix, 5, scale=True), matrix.toarray())


def test_duplicate_entries_add_up_and_stay_as_they_were():
    doubled = sp.csr_array(
        (np.repeat(MATRIX.data, 2), np.repeat(MATRIX.indices, 2), MATRIX.indptr * 2)
    )
    assert_exact(truepca.fit(doubled, 5), 2 * MATRIX.toarray())
    np.testing.assert_array_equal(doubled.data, np.repeat(MATRIX.data, 2))


@pytest.mark.parametrize("solver", ["covariance", "krylov"])
def test_stored_column_with_a_large_mean(solver):
    values = MATRIX.toarray()
    values[:, 0] += 1.7e9
    values[:, 1] = 1e6
    assert_exact(fit_with(solver, sp.csr_array(values), 5), values)


def test_matrix_with_nothing_stored():
    assert not truepca.fit(sp.csr_array((5000, 40)), 2).eigenvalues.any()


def test_is_never_made_dense():
    matrix = sp.random_array((200_000, 5000), density=2e-4, rng=0) @ sp.diags_array(
        1 / np.arange(1, 5001)
    )
    peak, _ = peak_bytes(lambda: truepca.fit(matrix, 0.8).transform(matrix))
    assert peak < 0.02 * 8 * 200_000 * 5000


def test_sparse_pandas_frame():
    frame = pd.DataFrame(MATRIX.toarray()).astype(pd.SparseDtype(float, 0))
    assert_exact(truepca.fit(frame, 5), MATRIX.toarray())


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"center": False}])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_few_rows(options, offset):
    values, weights = MATRIX.T.toarray(), np.arange(60) % 3
    values[:, 9] += offset
    assert_exact(fit_with("gram", sp.csr_array(values), 10, weights, **options), values, weights)


def test_batches_are_not_made_dense():
    matrix = sp.random_array((8000, 5000), density=0.002, rng=0) @ sp.diags_array(
        1 / np.arange(1, 5001)
    )
    batches = [matrix[start : start + 1000] for start in range(0, 8000, 1000)]
    assert peak_bytes(lambda: truepca.fit(batches, 5))[0] < 0.1 * 8 * 8000 * 5000
