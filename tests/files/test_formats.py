import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.io
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import truepca
from tests.files.samples import NAMES, VALUES, roles, text
from truepca.errors import DataError
from truepca.files import ReadOptions, open_table
from truepca.files import table as table_module

FRAME = pd.DataFrame(VALUES, columns=NAMES).assign(id=range(30), kind=["a", "b"] * 15)
COUNTS = sparse.random_array((20, 6), density=0.3, rng=0, format="csr")
CONTRACT = 1e-8  # the accuracy promised for an eigenvalue


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.from_pandas, pl.LazyFrame, pa.Table.from_pandas]
)
def test_frames_get_the_same_roles_as_files(convert):
    table = open_table(convert(FRAME))
    assert table.variables == NAMES
    assert roles(table) == {"id": "numeric_id", "kind": "group"}
    assert_array_equal(table.load().values, VALUES)


def test_the_types_of_pandas():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 3], dtype="Int64"),
            7: [0.5, 1.5, 2.5],
            "objects": pd.array([1, "2.5", None], dtype=object),
            "class": pd.Categorical([1, 2, 1]),
            "when": pd.date_range("2024-01-01", periods=3),
            "ok": [True, False, True],
        },
        index=[10, 20, 30],
    )
    table = open_table(frame)
    assert table.variables == ("count", "7", "objects")
    assert roles(table) == {"row": "id", "class": "group", "when": "date", "ok": "group"}
    assert_array_equal(table.load().values, [[1, 0.5, 1], [np.nan, 1.5, 2.5], [3, 2.5, np.nan]])
    assert table.load().labels.row(0) == ("10", "1", "2024-01-01", "True")


def test_an_odd_cell_in_a_frame_is_named():
    with pytest.raises(DataError, match=r"Row 3, column 'a': 'n\.d\.'"):
        open_table(pd.DataFrame({"a": [1, 2, "n.d."], "b": [1, 2, 4]})).load()


def test_parquet_as_a_file_a_folder_or_a_pattern(tmp_path):
    FRAME.to_parquet(tmp_path / "whole.parquet")
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "_SUCCESS").touch()
    for part in range(15):
        FRAME[2 * part : 2 * part + 2].to_parquet(tmp_path / "parts" / f"p{part}.parquet")
    for source in ("whole.parquet", "parts", "parts/*.parquet"):
        table = open_table(tmp_path / source)
        assert table.variables == NAMES
        assert_array_equal(table.load().values, VALUES)


def test_the_folders_of_partitioned_parquet_are_groups(tmp_path):
    FRAME.assign(year=[2023] * 20 + [2024] * 10).to_parquet(tmp_path / "d", partition_cols=["year"])
    table = open_table(tmp_path / "d")
    assert table.variables == NAMES
    assert table.load().labels["year"][-1] == "2024"


def test_parquet_files_with_other_columns_are_refused(tmp_path):
    FRAME.to_parquet(tmp_path / "a.parquet")
    FRAME.drop(columns="mass").to_parquet(tmp_path / "b.parquet")
    with pytest.raises(DataError, match="mass"):
        open_table(tmp_path).load()


def test_a_column_of_vectors_is_spread_out_and_keeps_its_precision(tmp_path):
    single = VALUES.astype(np.float32)
    pd.DataFrame({"doc": range(30), "v": list(single)}).to_parquet(tmp_path / "e.parquet")
    table = open_table(tmp_path / "e.parquet", ReadOptions(id="doc"))
    assert table.variables == ("v_1", "v_2", "v_3")
    assert_array_equal(table.load().values, single, strict=True)


@pytest.mark.parametrize("dtype", ["u1", "f2", "f4", ">f8", "?"])
def test_npy_stays_a_memory_map_of_its_own_type(tmp_path, dtype):
    array = np.arange(12).reshape(4, 3).astype(dtype)
    np.save(tmp_path / "a.npy", array)
    values = open_table(tmp_path / "a.npy").data()
    assert isinstance(values, np.memmap)
    assert_array_equal(values, array, strict=True)


