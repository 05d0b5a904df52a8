"""`truepca analyze --json` as a whole process: beside `fit`, and beside the usual script.

python -m benchmarks.analysis [CASE ...] [--folder DIR]
"""

import argparse
import compileall
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from sklearn.datasets import load_iris

import truepca
from benchmarks.timing import best_of_each, duration, print_row
from benchmarks.workloads import counts, dense

SCRIPT = """
import json, sys
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1]).select_dtypes("number")
pca = PCA(2).fit(StandardScaler().fit_transform(table))
print(json.dumps([pca.explained_variance_.tolist(), pca.components_.tolist()]))
"""

# name: (file, what writes it)
CASES = {
    "tall": ("1Mx100.npy", lambda path: np.save(path, dense(1_000_000, 100))),
    "wide": ("100x20k.npy", lambda path: np.save(path, dense(100, 20_000))),
    "mid": ("20kx2000.npy", lambda path: np.save(path, dense(20_000, 2000))),
    "sparse": ("100kx30k.npz", lambda path: sp.save_npz(path, counts(100_000, 30_000, 120), False)),
}


def beside_analyze(path, *other):
    """The seconds of `analyze` and of another process."""
    run = partial(subprocess.run, check=True, capture_output=True)
    commands = ["-m", "truepca", "analyze", path, "--json"], other
    return best_of_each([partial(run, [sys.executable, *map(str, c)]) for c in commands], 5)


def on_iris(folder):
    iris = load_iris(as_frame=True)
    path = folder / "iris.csv"
    iris.data.assign(species=iris.target_names[iris.target]).to_csv(path, index=False)
    ours, script = beside_analyze(path, "-c", SCRIPT, path)
    print_row(["iris.csv", duration(ours), "pandas and scikit-learn", *_beside(ours, script)])


def beside_fit(folder, name, write):
    path = folder / name
    if not path.exists():
        write(path)
    # Ten components and no model, so no limits: about the least that `fit` can be asked to do.
    ours, fit = beside_analyze(path, "-m", "truepca", "fit", path, "-k", 10, "--scale")
    print_row([name, duration(ours), "fit -k 10 --scale", *_beside(ours, fit)])


def _beside(ours, other):
    return duration(other), f"{ours / other:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["iris", *CASES])
    parser.add_argument("--folder", type=Path, help="keep the inputs here, and use them again")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(truepca.__file__).parent, quiet=1)
    print_row(["input", "analyze --json", "beside", "which takes", "ratio of times"], True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        for case in arguments.cases:
            on_iris(folder) if case == "iris" else beside_fit(folder, *CASES[case])


if __name__ == "__main__":
    main()
