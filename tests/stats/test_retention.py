import numpy as np
import pytest
import scipy.sparse as sp
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import truepca
from tests.stats.samples import Factors, noise, with_holes
from truepca.api.analysis import analyze
from truepca.errors import OptionError
from truepca.stats import retention

TRIALS, MOST_ALARMS = 100, 12  # 5 are expected; 12 is three standard errors more


def counts(analysis):
    return {rule: verdict.components for rule, verdict in analysis.retention.rules.items()}


def test_each_rule_has_its_say_on_wine():
    wine = load_wine().data
    analysis = analyze(wine)
    theirs = {
        name: PCA(rule, svd_solver="full").fit(scale(wine)).n_components_
        for name, rule in (("fraction", 0.85), ("mle", "mle"))
    }
    assert counts(analysis) == {"auto": 3, "kaiser": 3} | theirs
    assert (analysis.n_components, analysis.retention.reason) == (3, "auto")


@pytest.mark.parametrize("rule", ["auto", "kaiser", "mle", 0.6, 1.0, 4, None])
@pytest.mark.parametrize("scaled", [True, False])
def test_a_rule_keeps_what_it_keeps_in_fit(rule, scaled):
    table = Factors(12)(200)
    expected = truepca.fit(table, rule, scale=scaled).n_components
    assert analyze(table, rule, scale=scaled).n_components == expected


def test_the_default_keeps_a_plane_and_says_that_one_component_of_iris_stands_out():
    chosen = analyze(load_iris().data).retention
    assert (chosen.kept, chosen.reason, chosen.rules["auto"].components) == (2, "plane", 1)
    assert analyze(load_iris().data, "auto").n_components == 1


def test_auto_keeps_one_component_of_noise_though_none_stands_out():
    chosen = analyze(noise(300, 10), "auto").retention
    assert (chosen.kept, chosen.reason, chosen.rules["auto"].components) == (1, "at_least_one", 0)


@pytest.mark.parametrize(
    ("units", "missing", "scaled"),
    [
        (1, 0, True),
        (np.geomspace(1, 1e4, 12), 0, False),
        (1, 0.3, True),
        (1, np.r_[0.8, 0.8, np.zeros(10)], True),
    ],
    ids=["plain", "unequal units", "missing cells", "two poor columns"],
)
def test_noise_seldom_has_a_component_that_stands_out(units, missing, scaled):
    tables = (with_holes(noise(200, 12, seed) * units, missing, seed) for seed in range(TRIALS))
    found = [analyze(table, scale=scaled).retention.rules["auto"].components for table in tables]
    assert np.count_nonzero(found) <= MOST_ALARMS


@pytest.mark.parametrize("shape", [(5000, 150), (60, 3000), (150, 2000)])
def test_three_factors_are_found_in_tall_and_wide_tables(shape):
    assert analyze(Factors(shape[1])(shape[0])).n_components == 3


def test_a_large_table_gets_its_leading_components_and_says_which_rules_are_unsettled(monkeypatch):
    monkeypatch.setattr(retention, "_WHOLE_RANK", 100)
    table = sp.random_array((600, 300), density=0.05, rng=0)
    analysis = analyze(table)
    rules = analysis.retention.rules
    assert analysis.spectrum.n_components == retention.LEADING
    assert str(rules["kaiser"]) == "50 or more"
    assert rules["mle"].code == analysis.kmo.code == "too_large"
    for rule in ("kaiser", 0.5, "mle", 70):
        expected = truepca.fit(table, rule, scale=True).n_components
        assert analyze(table, rule).n_components == expected


def test_weights_that_are_shares_leave_the_rules_that_count_rows_undefined():
    analysis = analyze(Factors(5)(50), sample_weight=np.full(50, 0.02), ddof=0)
    assert analysis.retention.rules["auto"].code == analysis.bartlett.code == "small_weights"
    assert analysis.kmo.overall == pytest.approx(analyze(Factors(5)(50)).kmo.overall)


@pytest.mark.parametrize(("rule", "words"), [(9, "too many"), ("mle", "as many rows")])
def test_an_impossible_choice_is_refused(rule, words):
    with pytest.raises(OptionError, match=words):
        analyze(noise(5, 8), rule)


def test_a_constant_column_does_not_change_the_most_likely_number():
    rows = Factors(8)(500)
    padded = np.column_stack([rows, np.full(500, 7)])
    assert analyze(padded, "mle", scale=False).n_components == PCA("mle").fit(rows).n_components_


def test_missing_cells_do_not_raise_the_most_likely_number():
    rows = with_holes(Factors(10)(500), 0.2)
    assert analyze(rows, "mle", scale=False).n_components == 3
