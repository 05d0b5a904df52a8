"""From data to a model: view the data, plan, solve, keep k."""

from functools import partial
from typing import Any

import numpy as np

from truepca import selection
from truepca.arrays import Floats
from truepca.contract import null_level, orient
from truepca.errors import ConvergenceError, DataError, OptionError
from truepca.memory import ALWAYS_AVAILABLE, require_memory, usable_memory
from truepca.model import Model
from truepca.options import Options, ProgressCallback
from truepca.plan import Job, Plan, is_small, plan
from truepca.solvers import covariance, gram, krylov, svd
from truepca.solvers.base import GaveUpError, Request, Spectrum
from truepca.sources import checks
from truepca.sources.base import Label, Source
from truepca.sources.dispatch import as_source
from truepca.sources.summary import Summary
from truepca.sources.tiled import Tiled
from truepca.sources.view import View

SOLVERS = {
    "svd": svd.solve,
    "covariance": covariance.solve,
    "gram": gram.solve,
    "krylov": krylov.solve,
}
_SVD = Plan("svd")


@np.errstate(all="ignore")  # overflow and NaN are found in the results, and named there
def fit(
    data: Any,
    options: Options,
    *,
    sample_weight: Any = None,
    columns: tuple[Label, ...] | None = None,
    progress: ProgressCallback | None = None,
    route: Plan | None = None,
) -> Model:
    """`columns` names the columns of data that has no names. `route` overrides the plan."""
    source = as_source(data, sample_weight)
    source.progress = progress
    if columns is not None:
        if len(columns) != source.n_columns:
            raise DataError(f"There are {len(columns)} names for {source.n_columns} columns.")
        source.columns = tuple(columns)
    if isinstance(source, Tiled):
        checks.check_divisor(source.n_rows, source.weight, options.ddof)
        return _fit_view(View(source, options), source.n_rows, route)
    return _fit_parts(source, options, route)


@np.errstate(all="ignore")
def fit_summary(summary: Summary, options: Options, columns: tuple[Label, ...] | None) -> Model:
    return _fit_view(View.of_summary(summary, options, columns), summary.moments.n_rows, None)


def _fit_parts(source: Source, options: Options, route: Plan | None) -> Model:
    """One pass into a summary, unless it is too large or slow and the data can be read again."""
    view = View(source, options)
    _count(options, source.n_columns, source.n_columns)
    if route is None and source.rereadable and source.n_columns > source.summarise_up_to:
        n_rows = view.columns.n_rows
        job = Job(
            n_rows, source.n_columns, _count(options, n_rows, source.n_columns), in_parts=True
        )
        route = plan(job._replace(sparse_entries=source.sparse_entries(n_rows)), usable_memory())
    if route is not None and route.solver == "krylov":
        try:
            return _fit_view(view, view.columns.n_rows, route._replace(fallback=None))
        except ConvergenceError:
            if route.fallback is None:
                raise
    return fit_summary(source.reduce(Summary.of, Summary.merge), options, source.columns)


def _fit_view(view: View, n_rows: int, route: Plan | None) -> Model:
    count = _count(view.options, n_rows, view.source.n_columns)
    route = route or _plan_for(view, count)
    needed = partial(_needed, view, count)
    request = Request(count, needed, route.most_products, route.most_pairs)
    solver = route.solver
    try:
        spectrum = SOLVERS[solver](view, request)
    except GaveUpError:
        if route.fallback is None:
            raise ConvergenceError(
                "The eigenvalues lie too close together to find that many exactly, and a direct "
                "solver would not fit in memory. Ask for a smaller count of components."
            ) from None
        solver = route.fallback
        spectrum = SOLVERS[solver](view, request)
    kept = _kept(view, spectrum) if _is_rule(view.options) else count
    return _model(view, spectrum, kept or 1, solver)


def _plan_for(view: View, count: int | None) -> Plan:
    source: Any = view.source
    if is_small(source.n_rows, source.n_columns):
        return _SVD
    job = Job(
        source.n_rows,
        source.n_columns,
        count,
        source.sparse_entries(source.n_rows),
        source.multiplies_in_single and (not view.precision.is_double or source.holds_bytes),
    )
    is_modest = 64 * source.n_rows * source.n_columns < ALWAYS_AVAILABLE
    return plan(job, ALWAYS_AVAILABLE if is_modest else usable_memory())


