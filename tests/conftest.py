import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which are not part of the project."""
    folder = os.environ.get("TRUEPCA_TEST_DATA")
    if not folder:
        pytest.skip("set TRUEPCA_TEST_DATA to the folder of public data sets")
    return Path(folder).resolve()
