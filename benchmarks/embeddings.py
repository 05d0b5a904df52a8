"""Float32 embeddings: beside one bare product, and beside faiss and Intel's extension if installed.

python -m benchmarks.embeddings [FILE.npy]
"""

import sys
from importlib.util import find_spec

import numpy as np
from sklearn.decomposition import PCA

import truepca
from benchmarks.fit import true_eigenvalues
from benchmarks.timing import best_of_each, duration, print_row
from benchmarks.workloads import WORKLOADS


def with_faiss(data, k):
    import faiss

    matrix = faiss.PCAMatrix(data.shape[1], k)
    matrix.max_points_per_d = len(data)  # or it would fit a sample
    matrix.train(data)
    return faiss.vector_to_array(matrix.eigenvalues)[:k] / (len(data) - 1)


def with_intel(data, k):
    from sklearnex.decomposition import PCA

    return PCA(k).fit(data).explained_variance_


def main():
    make, k = WORKLOADS["embeddings"]
    data = np.load(sys.argv[1]) if len(sys.argv) > 1 else make()
    truth = true_eigenvalues(data, k)
    jobs = {
        "`X.T @ X`": lambda: (data.T @ data, None)[1],
        "truepca `fit`": lambda: truepca.fit(data, k).eigenvalues,
        "scikit-learn `fit`": lambda: PCA(k).fit(data).explained_variance_,
        "truepca `fit_transform`": lambda: (truepca.PCA(k).fit_transform(data), None)[1],
        "scikit-learn `fit_transform`": lambda: (PCA(k).fit_transform(data), None)[1],
    }
    if find_spec("faiss"):
        jobs["faiss"] = lambda: with_faiss(data, k)
    if find_spec("sklearnex"):
        jobs["scikit-learn-intelex `fit`"] = lambda: with_intel(data, k)
    print_row(["{:,}×{:,}, k={}".format(*data.shape, k), "time", "error"], is_header=True)
    times = best_of_each(list(jobs.values()), 7)
    for (name, job), time in zip(jobs.items(), times, strict=True):
        values = job()
        error = "" if values is None else f"{np.abs(values / truth - 1).max():.0e}"
        print_row([name, duration(time), error])


if __name__ == "__main__":
    main()
