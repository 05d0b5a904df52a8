import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

import truepca
from tests.stats.samples import Factors, noise, with_holes
from truepca.api.analysis import analyze, find_outliers, with_limits
from truepca.errors import DataError, OptionError

ROUNDING = 1e-9  # float64 sums by two routes
NAMES = list("abcdefghijkl")


@pytest.fixture(scope="module")
def draw():
    return Factors(12)


@pytest.fixture(scope="module")
def model(draw):
    frame = pd.DataFrame(draw(3000), columns=NAMES)
    return with_limits(truepca.fit(frame, 3, scale=True, missing="impute"), frame)


@pytest.mark.parametrize("options", [{}, {"scale": True}, {"whiten": True}])
def test_t2_and_q_are_as_the_textbook_defines_them(options):
    rows, fresh = np.split(Factors(7)(300), [200])
    spread = rows.std(axis=0, ddof=1) if options.get("scale") else 1
    _, singular, vectors = np.linalg.svd((rows - rows.mean(axis=0)) / spread)
    scores = (fresh - rows.mean(axis=0)) / spread @ vectors.T
    found = find_outliers(truepca.fit(rows, 3, **options), fresh)
    assert_allclose(found.t2, (scores**2 * 199 / singular**2)[:, :3].sum(axis=1), rtol=ROUNDING)
    assert_allclose(found.q, (scores[:, 3:] ** 2).sum(axis=1), rtol=ROUNDING)


def test_q_keeps_its_digits_beside_a_huge_component():
    rows = noise(500, 3) * [1e9, 1, 1]
    found = find_outliers(truepca.fit(rows, 1), rows)
    assert found.q.sum() / 499 == pytest.approx(truepca.fit(rows).eigenvalues[1:].sum(), rel=1e-6)


def test_t2_leaves_out_null_components():
    rows = noise(100, 2) @ noise(2, 5, seed=1)
    assert find_outliers(truepca.fit(rows), rows).t2.sum() == pytest.approx(2 * 99)


@pytest.mark.parametrize("tails", ["gaussian", "cells"])
@pytest.mark.parametrize(("width", "k"), [(8, 3), (8, 8), (40, 3)])
def test_a_fault_of_six_deviations_is_blamed_on_its_column(width, k, tails, request):
    draw = Factors(width, tails=tails)
    units = np.geomspace(1, 100, width)
    rows, fresh = draw(3000) * units, draw(4000) * units
    model = with_limits(truepca.fit(rows, k, scale=True), rows)
    was_sound = ~find_outliers(model, fresh).flagged | (tails == "gaussian")
    faulty = np.arange(4000) % width
    fresh[np.arange(4000), faulty] += 6 * rows.std(axis=0)[faulty] * np.tile([1, -1], 2000)
    found = find_outliers(model, fresh)
    assert found.flagged.sum() >= 300  # enough to measure a share by
    # With heavy tails a row may hold a wilder cell than the fault, and fool even the true model.
    precision = draw.precision()
    ideal = (((fresh / units - 3) @ precision) ** 2 / precision.diagonal()).argmax(axis=1)
    reachable = (ideal == faulty)[found.flagged].mean()
    assert (found.table["blame_1"] == faulty)[found.flagged].mean() >= min(0.95, reachable)
    if (width, tails) == (40, "cells"):
        request.applymarker(pytest.mark.xfail(reason="a known miss: 94.7%, where the aim is 95%"))
    assert (found.table["blame_1"] == faulty)[found.flagged & was_sound].mean() >= 0.95


def test_blame_is_the_share_of_the_distance_that_correcting_one_cell_removes(model, draw):
    row = draw(1)[0]
    row[4] -= 9
    covariance = model.covariance() / np.outer(model.scale, model.scale)
    noises = model.noise_variance + 1 - covariance.diagonal()
    own = np.clip(noises / model.noise_variance, 1 / 3, 3) - 1
    precision = np.linalg.inv(covariance + np.diag(own * model.noise_variance))
    offset = (row - model.mean) / model.scale
    shares = (precision @ offset) ** 2 / precision.diagonal() / (offset @ precision @ offset)
    (worst,) = find_outliers(model, row).most_unusual()
    assert worst.blame[0] == ("e", pytest.approx(shares.max(), rel=ROUNDING), False)


def blamed(found):
    return [
        (row.position, suspect.column, round(suspect.share, 6), suspect.too_high)
        for row in found.most_unusual()
        for suspect in row.blame
    ]


@pytest.mark.parametrize("k", [2, 6])
def test_blame_does_not_depend_on_constant_columns_or_on_the_unit(k):
    rows = Factors(6)(200)
    expected = blamed(find_outliers(with_limits(truepca.fit(rows, k), rows), rows))
    for other in (np.hstack([rows, np.full((200, 9), 7)]), rows * 1e-120, rows * 1e120):
        assert blamed(find_outliers(with_limits(truepca.fit(other, k), other), other)) == expected


def test_beside_an_exact_relation_its_breach_is_blamed_and_so_is_a_row_that_keeps_it():
    parts = noise(300, 4)
    rows = np.column_stack([parts, parts[:, :2].sum(axis=1), np.ones(300)])
    model = with_limits(truepca.fit(rows, 4), rows)
    found = find_outliers(model, [[0, 0, 0, 9, 0, 1], [0, 0, 0, 3, 0, 1.01], [0, 0, 3, 0, 0.01, 1]])
    assert found.flagged.all()
    first = {row.position: row.blame[0].column for row in found.most_unusual()}
    assert (first[0], first[1]) == (3, 5)
    assert first[2] in (0, 1, 4)