def test_the_columns_of_an_array_take_roles():
    array = np.array([[1, 0.5, 2, 7], [2, -200, -200, 8], [2, 1.5, -200, 9]])
    table = open_table(array, ReadOptions(group=1, weights=4, na=-200))
    whole = table.load()
    assert_array_equal(whole.values, [[0.5, 2], [1.5, np.nan]])
    assert (whole.groups.to_list(), table.sample_weight().tolist()) == (["1", "2"], [7, 9])


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 2, 2)), "shape"),
        (np.zeros((2, 2), complex), "complex"),
        (np.array([[None]]), "cannot be read"),
        (np.array([[1, 2], [3, np.inf]]), "Row 2, column 'V2'.*infinite"),
    ],
)
def test_an_array_that_is_not_a_table_is_refused(tmp_path, array, message):
    np.save(tmp_path / "a.npy", array)
    with pytest.raises(DataError, match=message):
        open_table(tmp_path / "a.npy").load()


def test_sparse_stays_sparse(tmp_path):
    sparse.save_npz(tmp_path / "m.npz", COUNTS.tocoo())
    scipy.io.mmwrite(tmp_path / "m.mtx", COUNTS)
    (tmp_path / "m.mtx.gz").write_bytes(gzip.compress((tmp_path / "m.mtx").read_bytes()))
    for name in ("m.npz", "m.mtx", "m.mtx.gz"):
        assert_array_equal(open_table(tmp_path / name).data().toarray(), COUNTS.toarray())
    table = open_table(tmp_path / "m.npz", ReadOptions(weights=2, group=4))
    assert_array_equal(table.data().toarray(), COUNTS.toarray()[:, [0, 2, 4, 5]])


def test_a_10x_folder_has_cells_as_rows(tmp_path):
    scipy.io.mmwrite(tmp_path / "matrix.mtx", COUNTS.T)
    (tmp_path / "genes.tsv").write_text("".join(f"E{i}\tG{i}\n" for i in range(6)))
    with pytest.raises(DataError, match=r"no barcodes\.tsv"):
        open_table(tmp_path)
    (tmp_path / "barcodes.tsv").write_text("".join(f"C{i}\n" for i in range(20)))
    table = open_table(tmp_path)
    assert (table.variables[1], table.load().names[2]) == ("G1", "C2")
    assert open_table(tmp_path, ReadOptions(transpose=True)).variables == table.variables
    assert_array_equal(table.data().toarray(), COUNTS.toarray())


def test_h5ad_annotations_describe_the_rows(tmp_path):
    anndata = pytest.importorskip("anndata")
    cells = pd.DataFrame({"kind": ["a", "b"] * 10, "depth": np.arange(20.0)})
    anndata.AnnData(COUNTS, cells.rename(index="c{}".format)).write_h5ad(tmp_path / "c.h5ad")
    assert roles(open_table(tmp_path / "c.h5ad"))["depth"] == "annotation"
    whole = open_table(tmp_path / "c.h5ad", ReadOptions(weights="depth")).load()
    assert (whole.names[1], whole.groups[1], whole.weights[3]) == ("c1", "b", 3)
    assert_array_equal(whole.values.toarray(), COUNTS.toarray())


def test_a_mistyped_path_gets_the_nearest_file(tmp_path):
    (tmp_path / "iris.csv").touch()
    with pytest.raises(DataError, match=r"Did you mean .*iris\.csv"):
        open_table(tmp_path / "irsi.csv")


@pytest.mark.usefixtures("small_pieces")
def test_a_large_file_is_fitted_as_a_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(table_module, "_SMALL_CELLS", 100)
    values = np.random.default_rng(5).normal(size=(900, 3))
    (tmp_path / "t.csv").write_text(text(values))
    assert open_table(tmp_path / "t.csv").streams
    model = truepca.fit(tmp_path / "t.csv")
    assert model.columns == NAMES
    assert_allclose(model.eigenvalues, np.linalg.eigvalsh(np.cov(values.T))[::-1], rtol=CONTRACT)


ONLY_WHAT_A_FILE_CANNOT_SAY = {
    "wine.data": {"group": 1},
    "winequality-red.csv": {"drop": "quality"},
    "decathlon.csv": {"supplementary": ["Classement", "Points"]},
    "penguins.csv": {"group": "year"},
    "airway_scaledcounts.csv": {"transpose": True},
    "gasoline.csv": {"drop": "octane"},
    "octane.xlsx": {"drop": "Octane number"},
    "tecator_train.csv": {"drop": "Fat"},
    "moment.csv": {"group": "类别"},
    "AirQualityUCI.csv": {"na": -200},
}
SINGLE_PRECISION = 1e-5  # the .h5ad file holds float32


