import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from threadpoolctl import threadpool_limits

import truepca
from benchmarks.timing import peak_bytes
from tests.exactness import assert_exact, correlated
from truepca.errors import DataError


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", "int32", "uint64", ">f8", ">f4", "longdouble", "object"]
)
@pytest.mark.parametrize("rows", [50, 5000])
def test_any_real_type(dtype, rows):
    data = (
        np.random.default_rng(0)
        .integers(0, 2 if dtype == "bool" else 120, (rows, 12))
        .astype(dtype)
    )
    model = truepca.fit(data, 5)
    assert_exact(model, data.astype(np.float32) if dtype == ">f4" else data)
    expected = (data.astype(float) - model.mean) @ model.components.T
    np.testing.assert_allclose(
        model.transform(data), expected, atol=1e-4 if dtype == ">f4" else 1e-11
    )


@pytest.mark.parametrize(
    ("dtype", "shape"),
    [("uint8", (500_000, 128)), ("float32", (1_200_000, 20)), ("uint8", (100, 900_000))],
)
def test_read_only_memory_map_is_not_copied(tmp_path, dtype, shape):
    np.save(
        tmp_path / "x.npy", np.random.default_rng(0).integers(0, 256, shape, np.uint8).astype(dtype)
    )
    data = np.load(tmp_path / "x.npy", mmap_mode="r")
    with threadpool_limits(2):
        peak, model = peak_bytes(lambda: truepca.fit(data, 1))
    assert peak < data.nbytes * (0.25 if shape[0] > shape[1] else 1)
    assert model.verify(data).ok


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_large_frame_of_mixed_types(library):
    values = correlated(120_000, 20)
    columns = {f"c{i}": values[:, i] for i in range(20)}
    columns |= {"c0": values[:, 0] > 0, "c1": (values[:, 1] * 9).astype(np.int16)}
    values = np.column_stack(list(columns.values())).astype(float)
    model = truepca.fit(library(columns), 4)
    assert_exact(model, values)
    assert model.columns == tuple(columns)
    np.testing.assert_allclose(
        model.transform(library(columns)), model.transform(values), atol=1e-11
    )


@pytest.mark.parametrize("labels", [["a", "b", "c"], [0, 1, 2], [850, 852.5, ("x", 1)]])
def test_columns_are_matched_by_name(labels):
    frame = pd.DataFrame(correlated(30, 3), columns=labels)
    model = truepca.fit(frame)
    shuffled = frame.iloc[:, [2, 0, 1]].assign(note="text")
    np.testing.assert_allclose(
        model.transform(shuffled), model.transform(frame.to_numpy()), atol=1e-12
    )
    with pytest.raises(DataError, match=f"lacks the column.* {labels[0]!r}"):
        model.transform(frame.iloc[:, 1:])


def test_names_carry_across_frame_libraries():
    frame = pd.DataFrame(correlated(30, 3), columns=list("abc"))
    model = truepca.fit(frame)
    other = pl.DataFrame({name: frame[name].to_numpy() for name in "cab"})
    np.testing.assert_allclose(model.transform(other), model.transform(frame), atol=1e-12)


def test_repeated_names_cannot_be_reordered():
    frame = pd.DataFrame(correlated(30, 3), columns=["a", "a", "b"])
    model = truepca.fit(frame)
    assert model.transform(frame).shape == (30, 3)
    with pytest.raises(DataError, match="Several columns are named 'a'"):
        model.transform(frame.iloc[:, ::-1])


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_each_column_is_rounded_as_its_own_type(library, tmp_path):
    rng = np.random.default_rng(0)
    low_rank = (rng.standard_normal((500, 2)) @ rng.standard_normal((2, 5))).astype(np.float32)
    columns = {f"c{i}": low_rank[:, i] for i in range(5)} | {
        "t": 10**12 + rng.integers(9, size=500)
    }
    truepca.fit(library(columns)).save(tmp_path / "m.npz")
    assert truepca.load(tmp_path / "m.npz").null.tolist() == [False] * 3 + [True] * 3


def test_very_long_rows_are_verified_in_strips():
    data, weights = correlated(40, 150_000) + 1e9, np.arange(40) % 3
    model = truepca.fit(data, 2, sample_weight=weights)
    assert_exact(model, data, weights)
    peak, result = peak_bytes(lambda: model.verify(data, weights))
    assert result.ok
    assert peak < data.nbytes
    assert not model.verify(data).ok
