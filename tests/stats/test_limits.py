from dataclasses import replace

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_array_equal
from scipy import stats

import truepca
from benchmarks.workloads import counts
from tests.stats.samples import Factors, noise, with_holes
from truepca.api.analysis import analyze, find_outliers, with_limits
from truepca.errors import DataError, OptionError
from truepca.sources.dispatch import as_source
from truepca.stats.limits import fit_with_limits
from truepca.stats.sample import sample_of, scattered_sample_of
from truepca.stats.tails import upper_quantile

PROMISED = 0.005, 0.02  # of fresh rows, for a 99% limit fitted on 2,000 rows or more


def rates(model, rows):
    found = find_outliers(model, rows)
    return np.array([found.t2_flagged.mean(), found.q_flagged.mean()])


def assert_as_promised(found):
    assert ((PROMISED[0] <= found) & (found <= PROMISED[1])).all(), found


def limited(rows, k, weights=None, **options):
    return with_limits(truepca.fit(rows, k, sample_weight=weights, **options), rows, weights)


@pytest.mark.parametrize("tails", ["gaussian", "rows", "cells"])
@pytest.mark.parametrize(
    ("n", "d", "k", "folds"),
    [
        (2000, 20, 3, 10),
        (2000, 50, 10, 10),
        (40_000, 60, 10, 0),
        (4000, 600, 3, 0),
        (4000, 600, 12, 5),
    ],
)
def test_each_limit_flags_about_one_fresh_row_in_a_hundred(n, d, k, folds, tails):
    draw = Factors(d, tails=tails)
    model = limited(draw(n), k, scale=True)
    assert model.limits.folds == folds
    assert_as_promised(rates(model, draw(8000)))


def test_the_limits_hold_with_missing_cells():
    draw = Factors(20)
    model = limited(with_holes(draw(3000), 0.15), 3, missing="impute")
    assert_as_promised(rates(model, with_holes(draw(8000), 0.15, seed=1)))


@pytest.mark.parametrize(("shape", "k"), [((18_000, 1000, 40), 5), ((8000, 6000, 100), 10)])
def test_the_limits_hold_on_sparse_counts(shape, k):
    table, n = counts(*shape), shape[0] // 2
    assert_as_promised(rates(limited(table[:n], k, scale=True), table[n:]))


def test_sparse_rows_beyond_the_sample_are_fitted_again_where_components_are_weak():
    table = sp.random_array((45_000, 10_000), density=6e-4, format="csr", rng=0)
    model = limited(table[:25_000], 5)
    assert model.limits.folds == 1
    assert_as_promised(rates(model, table[25_000:]))


@pytest.mark.parametrize("tail", [stats.chi2(3), stats.chi2(50), stats.f(3, 4)])
def test_a_limit_varies_less_from_sample_to_sample_than_a_plain_quantile(tail):
    samples = tail.rvs((500, 2000), random_state=0)
    ours = tail.sf([upper_quantile(values, np.ones(2000), 0.99) for values in samples])
    plain = tail.sf(np.quantile(samples, 0.99, axis=1))
    assert ours.mean() == pytest.approx(0.01, rel=0.1)  # well inside the factor of 2 promised
    assert np.log(ours).std() < 0.92 * np.log(plain).std()


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_a_column_with_a_single_value_does_not_stop_the_limits(form):
    rows = np.column_stack([Factors(5)(100), np.full(100, np.nan)])
    rows[17, 5] = 4
    ours = limited(form(rows), 2, missing="impute").limits
    assert vars(ours) == pytest.approx(vars(limited(rows[:, :5], 2).limits))


def test_the_limits_hold_on_real_rows_that_the_fit_has_not_seen(public_data):
    wines = analyze(public_data / "winequality-red.csv", drop="quality").data.values
    halves = [np.random.default_rng(seed).permutation(wines) for seed in range(10)]
    found = [rates(limited(rows[:800], 4, scale=True), rows[800:]) for rows in halves]
    assert_as_promised(np.mean(found, axis=0))


def test_wide_data_has_other_limits_for_its_own_rows_than_for_new_ones():
    draw = Factors(2000, rank=1)
    rows = draw(100)
    model = limited(rows, 10)
    assert find_outliers(model, rows, fitted=True).flagged.mean() < 0.05
    assert find_outliers(model, draw(1000)).flagged.mean() < 0.05
    assert model.limits.fitted_t2 > 2 * model.limits.t2


