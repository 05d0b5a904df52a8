"""Each feature through each interface and container, beside what a user would do instead.

python -m benchmarks.doors [spectra] [containers] [features]

In `spectra` the peer is the quickest solver of scikit-learn that meets the contract.
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import scipy.sparse as sp
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import truepca
from benchmarks.timing import best_of_each, best_seconds, duration, print_row
from benchmarks.workloads import counts, dense


def noise(rows, columns, dtype="f8"):
    return np.random.default_rng(2).standard_normal((rows, columns), dtype)


def steep(rows, columns):
    rotation = np.linalg.qr(noise(columns, columns)).Q
    return noise(rows, columns) * np.logspace(0, -5, columns) @ rotation


def exact_peer(data, k):
    """scikit-learn's quickest solver whose eigenvalues meet the contract."""
    truth = truepca.fit(data, k).eigenvalues  # the tests hold these to LAPACK's
    allowed = (1e-5 if data.dtype == np.float32 else 1e-8) * np.maximum(truth, 1e-12 * truth[0])
    iterative = ["arpack"] if isinstance(k, int) and k < min(data.shape) / 10 else []
    direct = ["covariance_eigh"] if data.shape[1] <= min(3000, data.shape[0]) else []
    peers = []
    for solver in dict.fromkeys(direct + iterative * (not direct or data.shape[1] > 500)):
        for dtype in dict.fromkeys([data.dtype, np.dtype("f8")]):
            fit = partial(fit_as, data, dtype, k, solver)
            found = fit().explained_variance_
            if len(found) == len(truth) and (np.abs(found - truth) <= allowed).all():
                peers.append((best_seconds(fit, 1), fit))
                break
    return (
        min(peers, key=lambda peer: peer[0])[1]
        if peers
        else partial(fit_as, data, data.dtype, k, "full")
    )


def fit_as(data, dtype, k, solver):
    return PCA(k, svd_solver=solver, random_state=0).fit(data.astype(dtype, copy=False))


def spectra():
    inputs = {
        "noise": (noise, [(300_000, 37), (30_000, 450), (2500, 1300), (250, 9000)]),
        "noise, float32": (
            partial(noise, dtype="f4"),
            [(300_000, 90), (40_000, 600), (2500, 1300)],
        ),
        "1/i": (dense, [(100, 30), (10_000_000, 3), (9000, 330), (700, 700)]),
        "1/i, float32": (partial(dense, dtype="f4"), [(400_000, 48), (50_000, 384)]),
        "ill-conditioned": (steep, [(100_000, 60)]),
    }
    for name, (make, shapes) in inputs.items():
        for shape in shapes:
            data = make(*shape)
            for k in (1, max(2, min(shape) // 15), 0.9, None):
                yield (
                    f"fit {name} {shape}, k={k}",
                    partial(truepca.fit, data, k),
                    exact_peer(data, k),
                )


def containers():
    for shape in ((100, 8), (20_000, 45), (700_000, 45), (30_000, 500), (200, 12_000)):
        values, names = dense(*shape), [f"x{i}" for i in range(shape[1])]
        holders = {
            "C array": values,
            "Fortran array": np.asfortranarray(values),
            "pandas": pd.DataFrame(np.asfortranarray(values), columns=names),
            "pandas, mixed types": pd.DataFrame(values, columns=names).astype({"x1": int}),
            "Polars": pl.DataFrame(dict(zip(names, values.T.copy(), strict=True))),
        }
        for holder, data in holders.items():
            yield (
                f"`PCA.fit_transform` {holder} {shape}",
                partial(truepca.PCA(5).fit_transform, data),
                partial(PCA(5).fit_transform, data),
            )
    tall = (3000, 400, 10), (200_000, 150, 8), (20_000, 6000, 50)
    for shape in (*tall, (800, 40_000, 300), (11_000, 130_000, 160)):
        data = counts(*shape)
        for holder, k in ((data, 1), (data, 20), (sp.csc_array(data), 20)):
            job = f"`PCA.fit_transform` {holder.format} {shape[:2]}, k={k}"
            yield (
                job,
                partial(truepca.PCA(k).fit_transform, holder),
                partial(PCA(k).fit_transform, holder),
            )


def features():
    for shape in ((3000, 20), (500_000, 60), (25_000, 600)):
        data, k = dense(*shape), shape[1] // 6
        weights = np.arange(len(data)) % 5
        holed = np.where(np.random.default_rng(0).random(shape) < 0.05, np.nan, data)
        model, peer = truepca.PCA(k).fit(data), PCA(k).fit(data)
        whole, whole_peer = truepca.PCA().fit(data), PCA().fit(data)
        scores = model.transform(data)
        jobs = {
            "transform": (partial(model.transform, data), partial(peer.transform, data)),
            "transform, all kept": (
                partial(whole.transform, data),
                partial(whole_peer.transform, data),
            ),
            "reconstruct": (
                partial(model.inverse_transform, scores),
                partial(peer.inverse_transform, scores),
            ),
            "score": (partial(model.score, data), partial(peer.score, data)),
            "verify": (
                partial(model.model_.verify, data),
                lambda d=data, m=model: np.cov(d.T) @ m.components_.T,
            ),
            "weights": (
                partial(truepca.fit, data, k, sample_weight=weights),
                lambda d=data, w=weights: np.linalg.eigh(np.cov(d.T, fweights=w)),
            ),
            "scaling": (
                partial(truepca.fit, data, k, scale=True),
                partial(make_pipeline(StandardScaler(), PCA(k)).fit, data),
            ),
            "missing cells, against filling with the mean": (
                partial(truepca.PCA(k, missing="impute").fit_transform, holed),
                partial(make_pipeline(SimpleImputer(), PCA(k)).fit_transform, holed),
            ),
        }
        for name, (ours, theirs) in jobs.items():
            yield f"{name} {shape}", ours, theirs


def main():
    groups = {"spectra": spectra, "containers": containers, "features": features}
    print_row(["job", "truepca", "peer", "gain"], is_header=True)
    for group in sys.argv[1:] or groups:
        for job, ours, theirs in groups[group]():
            times = best_of_each([ours, theirs], 3)
            print_row([job, *map(duration, times), f"{times[1] / times[0]:.2f}×"])


if __name__ == "__main__":
    main()
