import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import truepca
from benchmarks.timing import peak_bytes
from tests.exactness import assert_exact, correlated, with_singular_values
from truepca.errors import DataError
from truepca.sources.dense import Dense
from truepca.sources.summary import Summary

DATA = {
    "plain": correlated(3000, 12),
    "ill-conditioned": with_singular_values(3000, 12, np.logspace(0, -7, 12)) + 10,
    "sorted timestamps": np.sort(correlated(3000, 12), axis=0) + 1.7e9,
    "sorted categories": np.eye(12)[np.arange(3000) // 250],
    "float32": correlated(3000, 12).astype(np.float32) + 1000,
    "wide": correlated(40, 700),
}


@given(
    name=st.sampled_from(list(DATA)),
    cuts=st.lists(st.floats(0, 1), max_size=25),
    scale=st.booleans(),
    seed=st.integers(0, 99),
)
def test_any_sizes_and_order_give_the_one_answer(name, cuts, scale, seed):
    data = DATA[name]
    batches = np.split(data, np.sort(np.array(cuts) * len(data)).astype(int))
    order = np.random.default_rng(seed).permutation(len(batches))
    assert_exact(truepca.fit((batches[i] for i in order), scale=scale), data)


def test_one_row_at_a_time():
    data = DATA["ill-conditioned"]
    assert_exact(truepca.fit(row[None] for row in data), data)


def test_reused_buffer_is_not_held():
    def refill():
        buffer = np.empty((100, 12))
        for batch in np.split(DATA["plain"], 30):
            buffer[:] = batch
            yield buffer

    assert_exact(truepca.fit(refill()), DATA["plain"])


@pytest.mark.parametrize("size", [50, 2000])
def test_memory_does_not_grow_with_the_rows(size):
    batch = correlated(size, 30)
    few, many = (
        peak_bytes(lambda n=n: truepca.fit(batch for _ in range(n)))[0] for n in (600, 3000)
    )
    assert many < few + 2**18  # Python's free lists of small objects take about that much to fill


def test_frames_are_aligned_by_name():
    frame = pd.DataFrame(DATA["plain"]).add_prefix("x")
    model = truepca.fit([frame[:1000], frame[1000:].iloc[:, ::-1]])
    assert model.columns == tuple(frame)
    assert_exact(model, DATA["plain"])


def test_weights_can_travel_with_the_batches():
    weights = np.arange(3000) % 3
    batches = map(truepca.Batch, np.split(DATA["plain"], 3), np.split(weights, 3))
    assert_exact(truepca.fit(batches), DATA["plain"], weights)


@pytest.mark.parametrize(
    ("batch", "complaint"),
    [(np.full((4, 12), np.nan), "missing"), (np.ones((4, 11)), "11 columns"), (np.ones(12), "2-D")],
)
def test_bad_batch_is_named(batch, complaint):
    with pytest.raises(DataError, match=f"batch 2 .* row 3000.*{complaint}"):
        truepca.fit([*np.split(DATA["plain"], 2), batch])


def test_too_many_weights_are_refused():
    with pytest.raises(DataError, match="3001 weights for 3000 rows"):
        truepca.fit(np.split(DATA["plain"], 2), sample_weight=np.ones(3001))


def test_an_iterator_can_be_verified_in_its_one_pass():
    assert truepca.fit(DATA["plain"]).verify(iter(np.split(DATA["plain"], 3))).ok


def test_a_stored_summary_holds_no_rows():
    stored = pickle.loads(pickle.dumps(Summary.of(Dense(DATA["plain"][:400]))))
    assert stored.factor_rows == 12
    np.testing.assert_allclose(
        stored.factor().T @ stored.factor(), 399 * np.cov(DATA["plain"][:400].T), atol=1e-10
    )


def test_names_that_first_appear_in_a_later_batch_are_matched():
    frame = pd.DataFrame(DATA["plain"]).add_prefix("x")
    batches = [DATA["plain"][:100], frame[100:1000], frame[1000:].iloc[:, ::-1]]
    assert_exact(truepca.fit(batches), DATA["plain"])


def test_iterable_that_runs_dry_is_not_taken_for_empty():
    class Once:
        batches = iter(np.split(DATA["plain"], 3))

        def __iter__(self):
            yield from self.batches

    with pytest.raises(DataError, match="3000 rows on one pass and 0 on the next"):
        truepca.PCA(2).fit_transform(Once())
