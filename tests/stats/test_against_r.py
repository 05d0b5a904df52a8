"""FactoMineR, psych and stats::varimax, on five public tables."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from truepca.api.analysis import analyze

AS_R = {"rtol": 1e-9, "atol": 1e-9}  # both sides are float64 eigensolvers
AS_VARIMAX = 1e-6  # R stops iterating about this far from the maximum

TABLES = {
    "usarrests": ("USArrests.csv", {}),
    "wine": ("wine.data", {"group": 1}),
    "testset": ("testSet.txt", {}),
    "iris": ("iris.data", {}),
    "decathlon": ("decathlon.csv", {"supplementary": ["Classement", "Points"]}),
}


@pytest.fixture
def case(request, public_data):
    file, reading = TABLES[request.param]
    expected = json.loads((public_data / "reference" / f"{request.param}.json").read_text())

    def run(*arguments, **options):
        return analyze(public_data / file, *arguments, **reading, **options)

    return run, expected


@pytest.mark.parametrize("entry", ["factominer", "factominer_weighted"])
@pytest.mark.parametrize("case", TABLES, indirect=True)
def test_coordinates_cos2_and_contributions_are_those_of_factominer(case, entry):
    run, expected = case[0], case[1][entry]
    analysis = run(None, ddof=0, sample_weight=expected.get("row_weights"))
    variables, rows = expected["var"], expected["ind_head"]
    signs = np.sign(np.sum(analysis.loadings.values * variables["coord"], axis=0))
    assert_allclose(analysis.eigenvalues["eigenvalue"], expected["eigenvalues"], **AS_R)
    assert_allclose(analysis.loadings.values * signs, variables["coord"], **AS_R)
    assert_allclose(analysis.correlations.values * signs, variables["coord"], **AS_R)
    assert_allclose(analysis.variable_cos2, variables["cos2"], **AS_R)
    assert_allclose(analysis.variable_contributions, variables["contrib"], **AS_R)
    assert_allclose(analysis.scores.values[:5] * signs, rows["coord"], **AS_R)
    assert_allclose(analysis.row_cos2.values[:5], rows["cos2"], **AS_R)
    assert_allclose(analysis.row_contributions.values[:5], rows["contrib"], **AS_R)


@pytest.mark.parametrize("case", ["wine"], indirect=True)
def test_cos2_and_contributions_of_rows_do_not_depend_on_k_or_ddof(case):
    run, expected = case
    analysis, rows = run(2), expected["factominer"]["ind_head"]
    assert_allclose(analysis.row_cos2.values[:5], np.array(rows["cos2"])[:, :2], **AS_R)
    assert_allclose(analysis.row_contributions.values[:5], np.array(rows["contrib"])[:, :2], **AS_R)


@pytest.mark.parametrize("options", [{}, {"scale": False}, {"center": False}])
@pytest.mark.parametrize("case", TABLES, indirect=True)
def test_kmo_and_bartlett_are_those_of_psych_however_the_pca_is_scaled(case, options):
    run, expected = case
    analysis = run(**options)
    assert_allclose(analysis.kmo.overall, expected["kmo"]["overall"], **AS_R)
    assert_allclose(analysis.kmo.per_variable["kmo"], expected["kmo"]["per_variable"], **AS_R)
    assert vars(analysis.bartlett) == pytest.approx(expected["bartlett"], rel=AS_R["rtol"], abs=0)


@pytest.mark.parametrize("case", ["usarrests", "wine", "iris", "decathlon"], indirect=True)
def test_varimax_is_that_of_r_but_for_order_and_sign(case):
    run, expected = case[0], case[1]["varimax"]
    theirs = np.array(expected["loadings"])
    theirs = (theirs * np.sign(theirs.sum(axis=0)))[:, np.argsort(-(theirs**2).sum(axis=0))]
    ours = run(expected["k"], rotate="varimax").rotation.loadings
    assert_allclose(ours, theirs, rtol=0, atol=AS_VARIMAX)
