"""Fit, verify, transform and reconstruct real data, from Python and as whole commands.

python -m benchmarks.real
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_iris, load_sample_image
from sklearn.decomposition import PCA
from sklearn.feature_extraction.image import extract_patches_2d

import truepca
from benchmarks.timing import best_seconds, duration, print_row


def inputs(folder):
    """A name, the values, k, and the file with its reading options."""
    patches = extract_patches_2d(load_sample_image("china.jpg"), (8, 8)).reshape(-1, 192)
    np.save(folder / "patches.npy", patches)
    yield "china.jpg patches", patches, 20, [folder / "patches.npy"]
    if "TRUEPCA_TEST_DATA" in os.environ:
        path = Path(os.environ["TRUEPCA_TEST_DATA"]).resolve() / "airway_scaledcounts.csv"
        yield "airway counts", pl.read_csv(path)[:, 1:].to_numpy().T, 4, [path, "--transpose"]
    pl.DataFrame(load_iris().data).write_csv(folder / "iris.csv")
    yield "Iris", load_iris().data, 2, [folder / "iris.csv"]


def main():
    steps = "fit", "verify", "transform", "reconstruct"
    print_row(["input", "through", *steps, "scikit-learn's fit"], is_header=True)
    with tempfile.TemporaryDirectory() as folder:
        for name, data, k, file in inputs(Path(folder)):
            model = truepca.fit(data, k)
            assert model.verify(data).ok
            calls = (
                partial(truepca.fit, data, k),
                partial(model.verify, data),
                partial(model.transform, data),
                partial(model.reconstruct, model.transform(data)),
                partial(PCA(k).fit, data),
            )
            label = "{}, {:,}×{:,}, k={}".format(name, *data.shape, k)
            print_row([label, "Python", *(duration(best_seconds(call)) for call in calls)])
            commands = (
                ["fit", *file, "-k", str(k), "-o", "m.npz"],
                ["verify", "m.npz", *file],
                ["transform", "m.npz", *file, "-o", "scores.npy"],
                ["reconstruct", "m.npz", "scores.npy", "-o", "rebuilt.npy"],
            )
            run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
            times = (
                best_seconds(partial(run, [sys.executable, "-m", "truepca", *c])) for c in commands
            )
            print_row(["", "commands", *map(duration, times), ""])


if __name__ == "__main__":
    main()