def _is_rule(options: Options) -> bool:
    return isinstance(options.n_components, float | str)


def _count(options: Options, n_rows: int, n_columns: int) -> int | None:
    """How many pairs the solver must find, if that can be known before it starts."""
    choice, most = options.n_components, min(n_rows, n_columns)
    if type(choice) is int:
        if choice > most:
            limit = f"{n_columns} column(s)" if most == n_columns else f"{n_rows} row(s)"
            raise OptionError(
                f"n_components={choice} is too many: data with {limit} has at most {most} "
                f"(n_features={n_columns})."
            )
        return choice
    if choice == "mle" and n_rows < n_columns:
        raise OptionError(
            f"n_components='mle' needs at least as many rows ({n_rows}) as columns ({n_columns}). "
            "Use 'auto', a fraction or a count."
        )
    return most if choice in (None, "mle", 1.0) else None


def _needed(view: View, count: int | None, values: Floats) -> int:
    """How many pairs the request takes; more than `len(values)` if those do not settle it."""
    if count is not None:
        return count
    choice, total = view.options.n_components, view.columns.total_variance
    if isinstance(choice, float):
        return selection.for_fraction(values, total, choice)
    standing_out = selection.kaiser(values, total, view.width)
    return max(1, standing_out + (standing_out == len(values)))


def _kept(view: View, spectrum: Spectrum) -> int:
    """The count that a rule arrives at. No rule keeps a null component."""
    values, vectors, error = spectrum
    if view.options.n_components in ("mle", 1.0):
        columns = view.columns
        magnitudes = np.hypot(columns.centre.origin, np.sqrt(columns.variances))
        magnitudes /= 1 if columns.scale is None else columns.scale
        level = null_level(view.with_constants(vectors), magnitudes, view.precision, error)
        real = np.flatnonzero(values[: len(level)] > level)
        rank = int(real[-1]) + 1 if len(real) else 0
        if view.options.n_components == 1.0:
            return rank
        return selection.mle(
            np.pad(values[:rank], (0, view.source.n_columns - rank)), columns.weight
        )
    return min(_needed(view, None, values), int(np.count_nonzero(values > error)))


def _model(view: View, spectrum: Spectrum, count: int, solver: str) -> Model:
    """Settle the order, the cut and the signs, whichever solver ran."""
    values, vectors, error = spectrum
    columns = view.columns
    kept, components = values[:count], view.with_constants(vectors[:count])
    if solver != "svd":
        kept = np.minimum.accumulate(kept[: len(components)])  # ties across tiers can cross
    if len(components) < count:
        components = _completed(components, count)
        kept = np.pad(kept, (0, count - len(kept)))
    # The rest of a whole spectrum is known more finely than the total less what is kept.
    if solver == "svd" or len(values) >= view.rank_bound:
        discarded = sum(values[count:].tolist())
    else:
        discarded = max(0.0, columns.total_variance - float(kept.sum()))
    return Model(
        columns.centre.origin + columns.centre.offset,
        columns.variances,
        kept,
        orient(components, view.precision),
        columns.total_variance,
        discarded,
        error,
        columns.n_rows,
        columns.weight,
        view.options,
        view.precision,
        solver,
        view.source.columns,
    )


def _completed(components: Floats, count: int) -> Floats:
    """Add orthonormal directions of no variance, as near to single columns as they can be."""
    found, width = components.shape
    require_memory(f"{count:,} components", 32 * count * width, "Ask for fewer.")
    used = np.vecdot(components.T, components.T)
    axes = np.argsort(used, kind="stable")[: count - found]
    extra = np.zeros((len(axes), width))
    extra[np.arange(len(axes)), axes] = 1
    if used[axes].any():
        if used[axes].sum() > 0.9:  # these axes might lie wholly within what was found
            touched = used[axes] > 0
            extra[touched] = np.random.default_rng(0).standard_normal((touched.sum(), width))
        for _ in range(2):
            extra = np.linalg.qr((extra - extra @ components.T @ components).T).Q.T
    return np.vstack([components, extra])
