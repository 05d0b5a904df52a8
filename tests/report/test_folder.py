import re

import fastexcel
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

import truepca
from tests.report.samples import NAMES, correlated
from truepca.errors import OptionError
from truepca.report import reproduce, workbook
from truepca.report.language import Language

FILES = ["report.html", "results.xlsx", "scores.csv", "model.npz"]
ROUNDING = 1e-9  # the same numbers by another route in float64


def sheets(analysis, path, lang="en"):
    workbook.write_workbook(analysis, Language(lang), "", path / "results.xlsx")
    return pd.read_excel(path / "results.xlsx", sheet_name=None, index_col=0)


def test_the_scores_are_those_of_the_saved_model(awkward, awkward_folder):
    scores = pd.read_csv(awkward_folder / "scores.csv")
    model = truepca.load(awkward_folder / "model.npz")
    assert list(scores) == ["id", "kind", "PC1", "PC2", "PC3"]
    assert scores["id"][4] == "'=1+1 4"
    assert model.limits is not None
    expected = model.transform(awkward.original())
    np.testing.assert_allclose(scores.iloc[:, 2:], expected, atol=ROUNDING)


def test_names_are_text_cells_in_the_workbook(awkward_folder):
    book = openpyxl.load_workbook(awkward_folder / "results.xlsx")
    assert [cell.value for cell in book["Component Matrix"]["A"][1:]] == NAMES
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


def test_the_workbook_holds_the_tables_of_spss(iris, iris_frame, tmp_path):
    found, frame = sheets(iris, tmp_path), iris_frame.iloc[:, :4]
    values, vectors = np.linalg.eigh(frame.corr())
    loadings = np.abs(vectors * np.sqrt(values))[:, :1:-1]
    for table, expected in [
        (found["Correlation Matrix"], frame.corr()),
        (found["Descriptive Statistics"], frame.agg(["mean", "std"]).T),
        (found["Total Variance Explained"]["Eigenvalue"], values[::-1]),
        (found["Component Matrix"][["PC1", "PC2"]].abs(), loadings),
        (found["Communalities"]["Communality"], (loadings**2).sum(1)),
        (found["Variables contrib"], 100 * vectors[:, :1:-1] ** 2),
    ]:
        np.testing.assert_allclose(table, expected, atol=ROUNDING)
    assert len(found["Scores (Individuals coord)"]) == 150


def test_the_chinese_workbook_has_the_textbooks_names(wine, tmp_path):
    wanted = {
        "总方差解释",
        "公因子方差",
        "成分矩阵",
        "旋转后的成分矩阵",
        "综合得分与排名",
        "补充变量",
    }
    assert wanted <= set(sheets(wine, tmp_path, "zh"))


def test_a_table_of_ten_thousand_rows_is_whole_in_the_workbook(tmp_path):
    analysis = truepca.analyze(correlated(10_000, 6), 4)
    workbook.write_workbook(analysis, Language("en"), "", tmp_path / "long.xlsx")
    book = fastexcel.read_excel(tmp_path / "long.xlsx")
    for name in ("Scores (Individuals coord)", "Individuals cos2", "Outliers", "Composite Score"):
        assert book.load_sheet(name).height == 10_000


