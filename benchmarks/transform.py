"""Transform, and whole small jobs, beside scikit-learn.

python -m benchmarks.transform
"""

from functools import partial

from sklearn.datasets import load_iris
from sklearn.decomposition import PCA

import truepca
from benchmarks.timing import best_of_each, duration, print_row
from benchmarks.workloads import WORKLOADS, dense


def compare(job, ours, theirs):
    times = best_of_each([ours, theirs], 3)
    print_row([job, *map(duration, times), f"{times[1] / times[0]:.2f}×"])


def main():
    print_row(["job", "truepca", "scikit-learn", "gain"], is_header=True)
    iris = load_iris().data

    def peer():
        return PCA(2).fit_transform(iris)

    compare("Iris, `fit` then `transform`", lambda: truepca.fit(iris, 2).transform(iris), peer)
    compare("Iris, `PCA.fit_transform`", lambda: truepca.PCA(2).fit_transform(iris), peer)
    for dtype in ("float64", "float32"):
        data = dense(8000, 768, dtype)
        ours, theirs = truepca.fit(data, 64), PCA(64).fit(data)
        job = f"one {dtype} row, 768 to 64"
        compare(job, partial(ours.transform, data[:1]), partial(theirs.transform, data[:1]))
    for name in ("narrow", "tall", "tall32", "embeddings", "pixels", "mid"):
        make, k = WORKLOADS[name]
        data = make()
        ours, theirs = truepca.fit(data, k), PCA(k, svd_solver="covariance_eigh").fit(data)
        compare(f"transform {name}", partial(ours.transform, data), partial(theirs.transform, data))


if __name__ == "__main__":
    main()
