import json
import re
import shlex
import subprocess
import sys
from html import unescape
from pathlib import Path

import numpy as np
import pytest

import truepca

FILES = {"report.html", "results.xlsx", "scores.csv", "model.npz"}


def listing(folder):
    return {path.name for path in Path(folder).iterdir() if not path.name.startswith(".")}


def test_json_holds_the_fit_and_its_statistics_and_no_file_is_written(run, iris):
    found = run("analyze", "iris.csv", "--json").json
    expected = np.linalg.eigvalsh(iris.iloc[:, :4].corr())[:-3:-1]
    assert found["eigenvalues"] == pytest.approx(expected)
    assert (found["scaled"], found["chosen_by"], found["rules"]["auto"]) == (True, "plane", 1)
    assert found["kmo"] == pytest.approx(0.540, abs=5e-4)  # as psych prints it
    assert set(found["bartlett"]) == {"chisq", "df", "p_value"}
    assert len(found["unusual_rows"]) == 10
    assert not {"rotated_loadings", "classification"} & set(found)
    assert listing(".") == {"iris.csv"}


def test_rotation_classification_and_supplementary_columns_come_on_request(run, iris):
    asked = ["--rotate", "varimax", "--classify", "--supplementary", "petal_width"]
    found = run("analyze", "iris.csv", "--json", "--no-scale", "-k", 2, *asked).json
    assert np.shape(found["rotated_loadings"]) == (3, 2)
    assert found["supplementary"]["petal_width"][0] > 0.9
    accuracies = found["classification"]
    assert accuracies["cv_accuracy"] == accuracies["cv_accuracy_by_k"]["2"] > 0.9


def test_an_undefined_statistic_is_null_with_its_reason(run):
    np.save("wide.npy", np.random.default_rng(0).normal(size=(4, 9)))
    found = run("analyze", "wide.npy", "--json").json
    assert found["kmo"] is found["bartlett"] is found["limits"] is found["flagged_rows"] is None
    assert "more rows (4) than variables (9)" in found["undefined"]["kmo"]


@pytest.mark.parametrize(("k", "kept"), [("auto", 1), ("all", 4), ("99%", 3), ("3", 3)])
def test_an_explicit_k_is_followed(run, iris, k, kept):
    assert run("analyze", "iris.csv", "--json", "-k", k).json["n_components"] == kept


def test_missing_cells_are_filled_unless_that_is_refused(run, iris):
    iris.iloc[3, 1] = np.nan
    iris.to_csv("holes.csv", index=False)
    assert run("analyze", "holes.csv", "--json").json["missing_cells"] == 1
    refused = run("analyze", "holes.csv", "--json", "--missing", "raise")
    assert (refused.status, "sepal_width" in refused.err) == (2, True)


def test_the_folder_holds_a_model_with_limits_and_the_command_that_made_it(run, iris):
    Path("iris.csv").rename("my iris.csv")
    options = ["--no-scale", "-k", "2", "--na=-200", "--drop", "petal_width", "--classify"]
    outcome = run("analyze", "my iris.csv", *options)
    assert (outcome.status, listing("my iris_pca")) == (0, FILES)
    assert "PC1" in outcome.out
    model = truepca.load("my iris_pca/model.npz")
    assert model.limits.confidence == 0.99
    page = Path("my iris_pca/report.html").read_text(encoding="utf-8")
    command = shlex.split(unescape(re.search("truepca analyze [^<\n]*", page)[0]))
    assert sorted(command[2:]) == sorted(
        ["my iris.csv", *("--n-components" if word == "-k" else word for word in options)]
    )
    again = run(*command[1:], "--json", "--out", "again")
    assert (again.json["eigenvalues"], listing("again")) == (model.eigenvalues.tolist(), FILES)


def test_the_summary_of_noise_says_that_no_component_stands_out(run):
    np.save("noise.npy", np.random.default_rng(0).normal(size=(300, 10)))
    assert "no component stands out" in run("analyze", "noise.npy").out.lower()


def test_a_file_in_the_way_stops_the_command_before_any_work(run, iris):
    Path("iris_pca").mkdir()
    Path("iris_pca/scores.csv").write_text("mine")
    outcome = run("analyze", "iris.csv")
    assert (outcome.status, outcome.out) == (2, "")
    assert Path("iris_pca/scores.csv").read_text() == "mine"


def test_json_loads_no_plotting_or_learning_library(iris, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "truepca", "analyze", "iris.csv", "--json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert json.loads(done.stdout)["rows"] == 150
    assert "numpy" in loaded
    assert not loaded & {"matplotlib", "sklearn", "pandas", "jinja2"}


def test_files_are_written_though_the_reader_closes_the_pipe(run, iris):
    command = [sys.executable, "-m", "truepca", "analyze", "iris.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert listing("iris_pca") == FILES
