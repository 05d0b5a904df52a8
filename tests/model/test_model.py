import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import truepca
from tests.exactness import correlated
from truepca.errors import DataError

ROUNDING = 1e-10
DATA = correlated(200, 6) * [1, 10, 100, 1, 1, 0.1]


@pytest.mark.parametrize(
    "clone", [lambda model: model, lambda model: pickle.loads(pickle.dumps(model))]
)
def test_is_immutable(clone):
    model = clone(truepca.fit(DATA))
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.mean = 0
    for name in ("mean", "scale", "eigenvalues", "components", "explained_variance_ratio", "null"):
        assert not getattr(model, name).flags.writeable


@pytest.mark.parametrize(
    "options", [{}, {"scale": True}, {"whiten": True, "scale": True}, {"center": False}]
)
@pytest.mark.parametrize("copies", [1, 300])
def test_all_components_reconstruct_the_rows(options, copies):
    model, rows = truepca.fit(DATA, **options), np.tile(DATA, (copies, 1))
    np.testing.assert_allclose(model.reconstruct(model.transform(rows)), rows, atol=ROUNDING)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("ddof", [0, 1])
@pytest.mark.parametrize("rows", [4, 200])
def test_covariance_is_the_samples_when_all_are_kept(scale, ddof, rows):
    model = truepca.fit(DATA[:rows], scale=scale, ddof=ddof, whiten=True)
    np.testing.assert_allclose(model.covariance(), np.cov(DATA[:rows].T, ddof=ddof), atol=ROUNDING)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize("k", [3, 90])
def test_scores_of_many_columns(offset, k):
    data = correlated(300, 3100) + offset
    model = truepca.fit(data, k)
    np.testing.assert_allclose(
        model.transform(data), (data - model.mean) @ model.components.T, atol=ROUNDING
    )


@pytest.mark.parametrize("container", [np.asarray, list, lambda row: pd.Series(row)[::-1]])
def test_one_row_gives_one_row(container):
    model = truepca.fit(pd.DataFrame(DATA), 2)
    scores = model.transform(container(DATA[5]))
    np.testing.assert_allclose(scores, model.transform(DATA)[5], atol=ROUNDING, strict=True)
    assert model.reconstruct(scores).shape == (6,)


def test_no_rows_give_no_scores():
    assert truepca.fit(DATA, 2).transform(DATA[:0]).shape == (0, 2)


def test_wrong_width_is_refused():
    model = truepca.fit(DATA, 2)
    with pytest.raises(DataError, match=r"5 columns.* fitted on 6"):
        model.transform(DATA[:, :5])
    with pytest.raises(DataError, match=r"6 columns.* 2 components"):
        model.reconstruct(DATA)


def test_truncating_equals_fitting_fewer():
    cut, fitted = truepca.fit(DATA).truncate(2), truepca.fit(DATA, 2)
    np.testing.assert_array_equal(cut.components, fitted.components)
    assert cut.noise_variance == pytest.approx(fitted.noise_variance, rel=ROUNDING)


def test_prints_a_summary():
    assert "2 component(s) of 200×6" in repr(truepca.fit(DATA, 2))
