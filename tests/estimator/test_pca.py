import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import decomposition
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from tests.exactness import assert_exact, correlated
from truepca import PCA, engine
from truepca.errors import DataError, OptionError

SAME = {"rtol": 1e-8, "atol": 1e-9}  # two float64 decompositions of well-conditioned data
DATA = correlated(400, 8)
ATTRIBUTES = [name for name in vars(decomposition.PCA().fit(DATA)) if name.endswith("_")]
EQUIVALENCE = (
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
)


@estimator_checks.parametrize_with_checks(
    [PCA(), PCA(2), PCA(2, missing="impute", scale=True)],
    expected_failed_checks=lambda pca: (
        {} if pca.n_components else dict.fromkeys(EQUIVALENCE, "null components are arbitrary")
    ),
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_set_output_transform_polars",
    ],
)
def test_feature_name_and_output_checks(check):
    getattr(estimator_checks, check)("PCA", PCA())


def test_has_every_parameter_and_method():
    theirs = decomposition.PCA
    assert theirs().get_params().items() <= PCA().get_params().items()
    public = {name for name, _ in inspect.getmembers(theirs) if not name.startswith("_")}
    assert public <= set(dir(PCA))


@pytest.mark.parametrize("k", [0, 3, 0.9, "mle", None])
@pytest.mark.parametrize("rows", [60, 400])
def test_gives_what_scikit_learn_gives(k, rows):
    data = DATA[:rows]
    ours, theirs = PCA(k).fit(data), decomposition.PCA(k, svd_solver="full").fit(data)
    for name in ATTRIBUTES:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), **SAME, err_msg=name)
    for name in ("transform", "score_samples", "score"):
        np.testing.assert_allclose(getattr(ours, name)(DATA), getattr(theirs, name)(DATA), **SAME)
    for name in ("get_covariance", "get_precision"):
        np.testing.assert_allclose(getattr(ours, name)(), getattr(theirs, name)(), **SAME)


@pytest.mark.parametrize("fitted", ["float16", "float32", "float64", "int32"])
@pytest.mark.parametrize("given", ["float16", "float32", "float64", "uint8"])
def test_output_types_are_scikit_learns(fitted, given):
    data = np.abs(DATA) * 9
    pair = [kind(3).fit(data.astype(fitted)) for kind in (PCA, decomposition.PCA)]
    rows = data.astype(given)
    is_old = sklearn.__version__.startswith("1.6.")  # it passed scores of other types on unchecked
    scores = pair[1].transform(rows) if is_old else rows[:, :3]
    ours, theirs = (
        [
            *(getattr(pca, name) for name in ATTRIBUTES),
            pca.transform(rows),
            pca.inverse_transform(scores),
            pca.get_covariance(),
            pca.get_precision(),
        ]
        for pca in pair
    )
    assert [np.asarray(x).dtype for x in ours] == [np.asarray(x).dtype for x in theirs]


def test_whitening_does_not_change_the_density():
    plain, white = PCA(3).fit(DATA), PCA(3, whiten=True).fit(DATA)
    assert white.score(DATA) == plain.score(DATA)
    np.testing.assert_array_equal(white.get_covariance(), plain.get_covariance())
    np.testing.assert_array_equal(white.get_precision(), plain.get_precision())


def test_other_parameters_change_nothing():
    data = DATA.copy()
    scores = PCA(3, copy=False, svd_solver="randomized", tol=0.5, iterated_power=0).fit_transform(
        data
    )
    np.testing.assert_array_equal(scores, PCA(3).fit(DATA).transform(DATA))
    np.testing.assert_array_equal(data, DATA)


@pytest.mark.parametrize("labels", [list("abcdefgh"), range(8)])
def test_reordered_columns_raise(labels):
    frame = pd.DataFrame(DATA, columns=labels)
    with pytest.raises(ValueError, match="same order"):
        PCA(2).fit(frame).transform(frame.iloc[:, ::-1])


def test_grid_search_in_two_processes():
    data, species = load_iris(return_X_y=True)
    ours, theirs = (
        GridSearchCV(
            make_pipeline(pca, LogisticRegression()), {"pca__n_components": [1, 2, 3]}, n_jobs=jobs
        )
        .fit(data, species)
        .cv_results_["mean_test_score"]
        for pca, jobs in ((PCA(), 2), (decomposition.PCA(), 1))
    )
    np.testing.assert_array_equal(ours, theirs)


def test_unfitted():
    assert not hasattr(PCA(), "components_")
    with pytest.raises(NotFittedError):
        PCA().inverse_transform(DATA)


def test_fit_transform_refuses_an_iterator_before_reading_it():
    batches = iter(np.split(DATA, 4))
    with pytest.raises(DataError, match="fit_transform reads the data twice"):
        PCA().fit_transform(batches)
    assert len(list(batches)) == 3


def test_partial_fit_decomposes_only_when_read(monkeypatch):
    calls, original = [], engine.fit_summary
    monkeypatch.setattr(engine, "fit_summary", lambda *args: calls.append(1) or original(*args))
    pca = PCA(5)
    for batch in np.split(DATA, [1, 3, 250]):
        pca = pickle.loads(pickle.dumps(pca.partial_fit(batch)))
    assert calls == []
    assert_exact(pca.model_, DATA)
    assert (pca.n_samples_, calls) == (400, [1])


@pytest.mark.parametrize("bad", [DATA[:5] * np.nan, DATA[:5, :3], [["x"] * 8]])
def test_bad_batch_leaves_the_rest_intact(bad):
    pca = PCA(3).partial_fit(DATA[:100])
    with pytest.raises(DataError, match="batch 1"):
        pca.partial_fit(bad)
    assert_exact(pca.partial_fit(DATA[100:]).model_, DATA)


@pytest.mark.parametrize(("k", "rows"), [(None, 9000), (2, 100)])
def test_partial_fit_goes_on_from_fit(k, rows):
    data = correlated(10_000, 8)
    assert_exact(PCA(k, scale=True).fit(data[:rows]).partial_fit(data[rows:]).model_, data)


def test_partial_fit_refuses_to_forget_a_truncated_fit():
    with pytest.raises(OptionError, match="every batch to partial_fit"):
        PCA(2).fit(correlated(9000, 8)).partial_fit(DATA)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_edited_components_take_effect(dtype):
    pca = PCA(2).fit(DATA.astype(dtype))
    scores = pca.transform(DATA)
    pca.components_[0] *= -1
    np.testing.assert_allclose(pca.transform(DATA), scores * [-1, 1], atol=1e-5)  # float32 entries
    pca.components_ = -pca.components_
    np.testing.assert_allclose(pca.transform(DATA), scores * [1, -1], atol=1e-5)


def test_too_few_rows_so_far_is_like_unfitted():
    pca = PCA(2).partial_fit(DATA[:0]).partial_fit(DATA[:1])
    assert not hasattr(pca, "components_")
    assert_exact(pca.partial_fit(DATA[1:]).model_, DATA)


@pytest.mark.parametrize("unit", [1e-140, 1e140])
def test_score_follows_the_unit(unit):
    expected = PCA(3).fit(DATA).score(DATA) - 8 * np.log(unit)
    assert PCA(3).fit(DATA * unit).score(DATA * unit) == pytest.approx(expected, rel=1e-12)
