"""The tables that are written as CSV, which is quick enough to be whole at any size."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from truepca import files
from truepca.analysis import Analysis
from truepca.arrays import Array
from truepca.stats.adequacy import KMO
from truepca.stats.labelled import Labelled
from truepca.stats.rotation import Rotation

SCORES, ALL_ROWS, ALL_VARIABLES = "scores.csv", "all_rows.csv", "all_variables.csv"
_PART_CELLS = 2**21


def write_scores(analysis: Analysis, path: Path) -> None:
    """As `truepca transform` writes them, with any rotated scores after."""
    columns = _columns(analysis.scores) | _columns(analysis.rotated_scores)
    _write(path, analysis.data.labels, columns)


def write_all_rows(analysis: Analysis, path: Path) -> None:
    """What the workbook says of each row, apart from its scores."""
    found, ranking = analysis.outliers, analysis.composite.ranking
    columns = {"t2": found.t2, "q": found.q, "flagged": found.flagged}
    columns |= {"composite": ranking["score"], "rank": ranking["rank"]}
    columns |= _columns(analysis.row_cos2, "cos2_")
    columns |= _columns(analysis.row_contributions, "contrib_")
    _write(path, analysis.data.labels, columns)


def write_all_variables(analysis: Analysis, path: Path) -> None:
    """What the workbook says of each variable."""
    model, kmo, rotation = analysis.fit, analysis.kmo, analysis.rotation
    columns = {"mean": model.mean, "deviation": np.sqrt(model.variances)}
    columns = (columns if model.options.center else {}) | _columns(analysis.communalities)
    columns |= _columns(kmo.per_variable if isinstance(kmo, KMO) else None)
    for prefix, table in {
        "loading_": analysis.loadings,
        "coefficient_": analysis.score_coefficients,
        "eigenvector_": analysis.components,
        "cor_": analysis.correlations,
        "cos2_": analysis.variable_cos2,
        "contrib_": analysis.variable_contributions,
    }.items():
        columns |= _columns(table, prefix)
    if isinstance(rotation, Rotation):
        columns |= _columns(rotation.loadings, "loading_")
        columns |= _columns(rotation.score_coefficients, "coefficient_")
    _write(path, pl.DataFrame({"variable": analysis.variables}), columns)


def _columns(table: Labelled | None, prefix: str = "") -> dict[str, Array]:
    return {} if table is None else {prefix + name: table[name] for name in table}


def _write(path: Path, labels: pl.DataFrame, columns: Mapping[str, Array]) -> None:
    step, arrays = max(1, _PART_CELLS // len(columns)), list(columns.values())
    parts = (
        (labels[at : at + step], np.array([array[at : at + step] for array in arrays]).T)
        for at in range(0, len(arrays[0]), step)
    )
    files.write_rows(path, list(columns), parts)
