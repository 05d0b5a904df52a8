import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.decomposition import PCA

import truepca

ROUNDING = 1e-10  # two exact routes to values of about 1


@pytest.fixture
def values(iris):
    return iris.iloc[:, :4].to_numpy()


@pytest.fixture
def peer(values):
    return PCA(2, svd_solver="full").fit(values)


@pytest.fixture
def fitted(run, iris):
    assert run("fit", "iris.csv", "-k", 2, "-o", "m.npz").status == 0


def printed(outcome):
    assert outcome.status == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out))


def assert_ends_with(frame, expected):
    assert_allclose(frame.iloc[:, -expected.shape[1] :], expected, atol=ROUNDING)


def test_transform_carries_groups_along(run, fitted, iris, peer, values):
    scores = printed(run("transform", "m.npz", "iris.csv"))
    assert list(scores) == ["species", "PC1", "PC2"]
    assert scores["species"].equals(iris["species"])
    assert_ends_with(scores, peer.transform(values))


def test_columns_match_by_name_in_any_order(run, fitted, iris, peer, values):
    iris.iloc[:, ::-1].assign(extra=1.5).rename(columns=str.upper).to_csv("new.csv", index=False)
    assert_ends_with(printed(run("transform", "m.npz", "new.csv")), peer.transform(values))


def test_one_new_row(run, fitted, iris, peer, values):
    iris[:1].to_csv("new.csv", index=False)
    assert_ends_with(printed(run("transform", "m.npz", "new.csv")), peer.transform(values[:1]))


@pytest.mark.parametrize("command", ["transform", "reconstruct", "verify"])
def test_absent_columns_are_named(run, fitted, iris, command):
    iris.rename(columns={"sepal_width": "a", "petal_width": "b"}).to_csv("new.csv", index=False)
    status, _, err = run(command, "m.npz", "new.csv")
    assert status == 2
    assert "lacks 2 of the model's 4 variables: 'sepal_width', 'petal_width'" in err


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "npy"])
def test_reconstruct_reads_what_transform_wrote(run, fitted, iris, peer, values, suffix):
    assert run("transform", "m.npz", "iris.csv", "-o", f"s.{suffix}", "--json").json["rows"] == 150
    restored = printed(run("reconstruct", "m.npz", f"s.{suffix}"))
    assert list(restored)[-4:] == list(iris)[:4]
    assert_ends_with(restored, peer.inverse_transform(peer.transform(values)))


def test_reconstruct_reduces_a_table_of_variables_first(run, fitted, peer, values):
    np.save("x.npy", values)
    for name in ("iris.csv", "x.npy"):
        restored = printed(run("reconstruct", "m.npz", name))
        assert_ends_with(restored, peer.inverse_transform(peer.transform(values)))


def test_with_all_components_an_array_is_scores_unless_it_was_fitted(run, values):
    np.save("x.npy", values)
    np.save("y.npy", values)
    run("fit", "x.npy", "-o", "m.npz")
    run("transform", "m.npz", "x.npy", "-o", "s.npy")
    for arguments in (["s.npy"], ["x.npy"], ["y.npy", "--variables"]):
        assert_ends_with(printed(run("reconstruct", "m.npz", *arguments)), values)


def test_verify_tells_its_own_data_from_other_data(run, fitted, iris):
    assert run("verify", "m.npz", "iris.csv", "--json").json["ok"]
    iris[1:].to_csv("other.csv", index=False)
    status, out, _ = run("verify", "m.npz", "other.csv")
    assert status == 1
    assert "is NOT the PCA" in out


def test_no_option_is_typed_twice(run, iris):
    table = iris.assign(cls=np.arange(150) % 3, w=np.arange(150) % 4, junk=1.5)
    table.loc[7, list(iris)[:4]] = -200
    with pd.ExcelWriter("book.xlsx") as book:
        table[:99].to_excel(book, sheet_name="one", index=False)
        table.to_excel(book, sheet_name="two", index=False)
    options = ["--group", "cls", "--weights", "w", "--drop", "junk", "--na", -200, "--sheet", "two"]
    run("fit", "book.xlsx", "-k", 2, "-o", "m.npz", *options)
    assert run("verify", "m.npz", "book.xlsx").status == 0
    outcome = run("transform", "m.npz", "book.xlsx", "-o", "s.csv")
    assert "left out: 1" in outcome.err
    assert list(printed(run("reconstruct", "m.npz", "s.csv"))) == ["species", "cls", *iris][:6]


