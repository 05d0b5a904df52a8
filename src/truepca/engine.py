"""From data to a model: view the data, plan, solve, keep k."""

from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.choice import Choice, fixed_count
from truepca.contract import orient
from truepca.errors import ConvergenceError, DataError
from truepca.memory import ALWAYS_AVAILABLE, require_memory, usable_memory
from truepca.missing.estimate import Observed, shows_gaps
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
    try:
        if not isinstance(source, Tiled):
            fixed_count(options, source.n_columns, source.n_columns)  # before a long pass
            if model := _fit_by_passes(source, options, route):
                return model
        elif options.missing == "raise" or not shows_gaps(source):
            return _fit_view(View(source, options), source.n_rows, route)
    except checks.MissingCellError:
        if options.missing == "raise":
            raise
    return fit_summary(summarise(source, options), options, source.columns)


def summarise(source: Source, options: Options) -> Summary | Observed:
    """Everything that a fit needs of the rows, from one pass."""
    if options.missing == "impute":
        return source.reduce(Observed.of, Observed.merge)
    return source.reduce(Summary.of, Summary.merge)


@np.errstate(all="ignore")
def fit_summary(
    rows: Summary | Observed, options: Options, columns: tuple[Label, ...] | None
) -> Model:
    summary, error = (
        rows.estimate(options.ddof, columns) if isinstance(rows, Observed) else (rows, 0)
    )
    view = View.of_summary(summary, options, columns)
    view.missing_error = error
    return _fit_view(view, summary.moments.n_rows, None)


def _fit_by_passes(source: Source, options: Options, route: Plan | None) -> Model | None:
    """Krylov on data in parts, where a summary would be too large or too slow. Otherwise None."""
    view = View(source, options)
    if route is None and source.rereadable and source.n_columns > source.summarise_up_to:
        n_rows = view.columns.n_rows
        count, entries = (
            fixed_count(options, n_rows, source.n_columns),
            source.sparse_entries(n_rows),
        )
        route = plan(Job(n_rows, source.n_columns, count, entries, in_parts=True), usable_memory())
    if route is not None and route.solver == "krylov":
        try:
            return _fit_view(view, view.columns.n_rows, route._replace(fallback=None))
        except ConvergenceError:
            if route.fallback is None:
                raise
    return None


def _fit_view(view: View, n_rows: int, route: Plan | None) -> Model:
    count = fixed_count(view.options, n_rows, view.source.n_columns)
    route = route or _plan_for(view, count)
    choice = Choice(view, count)
    request = Request(count, choice.needed, route.most_products, route.most_pairs)
    solver = route.solver
    try:
        spectrum = SOLVERS[solver](view, request)
    except GaveUpError:
        if route.fallback is None and count is None:
            raise ConvergenceError(
                f"n_components={view.options.n_components!r} takes more components than can be "
                f"found in memory here. Ask for a count, of at most {route.most_pairs:,}."
            ) from None
        if route.fallback is None:
            raise ConvergenceError(
                "The eigenvalues lie too close together to find that many exactly, and a direct "
                "solver would not fit in memory. Ask for a smaller count of components."
            ) from None
        solver = route.fallback
        spectrum = SOLVERS[solver](view, request)
    return _model(view, spectrum, choice.kept(spectrum), solver)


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
        None,
        view.missing_error,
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
