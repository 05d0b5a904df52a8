"""Batches, Dask and missing cells, each beside its peer.

python -m benchmarks.scale [batches] [dask] [missing]
"""

import os
import sys
from pathlib import Path

import numpy as np

import truepca
from benchmarks.timing import best_of_each, best_seconds, duration, peak_bytes, print_row
from benchmarks.workloads import WORKLOADS


def compare(job, ours, peer_name, peer, truth=None):
    cells, seconds = [], best_of_each([ours, peer], 3)
    for run, time in zip((ours, peer), seconds, strict=True):
        error = "" if truth is None else f", {np.abs(run() / truth - 1).max():.0e}"
        cells.append(duration(time) + error)
    print_row([job, cells[0], f"{peer_name}: {cells[1]}", f"{seconds[1] / seconds[0]:.1f}×"])


def tall():
    make, k = WORKLOADS["tall"]
    data = make()
    return data, k, np.linalg.eigvalsh(np.cov(data.T))[::-1][:k]


def batches():
    from sklearn.decomposition import IncrementalPCA

    data, k, truth = tall()
    parts = np.split(data, len(data) // 10_000)

    def stream(times=1):
        return truepca.fit((part for _ in range(times) for part in parts), k).eigenvalues

    def one_by_one(estimator):
        for part in parts:
            estimator.partial_fit(part)
        return estimator.explained_variance_

    for job, ours in (("`fit`", stream), ("`partial_fit`", lambda: one_by_one(truepca.PCA(k)))):
        job = f"tall in batches of 10,000, {job}"
        compare(job, ours, "IncrementalPCA", lambda: one_by_one(IncrementalPCA(k)), truth)
    once, tenfold = (
        (best_seconds(lambda n=n: stream(n)), peak_bytes(lambda n=n: stream(n))[0]) for n in (1, 10)
    )
    growth = (
        f"{tenfold[0] / once[0]:.1f}× the time; {once[1] / 1e6:.1f} to {tenfold[1] / 1e6:.1f} MB"
    )
    print_row(["ten times the rows, in batches", growth, "", ""])


def dask():
    import dask.array as da
    from dask_ml.decomposition import PCA

    data, k, truth = tall()
    lazy = da.from_array(data, chunks=(100_000, -1), name=False)
    compare(
        "tall as a Dask array",
        lambda: truepca.fit(lazy, k).eigenvalues,
        'dask-ml, `svd_solver="full"`',
        lambda: PCA(k, svd_solver="full").fit(lazy).explained_variance_,
        truth,
    )


def missing():
    from statsmodels.multivariate.pca import PCA

    if "TRUEPCA_TEST_DATA" not in os.environ:
        print("Set TRUEPCA_TEST_DATA to a folder with secom.data, to time missing cells.")
        return
    data = np.loadtxt(Path(os.environ["TRUEPCA_TEST_DATA"]) / "secom.data")
    varying = data[:, np.nanstd(data, axis=0) > 0]  # statsmodels refuses constant columns
    compare(
        "SECOM, k=10, fit and fill",
        lambda: truepca.fit(data, 10, scale=True, missing="impute").impute(data),
        "statsmodels, `fill-em`",
        lambda: PCA(varying, ncomp=10, missing="fill-em"),
    )


if __name__ == "__main__":
    print_row(["job", "truepca (time, error)", "peer", "gain"], is_header=True)
    jobs = {"batches": batches, "dask": dask, "missing": missing}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
