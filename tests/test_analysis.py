import pickle
from functools import cached_property

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import f_oneway, rankdata

from benchmarks.timing import peak_bytes
from benchmarks.workloads import counts
from tests.stats.samples import Factors, noise, with_holes
from truepca.analysis import Analysis
from truepca.api.analysis import analyze
from truepca.errors import DataError, OptionError
from truepca.stats import retention

ROUNDING = {"rtol": 1e-9, "atol": 1e-11}  # float64 by two routes, on values near 1
STATISTICS = [name for name, kind in vars(Analysis).items() if isinstance(kind, cached_property)]
ROWS = Factors(5)(60)


def work_out_everything(analysis):
    for name in STATISTICS:
        repr(getattr(analysis, name))
    assert analysis.verification.ok
    assert len(analysis.outliers.most_unusual()) == min(10, analysis.n_rows)
    assert np.isfinite(analysis.scores).all()


@pytest.fixture
def frame():
    table = pd.DataFrame(ROWS, columns=list("abcde"), index=[f"r{row}" for row in range(60)])
    return table.assign(kind=["y", "x", None] * 20, extra=ROWS[:, 0] + noise(60, 1)[:, 0])


def test_a_frame_keeps_its_names_in_every_table(frame):
    analysis = analyze(frame, 2, supplementary="extra")
    assert analysis.loadings.rows == analysis.communalities.rows == list("abcde")
    assert analysis.scores.rows == analysis.outliers.table.rows == frame.index.tolist()
    assert analysis.scores.columns == ("PC1", "PC2")
    assert analysis.group_centres.rows == ["y", "x"]
    assert_allclose(analysis.scores, analysis.model.transform(frame), **ROUNDING)
    same = analyze(pl.from_pandas(frame), 2, supplementary="extra")
    assert_allclose(same.scores, analysis.scores, **ROUNDING)


@pytest.mark.parametrize("options", [{}, {"scale": False}, {"whiten": True}])
def test_correlations_communalities_and_coefficients_are_those_of_the_scores(options):
    analysis = analyze(ROWS, 2, **options)
    scores, model = analysis.scores.values, analysis.model
    correlations = np.corrcoef(ROWS.T, scores.T)[:5, 5:]
    unit = (ROWS - model.mean) / model.scale @ analysis.score_coefficients.values
    assert_allclose(scores, model.transform(ROWS), **ROUNDING)
    assert_allclose(analysis.correlations, correlations, **ROUNDING)
    assert_allclose(analysis.communalities["communality"], (correlations**2).sum(1), **ROUNDING)
    assert_allclose(unit, scores / scores.std(axis=0, ddof=1), **ROUNDING)


def test_supplementary_variables_and_groups_are_described_but_not_fitted(frame):
    frame.loc["r3", "extra"] = np.nan
    analysis = analyze(frame.assign(flat=0.1), 2, supplementary=["extra", "flat"])
    scores = analysis.scores.to_pandas()
    groups = scores.groupby(frame["kind"], sort=False)
    ratio = f_oneway(*(rows["PC1"] for _, rows in groups)).statistic / 38
    assert_allclose(scores, analyze(ROWS, 2).scores, **ROUNDING)
    assert_allclose(analysis.supplementary.values[0], scores.corrwith(frame["extra"]), **ROUNDING)
    assert np.isnan(analysis.supplementary.values[1]).all()
    assert_allclose(analysis.group_centres, groups.mean(), **ROUNDING)
    assert analysis.group_separation["PC1", "eta2"] == pytest.approx(ratio / (1 + ratio))


def test_a_weight_of_two_is_the_row_twice(frame):
    weights = np.arange(60) % 4
    weighted = analyze(frame.assign(w=weights), weights="w", supplementary="extra")
    repeated = analyze(frame.iloc[np.repeat(np.arange(60), weights)], supplementary="extra")
    for name in ("eigenvalues", "loadings", "supplementary", "group_separation"):
        assert_allclose(getattr(weighted, name), getattr(repeated, name), **ROUNDING)
    assert weighted.group_centres.row("x") == pytest.approx(repeated.group_centres.row("x"))
    assert weighted.kmo.overall == pytest.approx(repeated.kmo.overall)
    assert vars(weighted.bartlett) == pytest.approx(vars(repeated.bartlett))


def test_sample_weights_stay_with_their_rows_when_empty_rows_are_left_out():
    weights = np.arange(1.0, 62)
    padded = analyze(np.insert(ROWS, 4, np.nan, axis=0), sample_weight=weights)
    expected = analyze(ROWS, sample_weight=np.delete(weights, 4))
    assert_allclose(padded.loadings, expected.loadings, **ROUNDING)


@pytest.mark.parametrize("scaled", [True, False])
def test_the_reconstruction_error_is_that_of_the_reconstructed_rows(scaled):
    errors = analyze(ROWS, scale=scaled).reconstruction_error
    for k in range(1, 6):
        analysis = analyze(ROWS, k, scale=scaled)
        misses = (analysis.reconstructed() - analysis.original()) / analysis.fit.scale
        lost = (misses**2).sum() / 59 / analysis.fit.total_variance
        assert errors.row(k) == pytest.approx({"rmse": np.sqrt(np.mean(misses**2)), "lost": lost})


