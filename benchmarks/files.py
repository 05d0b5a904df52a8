"""Whole processes on CSV files: truepca against a pandas and scikit-learn script.

    python -m benchmarks.files [--megabytes 500] [--folder FOLDER] [--only JOB] [--no-peer]

`--megabytes 5000 --no-peer` shows that memory does not grow. It needs a POSIX system.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

import truepca
from benchmarks.timing import duration, print_row

COLUMNS, COMPONENTS = 50, 10
TRUEPCA = [sys.executable, "-m", "truepca"]
PEER = """
import sys
import pandas as pd
from sklearn.decomposition import PCA

values = pd.read_csv(sys.argv[1]).select_dtypes("number")
pca = PCA(int(sys.argv[2])).fit(values)
print(pca.explained_variance_)
if sys.argv[3:]:
    pd.DataFrame(pca.transform(values)).to_csv(sys.argv[3], index=False)
"""


def write_inputs(large: Path, iris: Path, megabytes: int) -> None:
    import numpy as np
    import polars as pl
    from sklearn.datasets import load_iris

    data = load_iris(as_frame=True)
    data.data.assign(species=data.target_names[data.target]).to_csv(iris, index=False)
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(COLUMNS, COLUMNS))
    with large.open("wb") as file:
        while (size := large.stat().st_size) < megabytes * 10**6:
            rows = pl.DataFrame(rng.normal(size=(10_000, COLUMNS)) @ mixing)
            file.write(rows.write_csv(include_header=not size, float_precision=6).encode())


def measure(commands: list[list[object]]) -> tuple[float, float]:
    """The seconds that some commands take in a row, and the most megabytes that any one holds."""
    start, peak = time.perf_counter(), 0
    for command in commands:
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"This failed: {command}")
        peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
    return time.perf_counter() - start, peak / 1e6


def compare(folder: Path, options: argparse.Namespace) -> None:
    large, iris = folder / f"{options.megabytes}MB.csv", folder / "iris.csv"
    if not large.exists():
        # In a process of its own: a child's peak memory starts from its parent's.
        writer = get_context("spawn").Process(
            target=write_inputs, args=(large, iris, options.megabytes)
        )
        writer.start()
        writer.join()
    model, scores, peer = folder / "model.npz", folder / "scores.csv", [sys.executable, "-c", PEER]
    fit = [*TRUEPCA, "fit", large, "-k", COMPONENTS, "-o", model]
    transform = [*TRUEPCA, "transform", model, large, "-o", scores]
    jobs = {
        "fit": ([fit], [*peer, large, COMPONENTS]),
        "fit+transform": ([fit, transform], [*peer, large, COMPONENTS, scores]),
        "iris": ([[*TRUEPCA, "analyze", iris, "--json"]], [*peer, iris, 2]),
    }
    print_row(["job", "truepca", "memory", "script", "memory", "speed-up"], is_header=True)
    for name in options.only or jobs:
        ours, theirs = jobs[name]
        sides = [ours] if options.no_peer else [ours, [theirs]]
        rounds = [[measure(side) for side in sides] for _ in range(options.repeats)]
        best = [min(side) for side in zip(*rounds, strict=True)]
        cells = [name]
        for seconds, memory in best:
            cells += [duration(seconds), f"{memory:.0f} MB"]
        if not options.no_peer:
            cells.append(f"{best[1][0] / best[0][0]:.1f}×")
        print_row(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    parser.add_argument("--folder", type=Path, help="keeps the inputs between runs")
    parser.add_argument("--only", action="append", choices=["fit", "fit+transform", "iris"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    compileall.compile_dir(Path(truepca.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        compare(options.folder or Path(scratch), options)


if __name__ == "__main__":
    main()
