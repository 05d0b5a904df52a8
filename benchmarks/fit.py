"""Fit each workload with truepca, scikit-learn's default and its fastest exact solver.

python -m benchmarks.fit [NAME ...] [--other-shapes]
"""

import argparse
from functools import partial

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.decomposition import PCA

import truepca
from benchmarks.timing import best_of_each, duration, geometric_mean, peak_bytes, print_row
from benchmarks.workloads import OTHER_SHAPES, WORKLOADS

SOLVER_SIZE_LIMIT = 4000  # past this side, scikit-learn's direct solvers take minutes


def true_eigenvalues(data, k):
    """From LAPACK in float64, or from ARPACK at full precision where the matrix is too large."""
    data = data.astype(np.float64)
    mean = data.mean(axis=0)
    if not sp.issparse(data):
        data -= mean
        mean = np.zeros_like(mean)
        if min(data.shape) <= SOLVER_SIZE_LIMIT:
            square = data.T @ data if len(data) > data.shape[1] else data @ data.T
            return np.linalg.eigvalsh(square)[::-1][:k] / (len(data) - 1)
    n, d = data.shape
    scatter = LinearOperator((d, d), lambda v: data.T @ (data @ v - mean @ v), dtype=np.float64)
    return np.sort(eigsh(scatter, k, return_eigenvectors=False))[::-1] / (n - 1)


def accuracy(fit, truth):
    """The largest relative error of an eigenvalue, and extra memory."""
    peak, values = peak_bytes(fit)
    return np.abs(values / truth - 1).max(), peak


def sklearn_eigenvalues(data, k, solver, widen=False):
    data = data.astype(np.float64) if widen else data
    return PCA(k, svd_solver=solver, random_state=0).fit(data).explained_variance_


def exact_solvers(data, k, truth):
    """scikit-learn's ways to meet the contract, converting to float64 if need be."""
    single = data.dtype == np.float32
    solvers = ["arpack"] if data.shape[1] > 1000 else []
    solvers += ["covariance_eigh"] if data.shape[1] <= SOLVER_SIZE_LIMIT else []
    for solver in solvers:
        for widen in (False, True)[: 1 + single]:
            fit = partial(sklearn_eigenvalues, data, k, solver, widen)
            found = accuracy(fit, truth)
            if found[0] <= (1e-5 if single else 1e-8):
                yield fit, (*found, solver + ", as float64" * widen)
                break


def cell(seconds, error, peak, solver=None):
    return f"{duration(seconds)}, {error:.0e}, {peak / 1e6:.0f} MB" + (
        f" ({solver})" if solver else ""
    )


def compare(name, make, k):
    data = make()
    truth = true_eigenvalues(data, k)
    fits = [lambda: truepca.fit(data, k).eigenvalues, partial(sklearn_eigenvalues, data, k, "auto")]
    entries = [(fit, accuracy(fit, truth)) for fit in fits] + list(exact_solvers(data, k, truth))
    times = best_of_each([fit for fit, _ in entries], 2 if sp.issparse(data) else 5)
    ours, default, *others = (
        (time, *facts) for time, (_, facts) in zip(times, entries, strict=True)
    )
    if default[1] <= (1e-5 if data.dtype == np.float32 else 1e-8):
        others.append((*default, "the default"))
    exact = min(others)
    gains = default[0] / ours[0], exact[0] / ours[0]
    shape = "{:,}×{:,}".format(*data.shape) + f" {data.dtype}, k={k}"
    print_row(
        [name, shape, cell(*ours), cell(*default), cell(*exact), *(f"{g:.2f}×" for g in gains)]
    )
    return gains


def chosen_workloads(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(WORKLOADS))
    parser.add_argument("--other-shapes", action="store_true", help="other sizes of each kind")
    arguments = parser.parse_args()
    workloads = OTHER_SHAPES if arguments.other_shapes else WORKLOADS
    return {name: workloads[name] for name in arguments.names or workloads}


def main():
    workloads = chosen_workloads(__doc__)
    print("Each cell: time, largest relative error of an eigenvalue, peak extra memory.\n")
    header = "input", "shape", "truepca", "scikit-learn's default", "its fastest exact solver"
    print_row([*header, "gain on default", "gain on exact"], is_header=True)
    gains = [compare(name, *job) for name, job in workloads.items()]
    means = (f"{geometric_mean(column):.2f}×" for column in zip(*gains, strict=True))
    print_row(["geometric mean", "", "", "", "", *means])


if __name__ == "__main__":
    main()
