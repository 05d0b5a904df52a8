"""Agreement with R's prcomp, and real data from end to end."""

import json

import numpy as np
import pandas as pd
import pytest
import scipy.io
from sklearn.datasets import load_sample_image
from sklearn.feature_extraction.image import extract_patches_2d

import truepca
from tests.exactness import assert_exact, fit_with

AS_R = {"rtol": 1e-9, "atol": 1e-9}  # the tolerance published with the reference values

TABLES = {
    "usarrests": lambda folder: pd.read_csv(folder / "USArrests.csv", index_col=0),
    "wine": lambda folder: pd.read_csv(folder / "wine.data", header=None, index_col=0),
    "testset": lambda folder: np.loadtxt(folder / "testSet.txt"),
    "iris": lambda folder: pd.read_csv(folder / "iris.data", header=None).iloc[:, :4],
    "decathlon": lambda folder: pd.read_csv(folder / "decathlon.csv", sep=";").iloc[:, 1:11],
}


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("scale", [False, True])
def test_agrees_with_prcomp(public_data, name, scale):
    reference = json.loads((public_data / "reference" / f"{name}.json").read_text())
    expected = reference["prcomp_scaled" if scale else "prcomp_unscaled"]
    data = TABLES[name](public_data)
    model = truepca.fit(data, scale=scale)
    rotation = np.array(expected["rotation"]).T
    signs = np.sign(np.vecdot(rotation, model.components))
    np.testing.assert_allclose(model.eigenvalues, expected["eigenvalues"], **AS_R)
    np.testing.assert_allclose(model.components * signs[:, None], rotation, **AS_R)
    np.testing.assert_allclose(model.transform(data)[:5] * signs, expected["scores_head"], **AS_R)


@pytest.mark.parametrize("name", TABLES)
def test_weights_agree_with_factominer(public_data, name):
    expected = json.loads((public_data / "reference" / f"{name}.json").read_text())[
        "factominer_weighted"
    ]
    model = truepca.fit(
        TABLES[name](public_data), scale=True, sample_weight=expected["row_weights"]
    )
    np.testing.assert_allclose(model.eigenvalues, expected["eigenvalues"], **AS_R)


def test_image_patches():
    patches = extract_patches_2d(load_sample_image("china.jpg")[:130], (8, 8)).reshape(-1, 192)
    model = truepca.fit(patches, 20)
    assert_exact(model, patches)
    lost = patches - model.reconstruct(model.transform(patches))
    assert (lost**2).sum() / (len(patches) - 1) == pytest.approx(model.discarded_variance, rel=1e-9)


def test_gene_counts(public_data):
    counts = pd.read_csv(public_data / "airway_scaledcounts.csv", index_col=0).T
    model = truepca.fit(counts)
    assert model.solver == "gram"
    assert_exact(model, counts)
    np.testing.assert_allclose(model.reconstruct(model.transform(counts)), counts, atol=1e-7)


@pytest.mark.parametrize("solver", ["covariance", "krylov"])
@pytest.mark.parametrize("scale", [False, True])
def test_single_cell_counts(public_data, solver, scale):
    counts = scipy.io.mmread(public_data / "filtered_feature_bc_matrix" / "matrix.mtx.gz").T
    assert_exact(fit_with(solver, counts, 20, scale=scale), counts.toarray())
