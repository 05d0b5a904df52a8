"""Control limits for T² and Q, measured on rows that the fit has not seen.

The textbook limits assume Gaussian rows and known components. On real data they raise several
times as many false alarms as they promise.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from truepca import engine
from truepca.arrays import Array, Floats
from truepca.errors import OptionError
from truepca.model import Model
from truepca.model.limits import Limits
from truepca.sources.base import Source
from truepca.sources.dispatch import as_source
from truepca.stats.distances import has_residual, measure
from truepca.stats.influence import without_influence
from truepca.stats.rows import is_sparse
from truepca.stats.sample import Sample
from truepca.stats.tails import screening_limit, upper_quantile
from truepca.stats.undefined import Undefined

CONFIDENCE = 0.99
FEWEST_ROWS = 10
_FOLDS = 10
_REFITTED_CELLS = 2**21
_ROUNDING_MARGIN = 100


def fit_with_limits(
    fit: Callable[[Any], Model], data: Any, weights: Any = None, confidence: float = CONFIDENCE
) -> Model:
    """Call `fit` on a matrix or on `Batch`es, and add limits without another pass over them.

    A model of too few rows gets none.
    """
    check_confidence(confidence)
    sample = Sample()
    if hasattr(data, "shape"):
        model = fit(data)
        sample = sample_of(as_source(data, weights))
    else:
        model = fit(sample.watching(data))
    limits = limits_for(model, sample, confidence)
    return model if isinstance(limits, Undefined) else replace(model, limits=limits)


def check_confidence(confidence: float) -> None:
    if not 0.5 < confidence < 1:
        raise OptionError(f"confidence must be between 0.5 and 1, such as 0.99, not {confidence}.")


def sample_of(source: Source) -> Sample:
    sample = Sample()
    source.reduce(sample.add, max)
    return sample


def limits_for(model: Model, sample: Sample, confidence: float) -> Limits | Undefined:
    """The sample is of the rows that the model was fitted on."""
    if model.null.all():
        return Undefined("no_variance")
    if sample.seen < FEWEST_ROWS:
        return Undefined("too_few_rows", {"least": FEWEST_ROWS})
    rows, weights = sample.rows()
    folds = np.random.default_rng(0).permutation(len(weights)) % _FOLDS
    fitted = measure(model, rows)
    stored = rows.nnz * 8 if is_sparse(rows) else rows.size
    refits = len(weights) == sample.seen and stored <= _REFITTED_CELLS
    if refits:
        t2, q = _left_out(model, rows, weights, folds)
    else:
        t2, q = without_influence(model, rows, weights, fitted)

    def limits(new: Floats, own: Floats, least: float) -> tuple[float, float, float]:
        def without(fold: int) -> float:
            others = folds != fold
            return max(least, upper_quantile(new[others], weights[others], confidence))

        beyond = new > np.array([without(fold) for fold in range(_FOLDS)])[folds]
        for_own = max(least, screening_limit(own, weights, confidence))
        return without(-1), for_own, float(np.average(beyond, weights=weights))

    t2_limits = limits(t2, fitted.t2, np.finfo(float).eps)
    q_limits = limits(q, fitted.q, rounding_q(model)) if has_residual(model) else (None,) * 3
    return Limits(
        confidence,
        t2=t2_limits[0],
        q=q_limits[0],
        fitted_t2=t2_limits[1],
        fitted_q=q_limits[1],
        t2_rate=t2_limits[2],
        q_rate=q_limits[2],
        rows=len(weights),
        folds=_FOLDS if refits else 0,
    )


def rounding_q(model: Model) -> float:
    """A residual that rounding alone could leave."""
    level = max(float(model.null_level.max()) * model.n_columns, np.finfo(float).tiny)
    return _ROUNDING_MARGIN * level


def refit(model: Model, rows: Any, weights: Floats, n_components: int) -> Model:
    """The same kind of model, of some of the rows."""
    # Part of the weights may sum to less than ddof, though the whole did not.
    ddof = model.options.ddof * min(1, weights.sum() / len(weights))
    ddof = min(ddof, weights.sum() / 2)
    count = min(n_components, *rows.shape)
    options = replace(model.options, n_components=count, ddof=ddof)
    return engine.fit(rows, options, sample_weight=None if (weights == 1).all() else weights)


def _left_out(model: Model, rows: Any, weights: Floats, folds: Array) -> tuple[Floats, Floats]:
    """T² and Q of each row, under the model of the other folds."""
    t2, q = np.empty(len(folds)), np.empty(len(folds))
    count = int(np.count_nonzero(~model.null))
    for fold in range(_FOLDS):
        out = folds == fold
        _, t2[out], q[out] = measure(refit(model, rows[~out], weights[~out], count), rows[out])
    return t2, q
