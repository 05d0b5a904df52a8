import csv
import errno

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.files.samples import NAMES, VALUES
from truepca.errors import LimitError, OptionError
from truepca.files import check_format, limits, open_table, write_rows

FORMULAS = ["=1+1", "+cmd", "@SUM(A1)", "-x", "<r>&</r>", "http://example.com", "007", "-1"]
LABELS = pl.DataFrame({"name": [f"r{i}" for i in range(30)]})
PARTS = [(LABELS[:7], VALUES[:7]), (LABELS[7:], VALUES[7:])]
FORMATS = ["csv", "tsv", "csv.gz", "parquet", "xlsx", "npy"]
SHEET_DIGITS = 1e-15  # a workbook keeps 16 significant digits


@pytest.mark.parametrize("suffix", FORMATS[:-1])
def test_parts_become_one_table(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    write_rows(path, NAMES, PARTS)
    read = {"parquet": pd.read_parquet, "xlsx": pd.read_excel, "tsv": pd.read_table}
    frame = read.get(suffix, pd.read_csv)(path)
    assert list(frame) == ["name", *NAMES]
    assert list(frame["name"]) == LABELS["name"].to_list()
    assert_allclose(frame[list(NAMES)], VALUES, rtol=SHEET_DIGITS)
    assert list(tmp_path.iterdir()) == [path]


def test_npy_holds_the_numbers_alone(tmp_path):
    write_rows(tmp_path / "out.npy", NAMES, [(x, part.astype("f4")) for x, part in PARTS])
    assert_array_equal(np.load(tmp_path / "out.npy"), VALUES.astype("f4"), strict=True)


def test_a_square_table_is_not_turned(tmp_path):
    write_rows(tmp_path / "out.csv", NAMES, [(pl.DataFrame(), VALUES[:3])])
    assert_array_equal(np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1), VALUES[:3])


def test_a_label_never_replaces_a_column_of_the_same_name(tmp_path):
    write_rows(tmp_path / "out.csv", NAMES, [(LABELS.rename({"name": "mass"}), VALUES)])
    assert list(pd.read_csv(tmp_path / "out.csv")) == ["mass_2", *NAMES]


@pytest.fixture
def formulas(tmp_path):
    def write(suffix):
        path = tmp_path / f"out.{suffix}"
        write_rows(path, ["=a", "^.*$", "*"], [(pl.DataFrame({"*id": FORMULAS}), VALUES[:8])])
        return path

    return write


def test_a_formula_gets_an_apostrophe_in_csv(formulas):
    header, *rows = csv.reader(formulas("csv").read_text().splitlines())
    assert header[1] == "'=a"
    assert [row[0] for row in rows] == [f"'{name}" for name in FORMULAS[:4]] + FORMULAS[4:]


def test_a_formula_is_a_string_cell_in_a_workbook(formulas):
    cells = list(openpyxl.load_workbook(formulas("xlsx")).active["A"])[1:]
    assert [cell.value for cell in cells] == FORMULAS
    assert all(cell.data_type == "s" and cell.hyperlink is None for cell in cells)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_names_read_back_as_they_were(formulas, suffix):
    table = open_table(formulas(suffix))
    assert table.variables == ("=a", "^.*$", "*")
    assert table.load().labels.to_series().to_list() == FORMULAS


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(errno.ENOSPC, "disk full")])
def test_a_failure_leaves_the_earlier_output_whole(tmp_path, suffix, failure):
    def parts():
        yield PARTS[0]
        raise failure

    path = tmp_path / f"out.{suffix}"
    path.write_text("earlier")
    with pytest.raises(type(failure)):
        write_rows(path, NAMES, parts())
    assert path.read_text() == "earlier"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("limit", ["SHEET_ROWS", "SHEET_COLUMNS"])
def test_a_table_too_large_for_a_sheet_is_refused_not_cut(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(LimitError, match=r"Write \.csv or \.parquet"):
        write_rows(tmp_path / "out.xlsx", NAMES, PARTS)
    assert not list(tmp_path.iterdir())


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(OptionError, match=r"must end in \.csv"):
        check_format(tmp_path / "out.doc")
