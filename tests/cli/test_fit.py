import io
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine

import truepca

CONTRACT = 1e-8  # the accuracy promised for an eigenvalue


def spectrum(matrix):
    return np.linalg.eigvalsh(matrix)[::-1]


def test_json_is_one_object_and_writes_nothing(run, iris):
    result = run("fit", "iris.csv", "-k", 2, "--json").json
    assert (result["rows"], result["missing_cells"], result["n_components"]) == (150, 0, 2)
    assert result["variables"] == list(iris)[:4]
    assert (list(result["set_aside"]), result["scaled"]) == (["species"], False)
    assert_allclose(result["eigenvalues"], spectrum(iris.iloc[:, :4].cov())[:2], rtol=CONTRACT)
    assert np.shape(result["components"]) == (2, 4)
    assert [path.name for path in Path().iterdir()] == ["iris.csv"]


@pytest.mark.parametrize(
    ("k", "count"), [("1", 1), ("1.0", 4), ("0.95", 2), ("95%", 2), ("kaiser", 1)]
)
def test_k_is_a_count_a_share_or_a_rule(run, iris, k, count):
    assert run("fit", "iris.csv", "-k", k, "--json").json["n_components"] == count


def test_the_options_reach_the_model(run, iris):
    run("fit", "iris.csv", "--scale", "--whiten", "--no-center", "--ddof", 0, "-o", "m.npz")
    options = truepca.load("m.npz").options
    assert (options.scale, options.whiten, options.center, options.ddof) == (True, True, False, 0)
    assert all(array.dtype != object for array in np.load("m.npz").values())


def test_a_weight_of_two_is_the_row_twice(run, iris):
    weights = np.arange(150) % 3
    iris.assign(w=weights).to_csv("weighted.csv", index=False)
    result = run("fit", "weighted.csv", "--weights", "w", "--json").json
    repeated = iris.iloc[:, :4].to_numpy().repeat(weights, axis=0)
    assert_allclose(result["eigenvalues"], spectrum(np.cov(repeated.T)), rtol=CONTRACT)


def test_the_summary_opens_with_how_the_file_was_read(run, iris):
    lines = run("fit", "iris.csv").out.splitlines()
    assert lines[0] == "iris.csv: 150 rows, 4 variables; centred, not scaled."
    assert "Set aside: species (groups the rows)" in lines


def test_the_summary_says_when_one_column_dominates(run):
    load_wine(as_frame=True).data.to_csv("wine.csv", index=False)
    assert "proline holds 99.8% of the total variance" in run("fit", "wine.csv").out
    assert "dominates" not in run("fit", "wine.csv", "--scale").out


def test_names_cannot_steer_the_terminal(run):
    Path("t.csv").write_text("[bold]a,\x1b[31mb\n1,2\n3,5\n4,4\n")
    assert "[bold]a, \\x1b[31mb" in run("fit", "t.csv").out


def test_standard_input(run, iris, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("iris.csv").read_bytes())))
    assert run("fit", "-", "--json").json["rows"] == 150


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.csv", "There is no file 'absent.csv'"),
        ("iris.csv -k 9", "at most 4"),
        ("iris.csv -k 0", "-k must be"),
        ("iris.csv -k two", "-k must be"),
        ("iris.csv --drop specis", "Did you mean 'species'"),
        ("iris.csv --columns species", "Line 2, column 'species': 'setosa' is not a number"),
        ("iris.csv --na 5.1", "Line 2, column 'sepal_length': the value is missing"),
        ("iris.csv -o iris.csv", "is an input"),
        ("iris.csv -o nowhere/m.npz", "there is no folder nowhere"),
        ("iris.csv -o scores.csv", "fit saves a model"),
        ("iris.csv -o scores.csv.gz", "fit saves a model"),
        ("iris.csv -o -", "fit saves a model"),
        ("iris.csv -o .", "is a folder"),
    ],
)
def test_bad_input_gets_one_plain_message(run, iris, arguments, message):
    status, out, err = run("fit", *arguments.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