def test_a_table_without_a_header_is_matched_by_position(run, peer, values):
    np.savetxt("classed.txt", np.column_stack([np.arange(150) // 50, values]))
    np.savetxt("bare.txt", values)
    np.savetxt("wider.txt", np.column_stack([values, values]))
    run("fit", "classed.txt", "--group", 1, "-k", 2, "-o", "m.npz")
    for arguments in (["classed.txt"], ["bare.txt"], ["wider.txt", "--columns", "5-8"]):
        assert_ends_with(printed(run("transform", "m.npz", *arguments)), peer.transform(values))
    status, _, err = run("transform", "m.npz", "wider.txt")
    assert status == 2
    assert "8 columns of numbers and the model has 4" in err


def test_transposing_is_remembered_where_it_applies(run, iris, peer, values):
    iris.iloc[:, :4].rename(index="s{}".format).T.to_csv("turned.csv")
    run("fit", "turned.csv", "--transpose", "-k", 2, "-o", "m.npz")
    for name in ("turned.csv", "iris.csv"):
        assert_ends_with(printed(run("transform", "m.npz", name)), peer.transform(values))


def test_a_model_saved_from_python(run, peer, values):
    truepca.fit(values, 2).save("m.npz")
    assert_ends_with(printed(run("transform", "m.npz", "iris.csv")), peer.transform(values))


def test_sparse_data(run, peer, values):
    sparse.save_npz("x.npz", sparse.csr_array(values))
    run("fit", "x.npz", "-k", 2, "-o", "m.npz")
    assert run("verify", "m.npz", "x.npz").status == 0
    assert_ends_with(printed(run("transform", "m.npz", "x.npz")), peer.transform(values))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("iris.csv m.npz", "not a truepca model"),
        ("absent.npz iris.csv", "absent.npz: No such file"),
        ("m.npz m.npz", "This is a model"),
        ("m.npz iris.csv -o iris.csv", "is an input"),
        ("m.npz iris.csv -o m.npz", "is an input"),
        ("m.npz iris.csv -o out.doc", "must end in"),
        ("m.npz iris.csv --json", "name a file"),
    ],
)
def test_bad_input_changes_no_file(run, fitted, arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, _, err = run("transform", *arguments.split())
    assert status == 2
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "damage",
    [{"columns": 5}, {"ids": [None]}, {"weights": []}, {"format": {"skip": "2"}}, b"[]", b"\xff"],
    ids=str,
)
def test_damaged_reading_options_are_refused(run, iris, damage):
    run("fit", "iris.csv", "-o", "model.npz")
    with np.load("model.npz") as archive:
        entries = dict(archive)
    if isinstance(damage, dict):
        damage = json.dumps(json.loads(entries["reading"].item()) | damage).encode()
    np.savez("model.npz", **entries | {"reading": np.array(damage)})
    outcome = run("transform", "model.npz", "iris.csv")
    assert outcome.status == 2
    assert "model.npz is damaged" in outcome.err


def test_a_model_saved_again_from_python_takes_its_reading_options_anew(run, iris):
    run("fit", "iris.csv", "--na", "7.9", "--missing", "impute", "-o", "model.npz")
    truepca.load("model.npz").save("again.npz")
    remembered = run("transform", "model.npz", "iris.csv")
    assert remembered.status == 0
    assert run("transform", "again.npz", "iris.csv", "--na", "7.9") == remembered


def test_transform_tells_of_the_lines_that_it_left_out(run, iris, tmp_path):
    run("fit", "iris.csv", "-o", "model.npz")
    (tmp_path / "new.csv").write_text((tmp_path / "iris.csv").read_text() + "sensor failed,,,,\n")
    assert "left out: 152" in run("transform", "model.npz", "new.csv").err
