"""`truepca.analyze`."""

from typing import Any

from truepca.analysis import Analysis
from truepca.errors import OptionError
from truepca.files import ReadOptions, Table, open_table
from truepca.options import ComponentChoice, Options, ProgressCallback
from truepca.stats.limits import CONFIDENCE, check_confidence
from truepca.stats.retention import DEFAULT, fit_spectrum, retain


def analyze(
    data: Any,
    n_components: ComponentChoice = DEFAULT,
    *,
    scale: bool = True,
    center: bool = True,
    whiten: bool = False,
    ddof: float = 1,
    missing: str = "impute",
    rotate: str | None = None,
    classify: bool = False,
    confidence: float = CONFIDENCE,
    progress: ProgressCallback | None = None,
    **reading: Any,
) -> Analysis:
    """Read a table, fit its PCA, and return that with all its statistics."""
    is_default = isinstance(n_components, str) and n_components == DEFAULT
    options = Options("auto" if is_default else n_components, center, scale, whiten, ddof, missing)
    check_confidence(confidence)
    if rotate not in (None, "varimax"):
        raise OptionError(f"rotate must be 'varimax' or None, not {rotate!r}.")
    table = data if isinstance(data, Table) else open_table(data, ReadOptions(**reading))
    rows = table.load(complete=missing == "raise")
    read = table.reading()
    spectrum = fit_spectrum(
        rows.values, rows.weights, table.variables, options, is_default, progress
    )
    observed = 1 - read.missing_cells / (len(rows) * len(table.variables))
    retention = retain(spectrum, options.n_components, is_default, observed)
    return Analysis(
        table.name,
        table.paths,
        read,
        rows,
        spectrum,
        retention,
        table.supplementary,
        table.weights,
        rotate,
        classify,
        confidence,
    )