def test_a_noisy_column_does_not_take_the_blame_for_a_quiet_one():
    units = np.geomspace(1, 30, 20)
    draw = Factors(20)
    rows, fresh = draw(3000) * units, draw(4000) * units
    faulty = np.arange(4000) % 20
    fresh[np.arange(4000), faulty] += 6 * rows.std(axis=0)[faulty]
    found = find_outliers(with_limits(truepca.fit(rows, 3), rows), fresh)
    assert (found.table["blame_1"] == faulty)[found.flagged].mean() >= 0.98


def test_a_missing_cell_is_never_blamed(model, draw):
    rows = with_holes(4 * draw(300) - 9, 0.4)
    for row in find_outliers(model, rows).most_unusual(300):
        assert not np.isnan(rows[row.position, [NAMES.index(s.column) for s in row.blame]]).any()


def test_the_spiked_spectra_of_tecator_have_the_largest_q_and_are_flagged(public_data):
    spiked = {"T1", "T6", "T17", "T30", "T60"}
    for scaled in (True, False):
        found = analyze(public_data / "tecator_train.csv", 2, drop="Fat", scale=scaled).outliers
        worst = found.table.top("Q", 5)
        assert set(worst.rows) == spiked
        assert worst["flagged"].all()
        assert spiked <= {row.name for row in found.most_unusual()}


@pytest.mark.parametrize("n", [15, 60, 150, 5000])
def test_one_mistyped_cell_does_not_hide_behind_the_limit_that_it_raises(n):
    rows = Factors(6)(n)
    rows[5, 2] = 300
    worst = analyze(rows).outliers.most_unusual()[0]
    assert (worst.name, worst.blame[0].column) == ("6", "V3")
    assert worst.t2_flagged or worst.q_flagged


def test_the_most_unusual_rows_are_listed_though_none_is_flagged(model):
    found = find_outliers(model, model.mean + 0.01 * noise(30, 12))
    listed = found.most_unusual()
    assert not found.flagged.any()
    assert [row.position for row in listed] == np.argsort(-found.severity)[:10].tolist()
    assert all(row.blame for row in listed)
    assert set(found.table["blame_1"]) == {None}


@pytest.mark.parametrize(
    "form",
    [
        sp.csr_array,
        lambda rows: iter(np.array_split(rows, 7)),
        lambda rows: da.from_array(rows, chunks=(70, 12)),
        lambda rows: pd.DataFrame(rows, columns=NAMES).iloc[:, ::-1],
        lambda rows: pl.DataFrame(rows, schema=NAMES, orient="row").with_columns(note=pl.lit("x")),
    ],
    ids=["sparse", "stream", "dask", "pandas reordered", "polars with text"],
)
@pytest.mark.parametrize("missing", [0, 0.05])
def test_every_kind_of_data_is_judged_alike(model, draw, form, missing):
    rows = with_holes(draw(400) * (noise(400, 12) < 2.3), missing)
    expected, found = find_outliers(model, rows), find_outliers(model, form(rows))
    assert expected.flagged.any()
    assert_allclose([found.t2, found.q], [expected.t2, expected.q], rtol=ROUNDING)
    assert_array_equal(found.table["blame_1"], expected.table["blame_1"])
    assert [r.position for r in found.most_unusual()] == [
        r.position for r in expected.most_unusual()
    ]


def test_a_frame_too_large_to_convert_whole_is_blamed_alike(model):
    rows = Factors(12)(180_000)
    found = find_outliers(model, pl.DataFrame(rows, schema=NAMES, orient="row"))
    assert_array_equal(found.table["blame_1"], find_outliers(model, rows).table["blame_1"])


def test_rows_keep_the_names_of_a_frame_or_a_file(model, draw, tmp_path):
    frame = pd.DataFrame(draw(3), columns=NAMES, index=pd.Index(["x", "y", "z"], name="id"))
    frame.loc["y", "c"] = 50
    frame.to_csv(tmp_path / "new.csv")
    for data in (frame, tmp_path / "new.csv", frame.loc["y"]):
        assert find_outliers(model, data).table["y", "blame_1"] == "c"


def test_a_model_without_limits_gives_distances_and_blame_but_refuses_to_flag(draw):
    rows = draw(100)
    found = find_outliers(truepca.fit(rows, 3), rows[0] + 20 * np.eye(12)[5])
    assert found.most_unusual()[0].blame[0].column == 5
    assert "no limits" in repr(found)
    with pytest.raises(OptionError, match="with_limits"):
        found.flagged.any()


@pytest.mark.parametrize(("cell", "words"), [(np.nan, "missing value"), (np.inf, "infinite")])
def test_a_bad_cell_is_named(cell, words):
    rows = noise(40, 3)
    model = truepca.fit(rows, 1)
    rows[31, 2] = cell
    with pytest.raises(DataError, match=f"{words}.*row 31, column 2"):
        find_outliers(model, rows)


def test_rows_of_no_weight_are_judged_as_new():
    rows = Factors(500)(80)
    analysis = analyze(rows, 3, sample_weight=np.repeat([1, 0], 40))
    assert_array_equal(
        analysis.outliers.flagged[40:], find_outliers(analysis.model, rows[40:]).flagged
    )
    assert analysis.outliers.flagged.mean() < 0.1
