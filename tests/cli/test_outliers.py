import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import truepca
from tests.stats.samples import Factors
from truepca.api.analysis import find_outliers


@pytest.fixture
def today(run, iris):
    """model.npz, fitted on Iris, and today.csv, whose second row has a mistyped cell."""
    assert run("fit", "iris.csv", "-k", 2, "--scale", "-o", "model.npz").status == 0
    rows = iris.iloc[[0, 60, 120], ::-1].assign(id=["=1+1", "b", "c"])
    rows.loc[60, "petal_length"] = 35
    rows.to_csv("today.csv", index=False)
    return rows


def test_new_rows_are_written_with_their_names_flags_and_blame(run, today):
    outcome = run("outliers", "model.npz", "today.csv", "-o", "checked.csv")
    checked = pd.read_csv("checked.csv")
    assert checked["id"].tolist() == ["'=1+1", "b", "c"]
    assert checked["flagged"].tolist() == [False, True, False]
    assert checked["blame_1"].fillna("").tolist() == ["", "petal_length", ""]
    assert_allclose(checked["Q"], find_outliers(truepca.load("model.npz"), today).q)
    assert "1 of 3 rows flagged" in outcome.out
    assert "false alarms measured" in outcome.out
    assert "petal_length (high" in outcome.out


def test_without_a_file_rows_go_to_standard_output_and_the_summary_to_standard_error(run, today):
    outcome = run("outliers", "model.npz", "today.csv", "--flagged-only")
    assert pd.read_csv(io.StringIO(outcome.out))["id"].tolist() == ["b"]
    assert "1 of 3 rows flagged" in outcome.err


@pytest.mark.parametrize(
    ("name", "read"),
    [("o.parquet", pd.read_parquet), ("o.xlsx", pd.read_excel), ("o.npy", np.load)],
)
def test_json_sums_up_and_the_name_chooses_the_format(run, today, name, read):
    found = run("outliers", "model.npz", "today.csv", "--json", "-o", name).json
    assert (found["rows"], found["flagged_rows"], len(read(name))) == (3, 1, 3)
    assert found["unusual_rows"][0]["blame"][0]["column"] == "petal_length"
    assert run("outliers", "model.npz", "today.csv", "--json").json == found | {"output": None}


def test_the_fitted_file_is_told_from_a_new_one_of_the_same_name_and_size(run):
    draw = Factors(500, rank=1)
    np.save("batch.npy", draw(100))
    run("fit", "batch.npy", "-k", 10, "-o", "model.npz")
    own = run("outliers", "model.npz", "batch.npy", "--json").json
    as_new = run("outliers", "model.npz", "batch.npy", "--json", "--new").json
    np.save("batch.npy", draw(100))
    new = run("outliers", "model.npz", "batch.npy", "--json").json
    assert [found["fitted"] for found in (own, as_new, new)] == [True, False, False]
    assert max(own["flagged_rows"], new["flagged_rows"]) < 10 < as_new["flagged_rows"]


def test_a_streamed_fit_stores_limits_and_a_stream_is_judged_whole(run):
    draw = Factors(50)
    for name, rows in (("old", draw(100_000)), ("new", draw(100_000))):
        rows[-1, 7] += 30 * (name == "new")
        pd.DataFrame(rows).add_prefix("x").to_parquet(f"{name}.parquet")
    run("fit", "old.parquet", "-k", 3, "-o", "model.npz")
    found = run("outliers", "model.npz", "new.parquet", "--json", "-o", "out.parquet").json
    assert 500 <= found["t2"]["flagged_rows"] <= 2000
    assert 500 <= found["q"]["flagged_rows"] <= 2000
    assert found["flagged_rows"] == pd.read_parquet("out.parquet")["flagged"].sum()
    assert (found["unusual_rows"][0]["position"], found["unusual_rows"][0]["name"]) == (
        99_999,
        "100000",
    )


def test_a_model_without_limits_is_refused_with_the_remedy(run, iris):
    truepca.fit(iris.iloc[:, :4], 2).save("plain.npz")
    outcome = run("outliers", "plain.npz", "iris.csv")
    assert (outcome.status, "with_limits" in outcome.err) == (2, True)


def test_rows_of_no_weight_in_the_fitted_file_are_judged_as_new(run):
    rows = pd.DataFrame(Factors(500)(80)).add_prefix("x")
    rows.assign(w=np.repeat([1, 0], 40)).to_csv("wide.csv", index=False)
    assert run("fit", "wide.csv", "-k", 3, "--weights", "w", "-o", "model.npz").status == 0
    outcome = run("outliers", "model.npz", "wide.csv")
    assert "for fitted rows" in outcome.err
    assert pd.read_csv(io.StringIO(outcome.out))["flagged"].mean() < 0.1
