import os
from importlib.metadata import version
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits

if version("scikit-learn").startswith("1.6."):  # its checks cannot be imported without this
    os.environ.setdefault("SCIPY_ARRAY_API", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread_a_worker():
    """Parallel workers that each run a threaded BLAS slow one another many times over."""
    with threadpool_limits(1 if "PYTEST_XDIST_WORKER" in os.environ else None):
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("TRUEPCA_TEST_DATA")
    if not folder:
        pytest.skip("set TRUEPCA_TEST_DATA to the folder of public data sets")
    return Path(folder).resolve()
