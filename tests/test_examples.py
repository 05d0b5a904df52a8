import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run_example(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        results = runpy.run_path(str(EXAMPLES / f"{name}.py"))
        assert plt.imread(f"{name}.png").std() > 0
        return results

    monkeypatch.chdir(tmp_path)
    yield run_example
    plt.close("all")


def test_iris(run):
    results = run("iris_svm")
    published = [4.20005343, 0.24105294, 0.0776881, 0.02367619]
    np.testing.assert_allclose(results["model"].eigenvalues, published, atol=5e-9)
    assert results["accuracy"]["auto"][0] == 0.9533333333333334
    assert results["accuracy"]["scale"][0] == 0.96
    assert len(results["figure"].axes) == 3


def check_two_columns(results):
    np.testing.assert_allclose(results["ours"], results["theirs"], atol=1e-12)
    assert results["model"].verify(results["points"]).ok


def test_two_columns(run):
    check_two_columns(run("two_columns"))


def test_two_columns_of_public_data(run, public_data):
    check_two_columns(run("two_columns", public_data / "testSet.txt"))
