"""What looks wrong about a table, though only its owner can tell."""

import shlex
from typing import Any

import numpy as np

from truepca.arrays import Floats
from truepca.files.grid import Grid
from truepca.files.names import suggests_class
from truepca.files.notes import Note
from truepca.files.roles import Roles

_CODES = (
    *(-1, -9, -99, -99.9, -99.99, -100, -200, -999, -999.9, -999.99, -999.25, -1000),
    *(-9999, -32768, -99999, -999999, 99, 99.9, 999, 999.9, 9999, 65535, 99999, 999999),
)
_SAMPLE_CELLS = 2**18
_DOMINANT = 0.8  # of the way from an equal share of the variance to all of it
_MOST = 3  # hints of one kind


def of_first_rows(grid: Grid, roles: Roles, values: Any) -> list[Note]:
    found = _odd_columns(grid, roles)
    if isinstance(values, np.ndarray):
        sample = values[:: max(values.size // _SAMPLE_CELLS, 1) if len(values) > 999 else 1]
        sample = sample.astype(float, copy=False)
        with np.errstate(all="ignore"):
            found += _missing_codes(sample, [grid.names[index] for index in roles.variables])
            found += _transposed(grid, roles, sample)
    return found


def _missing_codes(values: Floats, names: list[str]) -> list[Note]:
    """A customary code that is a column's extreme and stands apart from its other values."""
    columns: dict[float, list[str]] = {}
    for extreme in (np.fmin.reduce(values), np.fmax.reduce(values)):
        for index in np.flatnonzero(np.isin(extreme, _CODES))[:500]:
            code, column = float(extreme[index]), values[:, index]
            rest = column[np.isfinite(column) & (column != code)]
            if len(rest) < 8 or len(np.unique(rest)) < 3:
                continue
            gap, (low, high) = np.abs(rest - code).min(), np.percentile(rest, [25, 75])
            impossible = code < -1 and rest.min() >= 0
            if impossible or gap > 3 * max(high - low, rest.std()):
                columns.setdefault(code, []).append(names[index])
    return [
        Note("missing_code", {"value": f"{code:g}", "columns": where})
        for code, where in list(columns.items())[:_MOST]
    ]


def _transposed(grid: Grid, roles: Roles, values: Floats) -> list[Note]:
    """Features in rows: many named rows of very different sizes, under columns that are alike."""
    rows, count = grid.estimated_rows, values.shape[1]
    named = any(grid.profiles[i].distinct and grid.profiles[i].kind == "text" for i in roles.ids)
    if not named or count < 3 or Note("transposed") in grid.notes:
        return []
    sizes = np.log1p(np.abs(np.nan_to_num(values)))
    by_row, by_column = sizes.mean(axis=1).var(), sizes.mean(axis=0).var()
    if by_row > 25 * by_column and by_row > (0.5 if rows >= 20 * count else 1.0):
        return [Note("maybe_transposed")]
    return []


def _odd_columns(grid: Grid, roles: Roles) -> list[Note]:
    found = []
    for index in roles.variables if grid.estimated_rows >= 10 else ():
        profile, name = grid.profiles[index], grid.names[index]
        if not profile.whole:
            continue
        params = {"column": name, "argument": shlex.quote(name)}
        outer = grid.header is None and index in (0, len(grid.names) - 1)
        alone = outer and not grid.profiles[len(grid.names) // 2].whole
        if profile.counter:
            found.append(Note("maybe_id", params))
        elif 2 <= profile.levels <= 12 and not profile.distinct and (alone or suggests_class(name)):
            found.append(Note("maybe_group", params | {"levels": profile.levels}))
    return found[:_MOST]


def dominant_column(variables: tuple[str, ...], variances: Floats) -> list[Note]:
    """For an unscaled fit: the column, if any, that holds nearly all of the variance."""
    total = float(np.sum(variances))
    if len(variables) < 2 or not total > 0:
        return []
    index = int(np.argmax(variances))
    share = float(variances[index]) / total
    if share < _DOMINANT + (1 - _DOMINANT) / len(variables):
        return []
    return [Note("dominant_column", {"column": variables[index], "share": share})]
