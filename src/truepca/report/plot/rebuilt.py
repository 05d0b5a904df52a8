"""The data beside what the kept components give back."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from truepca.analysis import Analysis
from truepca.report.language import Language
from truepca.report.leading import spread_over
from truepca.report.names import shortened
from truepca.report.plot import rows, style
from truepca.report.plot.cloud import Points, cloud
from truepca.report.plot.groups import Palette
from truepca.report.plot.margins import Entry, finish
from truepca.report.plot.subject import Subject, analysis_of
from truepca.report.plot.weights import along_spectrum
from truepca.report.spectra import is_spectrum

_MOST_CELLS, _MOST_COLUMNS = 1500, 50
_MOST_PROJECTED = 150


def reconstruction(
    subject: Subject, data: Any = None, *, lang: str = "en", ax: Axes | None = None
) -> Axes:
    """Two variables with their principal axis, some spectra as curves, or else cell by cell."""
    say, analysis = Language(lang), analysis_of(subject, data)
    draw = {"axis": _principal_axis, "curves": _curves, "cells": _cells}[form(analysis)]
    return draw(ax, analysis, say)


def form(analysis: Analysis) -> str:
    if analysis.fit.n_columns == 2:
        return "axis"
    return "curves" if is_spectrum(analysis.fit) else "cells"


def _principal_axis(ax: Axes | None, analysis: Analysis, say: Language) -> Axes:
    model, names = analysis.fit.truncate(1), analysis.variables
    ax = style.prepare(ax, say("plot.principal_axis"), *(shortened(name, 44) for name in names))
    points = analysis.original()
    rows.draw_rows(ax, dict(zip(names, points.T, strict=True)), Palette.plain(len(points)))
    along = rows.score(analysis, 0)
    ends = model.reconstruct(1.1 * np.array([[along.min()], [along.max()]]))
    (axis,) = ax.plot(*ends.T, color=style.INK, linewidth=1, zorder=3)
    some = spread_over(len(points), _MOST_PROJECTED)
    feet = model.reconstruct(along[some, None])
    drops = list(np.stack([points[some], feet], axis=1))
    ax.add_collection(LineCollection(drops, colors=style.PALE, linewidths=0.6, zorder=1.5))
    ax.scatter(feet[:, 0], feet[:, 1], s=12, color=style.ORANGE, marker="D", linewidths=0, zorder=4)
    if not model.options.scale:
        style.equal_units(ax)
    original = style.swatch(style.BLUE), say("plot.original")
    rebuilt = style.swatch(style.ORANGE, "D"), say("plot.rebuilt", count=1)
    return finish(ax, [original, rebuilt, (axis, "PC1")])


def _curves(ax: Axes | None, analysis: Analysis, say: Language) -> Axes:
    """A typical row, and the two at the ends of the first component."""
    title, y = say("plot.reconstruction"), say("plot.value")
    ax, curve = along_spectrum(ax, analysis.fit, title, y, say)
    some = np.argsort(rows.score(analysis, 0))[spread_over(analysis.n_rows, 3)][::-1]
    entries: list[Entry] = []
    originals = analysis.original(some, curve.columns)
    for row, values, colour in zip(some, originals, style.COLOURS, strict=False):
        (line,) = ax.plot(curve.places, values, color=colour, linewidth=2.2, alpha=0.75)
        entries.append((line, shortened(analysis.row_names[int(row)], style.NAME_WIDTH)))
    look: dict[str, Any] = {"color": style.INK, "linewidth": 0.8, "linestyle": style.DASHED}
    ax.plot(curve.places, analysis.reconstructed(some, curve.columns).T, **look)
    rebuilt = Line2D([], [], **look), say("plot.rebuilt", count=analysis.n_components)
    return finish(ax, [*entries, rebuilt])


def _cells(ax: Axes | None, analysis: Analysis, say: Language) -> Axes:
    model = analysis.fit
    columns = np.flatnonzero(model.variances > 0) if model.variances.any() else np.arange(1)
    columns = columns[spread_over(len(columns), max(_MOST_COLUMNS, _MOST_CELLS // model.n_rows))]
    some = spread_over(analysis.n_rows, _MOST_CELLS // len(columns))
    x, y = (
        ((cells(some, columns) - model.mean[columns]) / model.scale[columns]).ravel()
        for cells in (analysis.original, analysis.reconstructed)
    )
    titles = say("plot.original"), say("plot.rebuilt", count=model.n_components)
    unit = "plot.standardised" if model.options.scale else "plot.centred"
    ax = style.prepare(ax, say("plot.reconstruction"), *(say(unit, title=t) for t in titles))
    cloud(ax, x, y, Palette.plain(len(x)))
    row_names = [shortened(name, 30) for name in analysis.row_names.gather(some)]
    names = [f"{row} · {analysis.variables[column]}" for row in row_names for column in columns]
    Points(ax, x, y, titles, names)
    exact = ax.axline((0, 0), slope=1, color=style.INK, linewidth=0.9, linestyle=style.DASHED)
    style.equal_units(ax)
    is_all = len(x) == analysis.n_rows * np.count_nonzero(model.variances)
    cells = say("plot.cells" if is_all else "plot.some_cells", count=np.count_nonzero(~np.isnan(x)))
    return finish(ax, [(style.swatch(style.BLUE), cells), (exact, say("plot.exact"))])
