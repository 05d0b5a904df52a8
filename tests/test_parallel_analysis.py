import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from truepca.parallel_analysis import count_above, thresholds
from truepca.threads import single_threaded_blas

DRAWS = 400
SIMULATED_RATES = 0.01, 0.11  # 5%, within 3 standard errors of both simulations together
LIMITING_RATE = 0.11  # the limiting law errs on the high side, so fewer draws pass it
LIMITING_EXCESS = 0.12  # how far too high it may be among the leading eigenvalues

VARIANCES = {
    "equal": lambda d: np.ones(d),
    "falling": lambda d: 1 / np.arange(1, d + 1),
    "one dominates": lambda d: np.r_[1e4, np.ones(d - 1)],
}


@single_threaded_blas()
def by_brute_force(variances, n):
    """Eigenvalues of whole tables of noise, with columns brought to these variances."""
    random, found = np.random.default_rng(1), []
    for _ in range(DRAWS):
        table = random.standard_normal((n, len(variances)))
        table -= table.mean(axis=0)
        table *= np.sqrt(variances) / np.linalg.norm(table, axis=0)
        square = table.T @ table if n > len(variances) else table @ table.T
        found.append(np.linalg.eigvalsh(square)[:-5:-1])
    return np.array(found)


@pytest.mark.parametrize("kind", VARIANCES)
@pytest.mark.parametrize(("n", "d"), [(150, 4), (40, 13), (12, 30), (8, 1500), (30, 400)])
def test_noise_passes_each_simulated_threshold_one_time_in_twenty(n, d, kind):
    variances = VARIANCES[kind](d)
    rates = (by_brute_force(variances, n) > thresholds(variances, n, 4)).mean(axis=0)
    assert SIMULATED_RATES[0] <= rates.min()
    assert rates.max() <= SIMULATED_RATES[1]


@pytest.mark.parametrize("kind", VARIANCES)
@pytest.mark.parametrize(("n", "d"), [(200, 105), (105, 300)])
def test_the_limiting_law_is_close_to_brute_force_and_raises_no_more_alarms(n, d, kind):
    variances = VARIANCES[kind](d)
    drawn, line = by_brute_force(variances, n), thresholds(variances, n, 4)
    assert (drawn > line).mean(axis=0).max() <= LIMITING_RATE
    assert_allclose(line, np.quantile(drawn, 0.95, axis=0), rtol=LIMITING_EXCESS)


@pytest.mark.parametrize(("n", "d"), [(100_000, 30_000), (10**6, 500), (500, 100_000)])
def test_the_first_threshold_of_a_large_table_is_that_of_tracy_and_widom(n, d):
    root = np.sqrt(n - 1) + np.sqrt(d)
    spread = root * (1 / np.sqrt(n - 1) + 1 / np.sqrt(d)) ** (1 / 3) / (n - 1)
    expected = root**2 / (n - 1) + 0.9793 * spread
    assert thresholds(np.ones(d), n, 1)[0] == pytest.approx(expected, abs=spread / 2)


@pytest.mark.parametrize("d", [7, 900])
def test_thresholds_ignore_the_count_the_order_and_the_unit(d):
    variances = np.random.default_rng(0).lognormal(size=d)
    line = thresholds(variances, 1000, d)
    assert_array_equal(thresholds(variances[::-1], 1000, 5), line[:5])
    assert_allclose(thresholds(variances * 1e-200, 1000, d), line * 1e-200, rtol=1e-6)
    assert (np.diff(line) <= 0).all()


def test_beyond_the_rank_nothing_can_stand_out():
    line = thresholds(np.ones(10), 3, 4)
    assert_array_equal(line[2:], 0)
    assert count_above(np.array([10, 9, 1e-17, 0]), line) == 2
    assert_array_equal(thresholds(np.empty(0), 10, 2), 0)


def test_counting_stops_at_the_first_eigenvalue_below_its_threshold():
    assert count_above(np.array([5, 1.1, 1.0]), np.array([1.5, 1.2, 0.9])) == 1
