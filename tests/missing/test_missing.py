import numpy as np
import pandas as pd
import pytest

import truepca
from tests.exactness import correlated
from truepca.errors import DataError

ROUNDING = 1e-9


def with_holes(data, share, seed=0):
    return np.where(np.random.default_rng(seed).random(data.shape) < share, np.nan, data)


def fit(data, k=None, **options):
    return truepca.fit(data, k, missing="impute", **options)


def test_complete_data_gets_the_ordinary_fit():
    data = correlated(3000, 10)
    np.testing.assert_array_equal(fit(data).components, truepca.fit(data).components)
    streamed = fit(iter(np.split(data, [3, 5, 900])))
    np.testing.assert_allclose(streamed.eigenvalues, truepca.fit(data).eigenvalues, rtol=ROUNDING)


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_covariance_comes_from_the_rows_that_share_each_pair(offset):
    rng = np.random.default_rng(0)
    holed = (
        with_holes(rng.standard_normal((5000, 4)) + rng.standard_normal((5000, 1)), 0.3) + offset
    )
    expected = np.ma.cov(np.ma.masked_invalid(holed - offset), rowvar=False)
    np.testing.assert_allclose(fit(holed).covariance(), expected, rtol=ROUNDING)


@pytest.mark.parametrize("shape", [(4000, 30), (300, 200), (60, 900)])
def test_filling_does_not_bias_the_variances(shape):
    data = correlated(*shape)
    holed = with_holes(data, 0.3)
    model, truth = fit(holed), truepca.fit(data)
    sampling = 0.06  # what losing three cells in ten can move a leading eigenvalue
    np.testing.assert_allclose(model.eigenvalues[:3], truth.eigenvalues[:3], rtol=sampling)
    np.testing.assert_allclose(model.variances, np.nanvar(holed, axis=0, ddof=1), rtol=ROUNDING)
    assert model.explained_variance_ratio.sum() == pytest.approx(1, rel=ROUNDING)
    assert model.verify(holed).ok
    assert not model.verify(with_holes(data, 0.3, seed=1)).ok


@pytest.mark.parametrize("shape", [(500, 20), (40, 300)])
@pytest.mark.parametrize("k", [None, 5, 0.95, 1.0, "auto", "kaiser"])
def test_every_form_of_count_fills_far_better_than_the_mean(shape, k):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((shape[0], 3)) @ rng.standard_normal((3, shape[1]))
    data += 0.1 * rng.standard_normal(shape)
    holed = with_holes(data, 0.15)
    absent, model = np.isnan(holed), fit(holed, k)
    filled = model.impute(holed)
    np.testing.assert_array_equal(filled[~absent], data[~absent])
    assert np.std((filled - data)[absent]) < 0.2 * data.std()
    np.testing.assert_allclose(model.transform(holed), model.transform(filled), atol=ROUNDING)


@pytest.mark.parametrize("absent", [[1], [0, 2, 3, 5]])
def test_fill_is_the_gaussian_conditional_mean(absent):
    data = correlated(100_000, 6)
    row, seen = data[0].copy(), np.setdiff1d(range(6), absent)
    covariance, mean = np.cov(data.T), data.mean(axis=0)
    expected = covariance[np.ix_(absent, seen)] @ np.linalg.solve(
        covariance[np.ix_(seen, seen)], (row - mean)[seen]
    )
    row[absent] = np.nan
    ridge = 1e-5  # the least regularisation, over this data's smallest eigenvalue
    np.testing.assert_allclose(
        truepca.fit(data).impute(row)[absent], mean[absent] + expected, atol=ridge
    )


def test_empty_row_gets_the_mean():
    model = fit(with_holes(correlated(100, 5), 0.1), 2)
    np.testing.assert_allclose(model.impute([np.nan] * 5), model.mean)