def test_public_data_gives_its_known_reading(public_data):
    for name, expected in json.loads((public_data / "expected.json").read_text("utf-8")).items():
        options = ReadOptions(**ONLY_WHAT_A_FILE_CANNOT_SAY.get(name, {}))
        table = open_table(public_data / name, options)
        values, reading = table.load().values, table.reading()
        assert values.shape == (expected["rows"], expected["variables"]), name
        assert reading.missing_cells == expected["missing_cells"]
        assert not reading.hints, name
        if known := expected["correlation_eigenvalues"]:
            found = truepca.fit(values, len(known), scale=True).eigenvalues
            assert_allclose(found, known, SINGLE_PRECISION if "h5ad" in name else CONTRACT)


def test_the_index_that_pandas_stored_names_the_rows(tmp_path):
    FRAME.assign(year=range(1990, 2020)).set_index("year").to_parquet(tmp_path / "t.parquet")
    assert open_table(tmp_path / "t.parquet").variables == NAMES


def test_missing_cells_of_a_sparse_matrix_are_counted_and_named():
    table = open_table(sparse.csr_array([[0, 1, 2], [3, 0, -9]]), ReadOptions(na=-9))
    assert_array_equal(table.data().toarray(), [[0, 1, 2], [3, 0, np.nan]])
    assert table.reading().missing_cells == 1
    with pytest.raises(DataError, match="Row 2, column 'V3'"):
        table.data(complete=True)


def test_parquet_parts_may_differ_in_their_types_but_not_in_their_columns(tmp_path):
    pl.DataFrame({"a": [1, 2], "b": [3.5, 4]}, strict=False).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"b": [5, 6], "a": [0.5, 0.25]}).write_parquet(tmp_path / "2.parquet")
    assert open_table(tmp_path).load().values.tolist() == [[1, 3.5], [2, 4], [0.5, 5], [0.25, 6]]
    pl.DataFrame({"a": [1.0], "c": [2.0]}).write_parquet(tmp_path / "3.parquet")
    with pytest.raises(DataError, match=r"1\.parquet and 3\.parquet do not share columns b, c"):
        open_table(tmp_path)


def test_a_pattern_may_match_folders_of_parts_and_the_mark_of_a_finished_job(tmp_path):
    for year in (2023, 2024):
        (folder := tmp_path / f"year={year}").mkdir()
        pl.DataFrame(VALUES).write_parquet(folder / "part.parquet")
    (tmp_path / "_SUCCESS").touch()
    whole = open_table(tmp_path / "*").load()
    assert_array_equal(whole.values, [*VALUES, *VALUES])
    assert whole.groups.unique().sort().to_list() == ["2023", "2024"]


def test_a_compressed_array_must_be_unpacked(read, tmp_path):
    np.save(tmp_path / "x.npy", VALUES)
    with pytest.raises(DataError, match="Unpack"):
        read(gzip.compress((tmp_path / "x.npy").read_bytes()), "x.npy.gz")


def test_a_workbook_with_a_damaged_sheet(read, tmp_path):
    name = "xl/worksheets/sheet1.xml"
    with zipfile.ZipFile(tmp_path / "book.zip", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr(name, "<row/>" * 99)
    content = bytearray((tmp_path / "book.zip").read_bytes())
    content[content.index(name.encode()) + len(name)] = 0xFF
    with pytest.raises(DataError, match="damaged"):
        read(bytes(content), "book.xlsx")


@pytest.mark.parametrize("kind", [pl.List(pl.Float32), pl.Array(pl.Float64, 2), pl.List(pl.Int8)])
@pytest.mark.parametrize("drop", [(), "v_1"])
def test_vectors_with_gaps_beside_their_names(tmp_path, kind, drop):
    cells = pl.Series([[1, 2], None, [3, None], [5, 7]], dtype=kind)
    pl.DataFrame({"v": cells, "text": list("abcd")}).write_parquet(tmp_path / "t.parquet")
    whole = open_table(tmp_path / "t.parquet", ReadOptions(drop=drop)).load()
    assert_array_equal(whole.values, [[2], [7]] if drop else [[1, 2], [3, np.nan], [5, 7]])
    assert whole.names.to_list() == list("ad" if drop else "acd")


def test_vectors_of_different_lengths_are_refused():
    with pytest.raises(DataError, match="cannot be read"):
        open_table(pl.DataFrame({"v": [[1.0, 2.0], [3.0]]})).load()
