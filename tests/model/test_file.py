import dataclasses
import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import truepca
from tests.exactness import correlated
from truepca.errors import LimitError, ModelFileError

FRAME = pd.DataFrame(correlated(40, 3), columns=["身高", 7, "b"]).astype(np.float32)
FRAME.iloc[3, 1] = np.nan
MODEL = truepca.fit(FRAME, 0.99, scale=True, whiten=True, ddof=0, missing="impute")
VERSION_1 = Path(__file__).parents[1] / "fixtures" / "model-v1.npz"


def rewritten(path, metadata=None, **arrays):
    with np.load(VERSION_1) as file:
        content = dict(file)
    content["metadata"] = json.dumps(json.loads(str(content["metadata"])) | (metadata or {}))
    np.savez(path, **content | arrays)
    return path


def test_round_trip_keeps_every_field(tmp_path):
    MODEL.save(tmp_path / "model")
    loaded = truepca.load(tmp_path / "model")
    for field in dataclasses.fields(MODEL):
        np.testing.assert_equal(getattr(loaded, field.name), getattr(MODEL, field.name))
    np.testing.assert_array_equal(loaded.transform(FRAME), MODEL.transform(FRAME))


def test_plain_numpy_can_read_it(tmp_path):
    MODEL.save(tmp_path / "m.npz")
    with np.load(tmp_path / "m.npz", allow_pickle=False) as file:
        assert json.loads(str(file["metadata"]))["format_version"] == 1
        np.testing.assert_array_equal(file["scale"], MODEL.scale)


def test_version_1_opens_whole():
    """The fixture is the standardised Iris data, whose eigenvalues are R's."""
    model = truepca.load(VERSION_1)
    np.testing.assert_allclose(model.eigenvalues, [2.91849782, 0.91403047], rtol=1e-8)
    assert model.columns == ("sepal_length", "sepal_width", "petal_length", "petal_width")
    assert (model.n_rows, model.options.scale, model.solver) == (150, True, "svd")
    assert model.limits.t2 > 0
    np.testing.assert_allclose(
        model.transform([5.1, 3.5, 1.4, 0.2]), [-2.257141, 0.478424], atol=1e-6
    )


def test_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError("No space left on device")

    (tmp_path / "m.npz").write_bytes(b"earlier")
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(OSError, match="No space"):
        MODEL.save(tmp_path / "m.npz")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [
        ("m.npz", b"earlier")
    ]


def test_foreign_files(tmp_path):
    np.savez(tmp_path / "arrays.npz", x=np.ones(3))
    (tmp_path / "pickled").write_bytes(pickle.dumps(MODEL))
    (tmp_path / "empty").touch()
    rewritten(tmp_path / "other.npz", {"format": "other"})
    for path in tmp_path.iterdir():
        with pytest.raises(ModelFileError, match="not a truepca model"):
            truepca.load(path)


def test_newer_file(tmp_path):
    with pytest.raises(ModelFileError, match=r"version 2.* Upgrade"):
        truepca.load(rewritten(tmp_path / "m.npz", {"format_version": 2}))


@pytest.mark.parametrize(
    "change",
    [
        {"mean": np.zeros(9)},
        {"eigenvalues": np.array([np.nan, 1])},
        {"eigenvalues": np.array([1.0, -1])},
        {"components": np.array([[object()]])},
        {"metadata": {"columns": ["a"]}},
        {"metadata": {"n_rows": 0}},
        {"metadata": {"options": {"ddof": "x"}}},
        {"metadata": {"limits": {"t2": "x"}}},
    ],
)
def test_inconsistent_file(tmp_path, change):
    with pytest.raises(ModelFileError, match="damaged"):
        truepca.load(rewritten(tmp_path / "m.npz", **change))


def test_header_that_claims_terabytes(tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    )
    with zipfile.ZipFile(VERSION_1) as source, zipfile.ZipFile(tmp_path / "m.npz", "w") as target:
        for name in source.namelist():
            target.writestr(name, header.getvalue() if name == "mean.npy" else source.read(name))
    with pytest.raises(ModelFileError, match="size that it claims"):
        truepca.load(tmp_path / "m.npz")


@settings(max_examples=300)
@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(1, 255), is_cut=st.booleans())
def test_damage_gives_the_model_or_a_clear_error(tmp_path_factory, place, byte, is_cut):
    content = bytearray(VERSION_1.read_bytes())
    position = int(place * len(content))
    content[position] ^= byte
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    path.write_bytes(content[:position] if is_cut else content)
    try:
        loaded = truepca.load(path)
    except (ModelFileError, LimitError):
        return
    np.testing.assert_array_equal(loaded.components, truepca.load(VERSION_1).components)
