"""What the reduction costs: how well the scores tell the groups apart, beside all the variables."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.stats.distances import measure
from truepca.stats.labelled import Labelled
from truepca.stats.limits import refit
from truepca.stats.rows import Standardised, is_sparse
from truepca.stats.scores import Groups
from truepca.stats.undefined import Undefined
from truepca.stats.variables import score_variances

MOST_GROUPS = 100
_FOLDS = 5
_MOST_ROWS, _FEWEST_ROWS, _MOST_CELLS = 3000, 500, 2**24  # an SVC's time grows as rows²
_EVERY_K_UP_TO = 10


@dataclass(frozen=True, eq=False)
class Classification:
    """The accuracy of scikit-learn's `SVC()` on the scores, as a share of the rows' weight."""

    training_accuracy: float
    cv_accuracy: float
    """With the kept components. The PCA is fitted again inside each fold."""
    all_variables: float
    """The cross-validated accuracy with no reduction."""
    baseline: float
    """The accuracy of always naming the largest group."""
    by_k: Labelled = field(repr=False)
    """The column "cv_accuracy" for each number of components tried."""
    folds: int
    rows: Array = field(repr=False)
    """The positions of the rows used: those with a group, or a sample of them if they are many."""
    predicted: Array = field(repr=False)
    """For those rows, the group (as in `Groups.codes`) named by the classifier trained on them."""
    _training: tuple[Floats, Array, Floats] = field(repr=False)

    def predict_plane(self, points: Floats) -> Array:
        """The group for each (PC1, PC2), by a classifier trained on those two alone.

        With one component, only the first column of `points` is read.
        """
        return np.asarray(self._plane.predict(points[:, : self._plane.n_features_in_]))

    @cached_property
    def _plane(self) -> Any:
        scores, labels, weights = self._training
        return _trained(scores[:, :2], labels, weights)


def classify(
    spectrum: Model, values: Any, weights: Floats, scores: Floats, groups: Groups
) -> Classification | Undefined:
    """`scores` are those of the kept components; `spectrum` says how many more can be tried."""
    usable = (groups.codes >= 0) & (weights > 0)
    sizes = np.bincount(groups.codes[usable])
    if (count := int(np.count_nonzero(sizes))) > MOST_GROUPS:
        return Undefined("many_groups", {"groups": count, "most": MOST_GROUPS})
    width = values.nnz // values.shape[0] if is_sparse(values) else values.shape[1]
    rows, folds = _stratified(groups.codes, usable, width)
    labels = groups.codes[rows]
    if np.count_nonzero(np.bincount(labels) >= 2) < 2:
        return Undefined("one_group")
    weights, kept = weights[rows] / weights[rows].mean(), scores.shape[1]
    counts = _counts_to_try(kept, int(np.count_nonzero(~spectrum.null)))
    right = _cross_validated(spectrum, values[rows], labels, weights, folds, counts)
    *by_k, all_variables = np.average(right, axis=1, weights=weights).tolist()
    training = scores[rows], labels, weights
    predicted = _trained(*training).predict(scores[rows])
    return Classification(
        training_accuracy=float(np.average(predicted == labels, weights=weights)),
        cv_accuracy=by_k[counts.index(kept)],
        all_variables=all_variables,
        baseline=float(np.bincount(labels, weights).max() / weights.sum()),
        by_k=Labelled("k", counts, {"cv_accuracy": by_k}),
        folds=int(folds.max()) + 1,
        rows=rows,
        predicted=predicted,
        _training=training,
    )


def _stratified(codes: Array, usable: Array, width: int) -> tuple[Array, Array]:
    """The rows to use and their folds, each with the groups in their true proportions."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(usable))
    rows = rows[np.argsort(codes[rows], kind="stable")]
    most = int(np.clip(_MOST_CELLS // max(width, 1), _FEWEST_ROWS, _MOST_ROWS))
    if len(rows) > most:
        rows = rows[np.arange(most) * len(rows) // most]
    order = np.argsort(rows)
    return rows[order], order % _FOLDS


def _counts_to_try(kept: int, rank: int) -> list[int]:
    further = [k for k in (15, 20, 30, 50) if k <= rank]
    return sorted({*range(1, min(rank, _EVERY_K_UP_TO) + 1), *further, kept})


def _cross_validated(
    spectrum: Model, values: Any, labels: Array, weights: Floats, folds: Array, counts: list[int]
) -> Array:
    """For each count and then for all the variables, whether each left-out row was named right."""
    right = np.empty((len(counts) + 1, len(labels)), bool)
    for fold in np.unique(folds):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        model = refit(spectrum, values[train], weights[train], counts[-1])
        scores, known = measure(model, values).scores, (labels[train], weights[train])
        if model.options.whiten:
            scores /= np.sqrt(score_variances(model))
        for place, k in enumerate(counts):
            named = _trained(scores[train, :k], *known).predict(scores[test, :k])
            right[place, test] = named == labels[test]
        kernel = _kernel(Standardised(model, values).gram(), train)
        named = _trained(kernel[train], *known, kernel="precomputed").predict(kernel[test])
        right[-1, test] = named == labels[test]
    return right


def _kernel(gram: Floats, train: Array) -> Floats:
    """`SVC()`'s own kernel against the training rows, from one matrix product however wide."""
    lengths = gram.diagonal()
    distances = lengths[:, None] + lengths[train] - 2 * gram[:, train]
    return np.asarray(np.exp(-np.maximum(distances, 0) / (lengths[train].mean() or 1)))


def _trained(features: Floats, labels: Array, weights: Floats, **settings: str) -> Any:
    from sklearn.svm import SVC

    return SVC(**settings).fit(features, labels, sample_weight=weights)
