"""Fit data that is already on a CUDA GPU, beside PyTorch's and scikit-learn's PCA there.

python -m benchmarks.gpu [NAME ...] [--other-shapes]
"""

import os

os.environ["SCIPY_ARRAY_API"] = "1"  # scikit-learn's array API mode needs it before SciPy loads

from functools import partial

import torch
from sklearn import config_context
from sklearn.decomposition import PCA

import truepca
from benchmarks.fit import accuracy, chosen_workloads, true_eigenvalues
from benchmarks.timing import best_of_each, duration, geometric_mean, print_row

SPARSE = "cells", "text"


def floating(data):
    return data if data.is_floating_point() else data.float()


def with_truepca(data, k):
    return truepca.fit(data, k).eigenvalues


def with_lowrank(data, k):
    singular_values = torch.pca_lowrank(floating(data), q=k)[1]
    return (singular_values**2 / (len(data) - 1)).cpu().numpy()


def with_sklearn(data, k):
    with config_context(array_api_dispatch=True):
        pca = PCA(k, power_iteration_normalizer="QR", random_state=0).fit(floating(data))
    return pca.explained_variance_.cpu().numpy()


def compare(name, make, k):
    values = make()
    truth, data = true_eigenvalues(values, k), torch.from_numpy(values).cuda()
    # Each brings its eigenvalues to the host, which waits for the GPU.
    fits = [partial(fit, data, k) for fit in (with_truepca, with_lowrank, with_sklearn)]
    errors = [accuracy(fit, truth)[0] for fit in fits]
    times = best_of_each(fits, 3)
    cells = (f"{duration(time)}, {error:.0e}" for time, error in zip(times, errors, strict=True))
    gain = min(times[1:]) / times[0]
    print_row([name, *cells, f"{gain:.2f}×"])
    return gain


def main():
    workloads = chosen_workloads(__doc__)
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name()}. Each cell: time, largest error of an eigenvalue.\n")
    header = "input", "truepca", "`torch.pca_lowrank`", "scikit-learn", "gain on the faster"
    print_row(header, is_header=True)
    gains = [compare(name, *job) for name, job in workloads.items() if name not in SPARSE]
    print_row(["geometric mean", "", "", "", f"{geometric_mean(gains):.2f}×"])


if __name__ == "__main__":
    main()
