import pytest

from truepca.errors import LimitError
from truepca.plan import Job, plan

MEMORY = 16 * 10**9


@pytest.mark.parametrize(
    ("job", "solver"),
    [
        (Job(150, 4, 4), "svd"),
        (Job(1_000_000, 100, 10), "covariance"),
        (Job(20_000, 2000, 2000), "covariance"),
        (Job(20_000, 2000, None), "covariance"),
        (Job(500, 100_000, 10), "gram"),
        (Job(10_000, 8000, 20, single=True), "krylov"),
        (Job(10_000, 8000, 4000), "covariance"),
        (Job(100_000, 30_000, 50, sparse_entries=10**7), "krylov"),
        (Job(100_000, 30_000, None, sparse_entries=10**7), "krylov"),
        (Job(1_000_000, 200, 50, sparse_entries=10**6), "covariance"),
        (Job(10**7, 50_000, 10, in_parts=True), "krylov"),
    ],
)
def test_choice(job, solver):
    assert plan(job, MEMORY).solver == solver


def test_krylov_has_a_fallback_only_if_that_fits():
    job = Job(10_000, 8000, 20)
    assert plan(job, MEMORY).fallback == "covariance"
    assert plan(job, 10**9).fallback is None


def test_refusal_names_a_count_that_fits():
    job = Job(10**6, 10**6, 10**6, sparse_entries=10**7)
    with pytest.raises(LimitError) as refusal:
        plan(job, MEMORY)
    count = int(str(refusal.value).split("n_components to ")[1].split()[0].replace(",", ""))
    assert plan(job._replace(k=count), MEMORY).solver == "krylov"
