"""What the page's script needs to name the point under the pointer."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from truepca.analysis import Analysis
from truepca.arrays import Floats
from truepca.report.gallery import pairs
from truepca.report.language import Language
from truepca.report.names import shortened
from truepca.report.plot.cloud import Points
from truepca.report.plot.rows import farthest, score
from truepca.stats.labelled import largest

_MOST_ROWS, _OF_MANY = 10_000, 500
_DIGITS = 4  # of a column's range: finer than a pixel


class Hover:
    """Collects each figure's points. The rows' names and coordinates are stored once."""

    def __init__(self, analysis: Analysis, say: Language) -> None:
        self._rows = _named_rows(analysis)
        names = analysis.row_names.gather(self._rows).to_list()
        if not analysis.data.ids:
            names = [say("word.numbered_row", name=name) for name in names]
        table: dict[str, Any] = {"names": [*map(shortened, names)], "columns": []}
        if (groups := analysis.groups) is not None:
            used, codes = np.unique(groups.codes[self._rows], return_inverse=True)
            every = [*groups.names, say("plot.no_group")]
            table |= {"groups": codes.tolist(), "group_names": [shortened(every[g]) for g in used]}
        self.data: dict[str, Any] = {"tables": [table], "plots": {}}

    def record(self, name: str, ax: Axes) -> None:
        """Call it once the figure has been drawn, when its layout is final."""
        tables, box = self.data["tables"], ax.get_position()
        for points in (artist for artist in ax.artists if isinstance(artist, Points)):
            x, y = points.coordinates
            if points.names is None:
                table, x, y = 0, x[self._rows], y[self._rows]
            else:
                table = len(tables)
                tables.append({"names": [*map(shortened, points.names)], "columns": []})
            columns = tables[table]["columns"]
            self.data["plots"][name] = {
                "table": table,
                "x": _axis(ax.xaxis, box.x0, box.width, points.titles[0], _stored(columns, x)),
                "y": _axis(ax.yaxis, box.y0, box.height, points.titles[1], _stored(columns, y)),
            }


def _named_rows(analysis: Analysis) -> Any:
    """Every row or, of very many, those that stand apart from the density."""
    if analysis.n_rows <= _MOST_ROWS:
        return np.arange(analysis.n_rows)
    planes = [[score(analysis, number - 1) for number in pair] for pair in pairs(analysis)]
    far = [farthest(plane[0], plane[-1], _OF_MANY) for plane in planes]
    return np.unique(np.concatenate([largest(analysis.outliers.severity, _OF_MANY), *far]))


def _axis(axis: Any, start: float, length: float, title: str, column: int) -> dict[str, Any]:
    low, high = axis.get_transform().transform(axis.get_view_interval()).tolist()
    place = {"start": float(start), "length": float(length), "low": low, "high": high}
    return place | {
        "root": axis.get_scale() != "linear",
        "title": shortened(title),
        "column": column,
    }


def _stored(columns: list[list[float | None]], values: Floats) -> int:
    """The position of a column, which is added unless an earlier figure has the same."""
    known = np.isfinite(values)
    span = float(np.ptp(values[known])) if known.any() else 0.0
    decimals = _DIGITS - int(np.floor(np.log10(span or 1))) - 1
    column = [
        round(v, decimals) if ok else None for v, ok in zip(values.tolist(), known, strict=True)
    ]
    if column not in columns:
        columns.append(column)
    return columns.index(column)