@pytest.mark.parametrize("shape", [(200, 6), (20, 90)])
def test_batches_and_weights_give_the_answer_of_repeated_rows(shape):
    holed, weights = with_holes(correlated(*shape), 0.1), np.arange(shape[0]) % 3 + 1
    pca = truepca.PCA(3, missing="impute")
    for rows in np.split(np.arange(shape[0])[::-1], [1, 4, 15]):
        pca.partial_fit(holed[rows], sample_weight=weights[rows])
    np.testing.assert_allclose(
        pca.explained_variance_, fit(holed, 3, sample_weight=weights).eigenvalues, rtol=ROUNDING
    )
    repeated = fit(np.repeat(holed, weights, axis=0), 3).eigenvalues
    np.testing.assert_allclose(pca.explained_variance_, repeated, rtol=ROUNDING)


@pytest.mark.parametrize("rows", [3, 50])
def test_empty_column_and_infinity_are_named(rows):
    frame = pd.DataFrame(correlated(rows, 5), columns=list("abcde"))
    with pytest.raises(DataError, match="Every value of column 'c' is missing"):
        fit(frame.assign(c=np.nan))
    frame.iloc[0, 0], frame.iloc[2, 1] = np.nan, np.inf
    with pytest.raises(DataError, match=r"infinite .* row 2, column 'b'"):
        fit(frame)


def test_wine(public_data):
    truth = np.loadtxt(public_data / "wine.data", delimiter=",")[:, 1:]
    holed = pd.read_csv(public_data / "wine_holes.csv")
    errors = (fit(holed, 3, scale=True).impute(holed) - truth) / truth.std(axis=0, ddof=1)
    assert np.sqrt(np.mean(errors[holed.isna()] ** 2)) <= 0.81


@pytest.mark.parametrize("k", [10, 100, None])
def test_secom_invents_no_component(public_data, k):
    data = np.loadtxt(public_data / "secom.data")
    model = fit(data, k, scale=True)
    np.testing.assert_allclose(model.eigenvalues[:3], [27.1, 17.3, 13.5], rtol=0.15)
    assert np.abs((model.impute(data) - model.mean) / model.scale)[np.isnan(data)].max() < 20


def rank_three(rows, columns, noise, seed=0):
    rng = np.random.default_rng(seed)
    signal = rng.standard_normal((rows, 3)) @ rng.standard_normal((3, columns))
    return signal + noise * rng.standard_normal((rows, columns))


@pytest.mark.parametrize(
    ("shape", "share"), [((500, 50), 0.1), ((201, 200), 0.001), ((5000, 12), 0.3)]
)
@pytest.mark.parametrize("rule", ["mle", "auto"])
def test_rules_find_the_rank(shape, share, rule):
    assert fit(with_holes(rank_three(*shape, 0.5), share), rule).n_components == 3


def test_parallel_analysis_finds_nothing_in_noise():
    tables = (np.random.default_rng(seed).standard_normal((300, 20)) for seed in range(30))
    counts = [fit(with_holes(table, 0.3, 99), "auto", scale=True).n_components for table in tables]
    assert np.count_nonzero(np.array(counts) > 1) <= 2


def test_score_stays_near_that_of_the_complete_data():
    data = rank_three(500, 50, 0.5)
    complete = truepca.PCA().fit(data).score(data)
    assert truepca.PCA(missing="impute").fit(with_holes(data, 0.1)).score(data) > 1.5 * complete


@pytest.mark.parametrize("offset", [100, 1e4])
def test_uncentred_model_fills_well(offset):
    data = rank_three(500, 20, 0.1) + offset
    holed = with_holes(data, 0.1)
    assert np.std((fit(holed, 4, center=False).impute(holed) - data)[np.isnan(holed)]) < 0.3


def test_filled_frame_keeps_the_order_that_it_was_given_in():
    frame = pd.DataFrame(with_holes(correlated(50, 4), 0.1), columns=list("abcd"))
    model = fit(frame, 2)
    np.testing.assert_allclose(
        model.impute(frame[list("cadb")]), model.impute(frame)[:, [2, 0, 3, 1]]
    )