def test_the_stated_rate_is_measured_and_shows_a_tainted_fit():
    rows = Factors(10)(200)
    rows[np.arange(10) * 20, np.arange(10)] += 8
    assert limited(rows, 3).limits.q_rate > 0.03


def test_rows_of_no_weight_play_no_part():
    rows = Factors(8)(300)
    padded = np.vstack([1e3 * noise(100, 8), rows])
    ours = limited(padded, 3, np.r_[np.zeros(100), np.ones(300)]).limits
    assert vars(ours) == pytest.approx(vars(limited(rows, 3).limits))


def test_a_row_of_more_weight_counts_for_more():
    rows = np.vstack([Factors(8)(1500), 3 * Factors(8)(1500) - 6])
    calm, wild = (limited(rows, 3, np.repeat(pair, 1500)).limits for pair in ([999, 1], [1, 999]))
    assert wild.q > 5 * calm.q


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("n", [500, 60_000])
def test_an_exact_relation_flags_its_breach_and_not_its_rounding(dtype, n):
    rows = (noise(n + 500, 5) @ noise(5, 40, seed=1) + 100).astype(dtype)
    model, fresh = limited(rows[:n], 5), rows[n:].copy()
    fresh[7, 3] += 0.1
    assert np.flatnonzero(find_outliers(model, fresh).q_flagged).tolist() == [7]


def test_a_model_of_all_components_has_no_limit_for_q():
    model = limited(noise(100, 3), None)
    assert model.limits.q is None
    assert not find_outliers(model, 50 * noise(9, 3)).q.any()


def test_a_lower_confidence_flags_more():
    draw = Factors(10)
    rows = draw(4000)
    model = with_limits(truepca.fit(rows, 3), rows, confidence=0.9)
    assert rates(model, draw(8000)) == pytest.approx([0.1, 0.1], abs=0.02)  # 3 standard errors


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
def test_the_sample_is_bounded_spread_out_and_the_same_however_rows_are_batched(form):
    table = form(np.arange(1.0, 70_001)[:, None])
    batches = [table[start : start + 3000] for start in range(0, 70_000, 3000)]
    whole, streamed = (sample_of(as_source(d)).rows()[0] @ np.ones(1) for d in (table, batches))
    assert_array_equal(whole, streamed)
    assert len(whole) == 20_000
    assert whole.mean() == pytest.approx(35_000, abs=400)  # 3 standard errors


def test_parts_that_are_sampled_apart_give_a_bounded_and_even_sample():
    table = da.from_array(np.arange(1.0, 70_001)[:, None], chunks=((30_000, 500, 39_500), 1))
    sample = scattered_sample_of(as_source(table))
    assert (sample.n_rows, len(sample.rows()[0])) == (70_000, 20_000)
    assert sample.rows()[0].mean() == pytest.approx(35_000, abs=400)  # 3 standard errors


def test_dask_workers_in_other_processes_give_the_limits_of_the_array():
    rows = Factors(6)(3000)
    with dask.config.set(scheduler="processes", num_workers=1):
        model = with_limits(truepca.fit(rows, 2), da.from_array(rows, chunks=(700, 6)))
    assert vars(model.limits) == pytest.approx(vars(limited(rows, 2).limits))


def test_a_stream_gets_its_limits_in_the_pass_that_fits_it():
    rows = Factors(6)(3000)
    stream = (truepca.Batch(part) for part in np.split(rows, 10))
    model = fit_with_limits(lambda data: truepca.fit(data, 2), stream)
    assert vars(model.limits) == pytest.approx(vars(limited(rows, 2).limits))


def test_limits_are_saved_with_the_model_and_a_plain_fit_has_none(tmp_path):
    rows = Factors(6)(100)
    model = limited(rows, 2)
    model.save(tmp_path / "model.npz")
    assert truepca.load(tmp_path / "model.npz").limits == model.limits
    assert truepca.fit(rows, 2).limits is None


def test_limits_are_refused_where_they_would_mean_nothing():
    rows = noise(50, 4)
    model = truepca.fit(rows, 2)
    with pytest.raises(DataError, match="fitted on 50 rows, but these are 30"):
        with_limits(model, rows[:30])
    with pytest.raises(DataError, match="at least 10 rows"):
        with_limits(replace(model, n_rows=5), rows[:5])
    with pytest.raises(OptionError, match=r"such as 0\.99"):
        with_limits(model, rows, confidence=99)
