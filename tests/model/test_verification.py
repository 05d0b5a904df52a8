import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine

import truepca

WINE = load_wine().data
MODEL = truepca.fit(WINE)


def test_passes_on_its_own_data_in_any_order():
    result = MODEL.verify(WINE[::-1])
    assert result
    assert result.failed == ()
    assert result.residuals.shape == (13,)
    assert json.loads(json.dumps(result.to_dict()))["ok"] is True


@pytest.mark.parametrize("pair", range(13))
def test_catches_an_eigenvalue_just_past_the_contract(pair):
    values = MODEL.eigenvalues * np.where(np.arange(13) == pair, 1 + 2e-8, 1)
    result = replace(MODEL, eigenvalues=values).verify(WINE)
    assert result.failed == ("eigenvalues",)
    assert f"at PC{pair + 1} " in str(result)


@pytest.mark.parametrize("pair", range(1, 13))
def test_catches_a_turned_component(pair):
    vectors, angle = MODEL.components.copy(), 1e-3
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    vectors[pair - 1 : pair + 1] = turn @ vectors[pair - 1 : pair + 1]
    assert not replace(MODEL, components=vectors).verify(WINE).ok


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"mean": MODEL.mean + 1e-4}, "mean"),
        ({"total_variance": MODEL.total_variance * (1 + 1e-7)}, "total variance"),
        ({"variances": MODEL.variances * 1.001}, "variances"),
        (
            {"eigenvalues": MODEL.eigenvalues[[0, 0]], "components": MODEL.components[[0, 0]]},
            "orthonormality",
        ),
        ({"eigenvalues": MODEL.eigenvalues[::-1], "components": MODEL.components[::-1]}, "order"),
    ],
)
def test_says_which_check_failed(change, check):
    assert replace(MODEL, **change).verify(WINE).failed == (check,)


@pytest.mark.parametrize("other", [WINE[1:], WINE + 1, WINE * 2, WINE[:, ::-1], np.ones_like(WINE)])
@pytest.mark.parametrize("scale", [False, True])
def test_fails_on_other_data(other, scale):
    assert not truepca.fit(WINE, 2, scale=scale).verify(other).ok
