"""Control limits for T² and Q, measured on rows that the fit has not seen.

The textbook limits assume Gaussian rows and known components. On real data they raise several
times as many false alarms as they promise.
"""

from collections.abc import Callable
from dataclasses import replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from truepca import engine
from truepca.arrays import Array, Floats
from truepca.contract import EPSILON
from truepca.errors import OptionError
from truepca.model import Model
from truepca.model.limits import Limits
from truepca.sources.dispatch import as_source
from truepca.stats.distances import Distances, has_residual, measure, stacked_fields
from truepca.stats.influence import Influence
from truepca.stats.rows import dense, has_gaps, is_sparse
from truepca.stats.sample import Sample, sample_of
from truepca.stats.tails import screening_limit, upper_quantile
from truepca.stats.undefined import Undefined

CONFIDENCE = 0.99
FEWEST_ROWS = 10
_FOLDS = 10
_REFITTED_CELLS = 2**21
_STRONG_PULL = 0.05
_ENOUGH_LEFT_OUT = 2000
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


def limits_for(model: Model, sample: Sample, confidence: float) -> Limits | Undefined:
    """The sample is of the rows that the model was fitted on."""
    if model.null.all():
        return Undefined("no_variance")
    if sample.seen < FEWEST_ROWS:
        return Undefined("too_few_rows", {"least": FEWEST_ROWS})
    rows, weights = sample.rows()
    fitted = measure(model, rows)
    new = _left_out(model, sample, fitted)

    def limits(left_out: _Weighted, own: Floats, least: float) -> tuple[float, float, float]:
        limit, rate = _limit_and_rate(*left_out, confidence, least)
        return limit, max(least, screening_limit(own, weights, confidence)), rate

    t2, fitted_t2, t2_rate = limits(new.t2, fitted.t2, EPSILON)
    q, fitted_q, q_rate = (
        limits(new.q, fitted.q, rounding_q(model)) if has_residual(model) else (None, None, None)
    )
    count = len(new.t2.values)
    return Limits(confidence, t2, q, fitted_t2, fitted_q, t2_rate, q_rate, count, new.folds)


def _limit_and_rate(
    values: Floats, weights: Floats, confidence: float, least: float
) -> tuple[float, float]:
    """The rate holds each tenth of the rows to the limit that the other nine would set."""

    def limit(among: Array) -> float:
        return max(least, upper_quantile(values[among], weights[among], confidence))

    folds = _folds(len(values))
    beyond = values > np.array([limit(folds != fold) for fold in range(_FOLDS)])[folds]
    return limit(folds >= 0), float(np.average(beyond, weights=weights))


def _folds(n_rows: int) -> Array:
    return np.random.default_rng(0).permutation(n_rows) % _FOLDS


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
    if options.missing != "raise" and has_gaps(rows):
        rows = _with_every_column(rows, model.mean)
    return engine.fit(rows, options, sample_weight=None if (weights == 1).all() else weights)


def _with_every_column(rows: Any, means: Floats) -> Any:
    """A column whose few values are all in other rows becomes a constant."""
    if is_sparse(rows):
        gaps = np.bincount(rows.indices[np.isnan(rows.data)], minlength=len(means))
    else:
        gaps = np.count_nonzero(np.isnan(rows), axis=0)
    unseen = gaps == rows.shape[0]
    return np.where(unseen, means.astype(rows.dtype), dense(rows)) if unseen.any() else rows


class _Weighted(NamedTuple):
    values: Floats
    weights: Floats


class _LeftOut(NamedTuple):
    t2: _Weighted
    q: _Weighted
    folds: int


def _left_out(model: Model, sample: Sample, fitted: Distances) -> _LeftOut:
    """Only whole data is fitted again: a sample would give a worse model than this one."""
    rows, weights = sample.rows()
    is_whole = len(weights) == sample.seen
    if is_whole and (rows.nnz * 8 if is_sparse(rows) else rows.size) <= _REFITTED_CELLS:
        return _refitted(model, rows, weights, _FOLDS)
    influence = Influence(model, rows, weights, fitted)
    t2, q = (_Weighted(values, weights) for values in influence.removed())
    # The formula misjudges T² along components that are mostly noise.
    if influence.pull.max() <= _STRONG_PULL or (whole := sample.whole()) is None:
        return _LeftOut(t2, q, 0)
    found = _refitted(model, *whole, min(ceil(_FOLDS * _ENOUGH_LEFT_OUT / sample.seen), _FOLDS))
    # Q of sparse rows comes in steps, one for each rare cell, which a tenth fewer rows would move.
    return found._replace(q=q) if is_sparse(rows) else found


def _refitted(model: Model, rows: Any, weights: Floats, count: int) -> _LeftOut:
    """T² and Q of the rows of the first `count` folds, each under the model of all other rows."""
    folds, rank = _folds(len(weights)), int(np.count_nonzero(~model.null))
    parts = []
    for out in (folds == fold for fold in range(count)):
        _, t2, q = measure(refit(model, rows[~out], weights[~out], rank), rows[out])
        parts.append((t2, q, weights[out]))
    t2, q, weights = stacked_fields(parts)
    return _LeftOut(_Weighted(t2, weights), _Weighted(q, weights), count)
