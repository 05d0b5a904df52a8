"""Time and extra memory at the benchmark's sizes, and with ten times the rows or columns.

python -m benchmarks.growth

The larger input repeats the smaller. Dense ones are memory maps in a temporary folder (8 GB).
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import truepca
from benchmarks.timing import best_seconds, duration, peak_bytes, print_row
from benchmarks.workloads import WORKLOADS


def tenfold(data, path):
    if sp.issparse(data):
        return sp.vstack([data] * 10, format="csr")
    axis = int(data.shape[1] > data.shape[0])
    shape = (data.shape[0] * (1 if axis else 10), data.shape[1] * (10 if axis else 1))
    larger = np.lib.format.open_memmap(path, "w+", data.dtype, shape)
    for part in np.split(larger, 10, axis):
        part[:] = data
    larger.flush()  # or the disk would be busy during the timing
    return larger


def main():
    print_row(["input", "time, extra memory", "ten times as large", "growth of time"], True)
    for name in ("tall", "pixels", "wide", "square", "cells"):
        make, k = WORKLOADS[name]
        data, results = make(), []
        with tempfile.TemporaryDirectory() as folder:
            for values in (data, tenfold(data, Path(folder) / "larger.npy")):
                fit = partial(truepca.fit, values, k)
                peak, _ = peak_bytes(fit)
                results.append((best_seconds(fit, 1), peak))
        cells = (f"{duration(time)}, {peak / 1e6:.0f} MB" for time, peak in results)
        print_row([name, *cells, f"{results[1][0] / results[0][0]:.1f}×"])


if __name__ == "__main__":
    main()