def test_the_composite_score_orients_each_component_by_the_sum_of_its_loadings():
    rows = np.vstack([noise(60, 30), noise(1, 30)])  # the last row repeats the first
    standardised = (rows - rows.mean(axis=0)) / rows.std(axis=0, ddof=1)
    values, vectors = (part[..., :-13:-1] for part in np.linalg.eigh(np.corrcoef(rows.T)))
    expected = standardised @ (vectors * np.sign(vectors.sum(axis=0))) @ values / values.sum()
    composite = analyze(rows, 12).composite
    assert -1 in composite.weights["sign"]
    assert_allclose(composite.ranking["score"], expected, **ROUNDING)
    assert_array_equal(composite.ranking["rank"], rankdata(-expected.round(9), "min"))
    assert_array_equal(
        analyze(rows[:, ::-1], 12).composite.ranking["rank"], composite.ranking["rank"]
    )


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        (ROWS[:, :1], "one_variable"),
        (ROWS[:5], "few_rows"),
        (np.c_[ROWS, ROWS.sum(axis=1)], "singular"),
    ],
)
def test_kmo_and_bartlett_say_why_they_are_undefined(rows, code):
    analysis = analyze(rows)
    assert analysis.kmo.code == analysis.bartlett.code == code
    assert not analysis.kmo


def test_constant_columns_are_left_out_of_kmo_and_bartlett():
    analysis, plain = analyze(np.c_[np.full(60, 7.0), ROWS]), analyze(ROWS)
    assert analysis.constant_variables == ("V1",)
    assert_allclose(analysis.kmo.per_variable["kmo"], [np.nan, *plain.kmo.per_variable["kmo"]])
    assert vars(analysis.bartlett) == pytest.approx(vars(plain.bartlett))


AWKWARD = {
    "one variable": (ROWS[:, :1], {}),
    "two rows": (ROWS[:2], {}),
    "three rows": (ROWS[:3], {}),
    "all rows equal": (np.ones((20, 3)), {}),
    "three different rows": (np.tile(ROWS[:3], (10, 1)), {}),
    "uncorrelated": (np.array([[1.0, 1], [1, -1], [-1, 1], [-1, -1]] * 5), {}),
    "null components": (np.c_[ROWS, ROWS], {"n_components": None, "whiten": True}),
    "wide": (noise(12, 300), {"n_components": None}),
    "wide with holes": (with_holes(noise(20, 200), 0.1), {}),
    "a column of two cells": (np.c_[ROWS, np.r_[1, 2, np.full(58, np.nan)]], {}),
    "rare ones": (noise(500, 3) > 2, {}),
    "float32": (ROWS.astype(np.float32), {}),
    "tiny": (ROWS * 1e-140, {"scale": False}),
    "huge": (ROWS * 1e140, {"scale": False}),
    "timestamps": (ROWS + 1.7e9, {}),
    "not centred": (ROWS, {"center": False}),
    "two rows of any weight": (ROWS, {"sample_weight": np.arange(60) < 2}),
    "sparse with holes": (sp.csr_array(with_holes(ROWS * (ROWS > 4), 0.05)), {}),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_every_statistic_is_given_or_explained_on_awkward_data(name):
    rows, options = AWKWARD[name]
    work_out_everything(analyze(rows, rotate="varimax", **options))


def test_every_public_table_can_be_analysed(public_data):
    reading = {"AirQualityUCI.csv": {"na": -200}, "airway_scaledcounts.csv": {"transpose": True}}
    others = ("README.md", "expected.json", "reference")
    for path in sorted(path for path in public_data.iterdir() if path.name not in others):
        work_out_everything(analyze(path, **reading.get(path.name, {})))


def test_sparse_data_gives_what_its_dense_form_gives():
    table = counts(300, 40, 8)
    ours, dense = analyze(table, 3), analyze(table.toarray(), 3)
    for name in ("eigenvalues", "loadings", "scores", "row_cos2"):
        assert_allclose(getattr(ours, name), getattr(dense, name), **ROUNDING)
    assert vars(ours.limits) == pytest.approx(vars(dense.limits))


def test_sparse_data_is_never_made_dense(monkeypatch):
    monkeypatch.setattr(retention, "LEADING", 5)
    table = counts(25_000, 8000, 20)
    peak, _ = peak_bytes(lambda: work_out_everything(analyze(table, scale=False)))
    assert peak < 25_000 * 8000  # an eighth of the dense form


def test_it_displays_as_a_short_summary_with_its_name_as_text(frame, tmp_path):
    frame.to_csv(tmp_path / "R&D.csv")
    analysis = analyze(tmp_path / "R&D.csv", 3)
    assert "3 kept: as asked" in repr(analysis)
    assert "R&amp;D.csv" in analysis._repr_html_()


def test_an_analysis_outlives_its_file_and_can_be_pickled(frame, tmp_path):
    frame.to_csv(tmp_path / "table.csv")
    analysis = analyze(tmp_path / "table.csv")
    (tmp_path / "table.csv").unlink()
    work_out_everything(pickle.loads(pickle.dumps(analysis)))


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"rotate": "promax"}, OptionError, "varimax"),
        ({"confidence": 1}, OptionError, "confidence"),
        ({"groups": "kind"}, TypeError, "no option 'groups'"),
        ({"weights": np.ones(60)}, TypeError, "sample_weight="),
        ({"weights": "a", "sample_weight": np.ones(60)}, OptionError, "not as both"),
        ({"sample_weight": np.ones(59)}, DataError, "one weight for each row"),
    ],
)
def test_a_bad_option_is_named(frame, options, error, words):
    with pytest.raises(error, match=words):
        analyze(frame.assign(a=1), **options)