def test_what_is_cut_from_a_sheet_is_whole_in_the_file_that_it_names(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_CELLS", 30)
    values = correlated(40, 12)
    paths = truepca.write_report(truepca.analyze(values, 2, rotate="varimax"), tmp_path)
    book = openpyxl.load_workbook(paths[1])
    for sheet, total, path in [("Outliers", 40, paths[4]), ("Variables cor", 12, paths[5])]:
        note = next(book[sheet].values)[-1]
        assert note == f"Showing 10 of {total}. The whole table is in {path.name}."
    scores = pd.read_csv(paths[2])[["PC1", "PC2"]]
    rows, variables = map(pd.read_csv, paths[4:])
    np.testing.assert_allclose(rows["t2"], (scores**2 / scores.var()).sum(axis=1), atol=ROUNDING)
    assert sorted(rows["rank"]) == [*range(1, 41)]
    expected = pd.DataFrame(values).corrwith(scores["PC2"])
    np.testing.assert_allclose(variables["cor_PC2"], expected, atol=ROUNDING)
    assert "loading_RC2" in variables


def test_a_new_result_removes_the_old_figures_but_none_of_the_users(tmp_path):
    first, second = (truepca.analyze(correlated(rows, 3), 1) for rows in (20, 21))
    drawn = truepca.write_report(first, tmp_path, figures="svg")[4:]
    truepca.write_report(first, tmp_path)
    assert all(path.exists() for path in drawn)
    mine = {drawn[0], tmp_path / "figures" / "mine.svg"}
    for path in mine:
        path.write_text("edited")
    truepca.write_report(second, tmp_path)
    assert set(tmp_path.glob("figures/*")) == mine


def test_long_sentences_have_tall_rows_and_sheets_print_one_page_wide(awkward_folder):
    book = openpyxl.load_workbook(awkward_folder / "results.xlsx")
    longest = max(book["Summary"]["B"], key=lambda cell: len(cell.value or ""))
    assert book["Summary"].row_dimensions[longest.row].height >= 30
    assert all(sheet.sheet_properties.pageSetUpPr.fitToPage for sheet in book)


@pytest.mark.parametrize(
    ("kind", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")]
)
def test_each_figure_is_written_on_request(tmp_path, kind, start):
    paths = truepca.write_report(truepca.analyze(correlated(20, 3), 1), tmp_path, figures=kind)
    assert [path.name for path in paths[:4]] == FILES
    assert {"scree", "scores", "loadings", "outliers"} <= {path.stem for path in paths[4:]}
    assert all(path.read_bytes().startswith(start) for path in paths[4:])


def test_the_same_analysis_gives_the_same_page(awkward, awkward_folder, tmp_path):
    truepca.write_report(awkward, tmp_path, command="truepca analyze '</pre>.csv'")
    assert (tmp_path / FILES[0]).read_bytes() == (awkward_folder / FILES[0]).read_bytes()


def test_somebody_elses_file_is_kept(iris, tmp_path):
    (tmp_path / "scores.csv").write_text("mine")
    with pytest.raises(OptionError, match="not overwritten"):
        truepca.write_report(iris, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_failure_leaves_the_earlier_report_whole(iris, awkward_folder, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    before = {path: path.read_bytes() for path in awkward_folder.iterdir()}
    monkeypatch.setattr(workbook, "write_workbook", full_disk)
    with pytest.raises(OSError, match="No space"):
        truepca.write_report(iris, awkward_folder)
    assert {path: path.read_bytes() for path in awkward_folder.iterdir()} == before


@pytest.mark.parametrize("options", [{"lang": "fr"}, {"figures": "gif"}])
def test_a_bad_option_writes_nothing(iris, tmp_path, options):
    with pytest.raises(OptionError, match="must be one of"):
        truepca.write_report(iris, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_python_call_in_the_report_reproduces_it(iris_frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    iris_frame.to_csv("iris.csv", index=False)
    first = truepca.analyze("iris.csv", "kaiser", scale=False, drop=2)
    paths = eval(reproduce.python_call(first, "en"), {"truepca": truepca})
    assert (truepca.load(paths[3]).components == first.model.components).all()
    assert "Kaiser&#39;s rule). " in paths[0].read_text("utf-8")


def with_holes(values):
    return np.where(np.random.default_rng(1).random(values.shape) < 0.1, np.nan, values)


@pytest.mark.parametrize(
    ("values", "options"),
    [
        pytest.param(correlated(30, 1), {}, id="one variable"),
        pytest.param(correlated(2, 5), {}, id="two rows"),
        pytest.param(np.ones((20, 3)), {}, id="constant"),
        pytest.param(correlated(30, 2) @ np.ones((2, 3)), {"n_components": 2}, id="null component"),
        pytest.param(with_holes(correlated(40, 2)), {"whiten": True}, id="holes"),
        pytest.param(correlated(30, 3) * 1e-120, {"scale": False}, id="tiny"),
        pytest.param(sparse.random_array((60, 30), density=0.2, rng=0), {}, id="sparse"),
    ],
)
def test_degenerate_data_gives_a_page_without_nan(tmp_path, values, options):
    page = truepca.write_report(truepca.analyze(values, **options), tmp_path)[0].read_text("utf-8")
    assert not re.search(r"\b(nan|inf|NaN|Infinity)\b", re.sub(r'base64,[^"]*', "", page))


@pytest.mark.parametrize("shape", [(5000, 300), (200_000, 8), (30, 20_000)])
def test_large_data_gives_a_light_page(shape):
    from truepca.report.page import page_html

    analysis = truepca.analyze(correlated(*shape, rank=6), 6)
    assert len(page_html(analysis, Language("en"), "").encode()) < 5_000_000
