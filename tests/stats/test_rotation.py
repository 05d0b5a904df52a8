import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.stats.samples import Factors, noise
from truepca.api.analysis import analyze
from truepca.stats.rotation import varimax

SETTLED = 1e-8  # the iteration stops at steps of 1e-11, and its last steps are slow


def criterion(loadings):
    return np.var(loadings**2, axis=-2).sum(axis=-1)


@pytest.mark.parametrize("width", [2, 3, 4, 12])
@pytest.mark.parametrize("seed", range(5))
def test_no_angle_in_a_plane_beats_varimax(width, seed):
    loadings = analyze(noise(30, width, seed), 2).loadings.values
    loadings = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
    angles = np.linspace(0, np.pi / 2, 2000)
    turns = np.array([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]]).T
    assert criterion(loadings @ varimax(loadings)) >= criterion(loadings @ turns).max() - SETTLED


def test_a_simple_structure_is_recovered():
    simple = np.kron(np.eye(4), np.ones((3, 1)))
    mixed = simple @ np.linalg.qr(noise(4, 4)).Q
    assert_allclose(np.sort(np.abs(mixed @ varimax(mixed))), np.sort(simple), atol=SETTLED)


def test_rotation_keeps_communalities_and_gives_uncorrelated_unit_scores():
    rows = np.c_[Factors(9)(200), np.ones(200)]
    analysis = analyze(rows, 3, rotate="varimax")
    rotation, scores = analysis.rotation, analysis.rotated_scores.values
    standardised = (rows - analysis.fit.mean) / analysis.fit.scale
    communalities = np.nan_to_num(analysis.communalities["communality"])
    assert_allclose((rotation.loadings.values**2).sum(axis=1), communalities)
    assert_allclose(analysis.loadings.values @ rotation.matrix.values, rotation.loadings)
    assert_allclose(np.cov(scores.T), np.eye(3), atol=SETTLED)
    assert_allclose(standardised @ rotation.score_coefficients.values, scores, atol=SETTLED)
    assert (np.diff(rotation.variance["variance"]) <= 0).all()
    assert (rotation.loadings.values.sum(axis=0) > 0).all()


def test_one_component_cannot_be_rotated():
    analysis = analyze(noise(20, 3), 1, rotate="varimax")
    assert analysis.rotation.code == "one_component"
    assert analysis.rotated_scores is None
