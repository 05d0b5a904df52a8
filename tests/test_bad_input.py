import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp

import truepca
from tests.exactness import SOLVERS, correlated, fit_with
from truepca.errors import DataError, DataTypeError, LimitError, OptionError

GOOD = correlated(20, 3)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("container", [np.asarray, np.float32, sp.csr_array, pd.DataFrame])
@pytest.mark.parametrize(
    ("value", "word"), [(np.nan, "missing"), (np.inf, "infinite"), (-np.inf, "infinite")]
)
def test_bad_cell_is_named(solver, container, value, word):
    data = correlated(300, 5)
    model = truepca.fit(data, 2)
    data[291, 3] = value
    for attempt in (lambda x: fit_with(solver, x, 2), model.transform, model.verify):
        with pytest.raises(DataError, match=f"{word} value .* row 291, column 3"):
            attempt(container(data))


def test_masked_cell_is_missing():
    data = np.ma.array(GOOD.round().astype(int), mask=np.arange(60).reshape(20, 3) == 7)
    with pytest.raises(DataError, match="row 2, column 1"):
        truepca.fit(data)
    expected = truepca.fit(data.astype(float).filled(np.nan), missing="impute").eigenvalues
    np.testing.assert_array_equal(truepca.fit(data, missing="impute").eigenvalues, expected)


@pytest.mark.parametrize(
    ("data", "error", "complaint"),
    [
        ([[1, 2], [3, "x"]], DataTypeError, "Row 1, column 1 .* 'x'"),
        ([[1, 2], [3, None]], DataError, "row 1, column 1"),
        ([[1, 2], [3]], DataError, "Row 1 .* has 1 values"),
        (GOOD + 1j, DataTypeError, "Complex"),
        (GOOD.astype("datetime64[s]"), DataTypeError, "datetime64"),
        (pd.DataFrame({"a": [1, 2], "city": ["x", "y"]}), DataTypeError, "column 'city'"),
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None])}), DataError, "row 1, column 'b'"),
        (pl.DataFrame({"a": [1, 2], "city": ["x", "y"]}), DataTypeError, "column 'city'"),
        (pl.DataFrame({"a": [1, 2], "b": [True, None]}), DataError, "row 1, column 'b'"),
        (GOOD[:1], DataError, "only 1 row"),
        (GOOD[:0], DataError, "no rows"),
        (GOOD[:, :0], DataError, "no columns"),
        (GOOD[:, 0], DataError, "2-D"),
        (np.zeros((2, 3, 4)), DataError, "2-D"),
        (None, DataTypeError, "NoneType"),
        ({"a": [1, 2]}, DataTypeError, "dict"),
        (iter([]), DataError, "no batches"),
    ],
)
def test_bad_data_is_explained(data, error, complaint):
    with pytest.raises(error, match=complaint):
        truepca.fit(data)


@pytest.mark.parametrize(
    "options",
    [{"n_components": k} for k in (0, -1, 4, 1.5, 0.0, np.nan, True, "all", [2])]
    + [{"ddof": -1}, {"ddof": "1"}, {"scale": "no"}, {"missing": "drop"}],
)
def test_bad_option_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        truepca.fit(GOOD, **options)


@pytest.mark.parametrize(
    ("weights", "complaint"),
    [
        ([1] * 19 + [-1], "not negative.* row 19"),
        ([np.nan] + [1] * 19, "finite.* row 0"),
        ([1] * 5, "one weight for each row"),
        ([0] * 20, "zero"),
        ([0.03125] * 20, "ddof=0"),
        (["a"] * 20, "real numbers"),
    ],
)
def test_bad_weights_are_explained(weights, complaint):
    with pytest.raises(DataError, match=complaint):
        truepca.fit(GOOD, sample_weight=weights)


def test_job_that_cannot_fit_is_refused_with_advice():
    with pytest.raises(LimitError, match=r"needs about .* GB.* Set n_components to"):
        truepca.fit(sp.eye_array(1_000_000))


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("seed", range(8))
def test_shares_that_sum_to_a_hair_over_one_are_refused(dtype, seed):
    weights = np.random.default_rng(seed).random(20).astype(dtype)
    with pytest.raises(DataError, match="ddof=0"):
        truepca.fit(GOOD, sample_weight=weights / weights.sum())


@pytest.mark.parametrize("rule", ["mle", "auto"])
def test_rules_that_count_rows_refuse_shares(rule):
    with pytest.raises(OptionError, match="sum of the weights"):
        truepca.fit(GOOD, rule, ddof=0, sample_weight=np.full(20, 0.05))


def test_masks_are_honoured_in_lists_and_weights():
    masked = np.ma.masked_equal(GOOD, GOOD[4, 1])
    with pytest.raises(DataError, match="missing"):
        truepca.fit(list(masked))
    with pytest.raises(DataError, match="sample_weight must be finite"):
        truepca.fit(GOOD, sample_weight=np.ma.masked_equal(np.arange(20), 3))
