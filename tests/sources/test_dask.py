import os

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import truepca
from tests.exactness import assert_exact, correlated, fit_with
from truepca.errors import DataError

DATA = correlated(12_000, 20) + 1e6


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster


@pytest.fixture
def on_cluster(cluster):
    with Client(cluster) as client:
        yield client
        client.wait_for_workers(2, timeout=60)  # a killed worker is back before anything closes


def test_transform_is_lazy():
    def refuse(block):
        raise RuntimeError("computed")

    lazy = da.from_array(DATA, chunks=(3000, 20)).map_blocks(refuse, meta=DATA[:0])
    scores = truepca.fit(DATA, 3).transform(lazy)
    assert scores.shape == (12_000, 3)
    with pytest.raises(RuntimeError, match="computed"):
        scores.compute()


def test_filtered_rows_with_lazy_weights():
    frame = pd.DataFrame(DATA).add_prefix("x").assign(w=np.arange(12_000) // 1500 - 3)
    lazy = dd.from_pandas(frame, npartitions=6)
    lazy, kept = lazy[lazy["w"] >= 0], frame[4500:]
    model = truepca.fit(lazy.drop(columns="w"), 3, sample_weight=lazy["w"])
    assert_exact(model, DATA[4500:], kept["w"])


def test_bad_block_is_named():
    holed = DATA.copy()
    holed[9001, 4] = np.nan
    with pytest.raises(DataError, match=r"batch 3 .* row 1, column 4"):
        truepca.fit(da.from_array(holed, chunks=(3000, 20)))


def test_many_columns_go_to_krylov():
    rng = np.random.default_rng(0)
    data = (rng.standard_normal((9000, 3), np.float32) * np.float32([3, 2, 1])) @ rng.random(
        (3, 9000), np.float32
    )
    model = truepca.fit(da.from_array(data, chunks=(3000, -1), name=False), 2)
    assert model.solver == "krylov"
    assert model.verify(data).ok


def test_on_a_cluster_only_summaries_travel(on_cluster):
    lazy = da.random.default_rng(0).normal(1e6, 1, (400_000, 20), chunks=(25_000, 20))

    def received():
        return sum(
            on_cluster.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()
        )

    before = received()
    model = truepca.fit(lazy, 3)
    assert 0 < received() - before < 0.01 * lazy.nbytes
    assert_exact(model, lazy.compute(scheduler="synchronous"))


def test_krylov_on_a_cluster(on_cluster):
    assert_exact(fit_with("krylov", da.from_array(DATA, chunks=(3000, 20)), 3), DATA)


def test_worker_killed_mid_fit(on_cluster, tmp_path):
    marker = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id[0] == 7 and not marker.exists():
            marker.touch()
            os._exit(1)
        return block

    lazy = da.from_array(DATA, chunks=(1000, 20)).map_blocks(die_once, meta=DATA[:0])
    assert_exact(truepca.fit(lazy, 3), DATA)
    assert marker.exists()
