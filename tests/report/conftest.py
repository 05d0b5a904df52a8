import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

import truepca
from tests.report.samples import NAMES, correlated


@pytest.fixture(scope="session")
def iris_frame():
    data = load_iris(as_frame=True)
    return data.data.assign(species=data.target_names[data.target])


@pytest.fixture(scope="session")
def iris(iris_frame):
    return truepca.analyze(iris_frame, classify=True)


@pytest.fixture(scope="session")
def wine():
    frame = load_wine(as_frame=True).frame
    return truepca.analyze(frame, group="target", supplementary="hue", rotate="varimax")


@pytest.fixture(scope="session")
def awkward():
    """Variables, rows and groups whose names look like markup."""
    values = correlated(60, len(NAMES))
    values[7, 2] += 25
    rows = [f"{NAMES[row % len(NAMES)]} {row}" for row in range(60)]
    frame = pd.DataFrame(values, columns=NAMES).assign(id=rows, kind=np.resize(NAMES, 60))
    return truepca.analyze(frame, 3, id="id", group="kind")


@pytest.fixture(scope="session")
def awkward_folder(awkward, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    truepca.write_report(awkward, folder, command="truepca analyze '</pre>.csv'")
    return folder
