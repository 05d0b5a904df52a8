"""`truepca.analyze`, and the monitoring of new rows."""

import os
from dataclasses import fields, replace
from typing import Any

from truepca import engine, files
from truepca.analysis import Analysis
from truepca.errors import DataError, DataTypeError, OptionError
from truepca.memory import require_memory
from truepca.model import Model
from truepca.options import ComponentChoice, Options, ProgressCallback
from truepca.sources.dispatch import as_one_row
from truepca.sources.parts import host_weights
from truepca.stats.coverage import effective_share
from truepca.stats.limits import CONFIDENCE, check_confidence, limits_for
from truepca.stats.outliers import Outliers, judge
from truepca.stats.retention import DEFAULT, fit_spectrum, retain
from truepca.stats.sample import sample_of, scattered_sample_of
from truepca.stats.undefined import Undefined


def analyze(
    data: Any,
    n_components: ComponentChoice = DEFAULT,
    *,
    scale: bool = True,
    center: bool = True,
    whiten: bool = False,
    ddof: float = 1,
    missing: str = "impute",
    sample_weight: Any = None,
    rotate: str | None = None,
    classify: bool = False,
    confidence: float = CONFIDENCE,
    progress: ProgressCallback | None = None,
    **reading: Any,
) -> Analysis:
    """Read a table, find its principal components, and return them with their statistics.

    Unlike `fit`, it standardises the variables, allows missing cells and chooses how many
    components to keep. Columns of text, dates and identifiers name or group the rows.

    Args:
        data: A path, a pandas, Polars or Arrow frame, an array or a sparse matrix.
        n_components: As for `fit`. The default is "auto", but with at least two.
        scale, center, whiten, ddof, missing: As for `fit`.
        sample_weight: One weight a row. `weights=` names a column of them instead.
        rotate: "varimax" also gives the kept components rotated.
        classify: Measure how well the scores predict the group.
        confidence: The share of ordinary rows that each limit, of T² and of Q, lets pass.
        progress: Called with a `Progress` during each pass of the fit.
        **reading: `id`, `group`, `supplementary`, `weights`, `drop` and `columns` take names or
            positions from 1. Also `transpose`, `na`, `sheet`, `encoding`, `separator`, `decimal`,
            `header` and `skip`.
    """
    is_default = isinstance(n_components, str) and n_components == DEFAULT
    options = Options("auto" if is_default else n_components, center, scale, whiten, ddof, missing)
    check_confidence(confidence)
    if rotate not in (None, "varimax"):
        raise OptionError(f"rotate must be 'varimax' or None, not {rotate!r}.")
    table = data if isinstance(data, files.Table) else files.open_table(data, _options(reading))
    if classify and not table.groups:
        raise OptionError("--classify needs classes to predict. Name their column with --group.")
    rows = _load(table, missing == "raise", sample_weight)
    read = table.reading()

    def fit(choice: ComponentChoice) -> Model:
        return engine.fit(
            rows.values,
            replace(options, n_components=choice),
            sample_weight=rows.weights,
            columns=table.variables,
            progress=progress,
        )

    spectrum = fit_spectrum(fit, rows.values.shape, options.n_components, is_default)
    varying = spectrum.variances.nonzero()[0]
    observed = effective_share(rows.values, rows.weights, varying) if read.missing_cells else 1
    retention = retain(spectrum, options.n_components, is_default, observed, fit)
    return Analysis(table, read, rows, spectrum, retention, rotate, classify, confidence)


def _options(reading: dict[str, Any]) -> files.ReadOptions:
    known = [field.name for field in fields(files.ReadOptions)]
    for name, value in reading.items():
        if name not in known:
            raise TypeError(f"analyze() has no option {name!r}. Those for reading are {known}.")
        if name in ("id", "group", "weights") and getattr(value, "ndim", hasattr(value, "dtype")):
            advice = "sample_weight=" if name == "weights" else "a column of the frame"
            raise DataTypeError(f"{name}= takes a column's name. Pass the values as {advice}.")
    return files.ReadOptions(**reading)


def _load(table: files.Table, complete: bool, sample_weight: Any) -> files.Chunk:
    if table.streams:
        require_memory(
            "An analysis holds the whole table, which",
            16 * table.estimated_rows * len(table.variables),
            "The commands fit, transform and outliers stream a table of any size.",
        )
    rows = table.load(complete=complete)
    if sample_weight is None:
        return rows
    if table.weights is not None:
        raise OptionError("Give the weights either as a column or as sample_weight, not as both.")
    weights = host_weights(sample_weight, len(rows) + table.reading().empty_rows)
    return replace(rows, weights=weights[rows.numbers - 1])


def with_limits(
    model: Model, data: Any, sample_weight: Any = None, confidence: float = CONFIDENCE
) -> Model:
    """The model with limits for T² and Q, from one pass over the data that it was fitted on."""
    check_confidence(confidence)
    if _is_path(data):
        data = _open(data, model).data(complete=model.options.missing == "raise")
    source = model.source_for(data, sample_weight)
    sample = scattered_sample_of(source) if hasattr(data, "dask") else sample_of(source)
    if sample.n_rows != model.n_rows:
        raise DataError(
            f"The model was fitted on {model.n_rows:,} rows, but these are {sample.n_rows:,}. "
            "Limits are set from the rows of the fit."
        )
    limits = limits_for(model, sample, confidence)
    if isinstance(limits, Undefined):
        raise DataError(f"This model can have no limits: {limits}.")
    return replace(model, limits=limits)


def find_outliers(model: Model, data: Any, *, fitted: bool = False) -> Outliers:
    """T², Q, flags and the columns to blame, for one row or for any data that `fit` takes.

    Flags need a model with limits: from `analyze`, `with_limits` or the `fit` command.
    Pass `fitted=True` for the very rows that it was fitted on, which have limits of their own.
    """
    if _is_path(data):
        rows = _open(data, model).load(complete=model.options.missing == "raise")
        return judge(model, rows.values, fitted=fitted, index=rows.names.name, names=rows.names)
    if (row := as_one_row(data)) is not None:
        data = row
    names = data.index if hasattr(data, "iloc") and not hasattr(data, "dask") else None
    return judge(model, data, fitted=fitted, names=None if names is None else names.tolist())


def _is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _open(path: Any, model: Model) -> files.Table:
    return files.open_for_model(path, model, files.Recipe(), files.ReadOptions())
