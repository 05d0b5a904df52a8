"""Hotelling's T² against Q."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from truepca.analysis import Analysis
from truepca.arrays import Floats
from truepca.report.language import Language
from truepca.report.names import width
from truepca.report.plot import rows, style
from truepca.report.plot.cloud import MOST_MARKERS
from truepca.report.plot.groups import Palette
from truepca.report.plot.labels import Labels
from truepca.report.plot.margins import Entry, finish
from truepca.report.plot.subject import Subject, analysis_of, how_many, model_of
from truepca.stats.labelled import largest
from truepca.stats.limits import rounding_q
from truepca.stats.outliers import Outliers, judge

_MOST_NAMED, _FEWEST_NAMED, _SHORT_NAME = 12, 6, 12
_SQUEEZED = 15  # on an axis this many times the mean, most rows would crowd into a corner
_MOST_ON_TOP = 400  # of the flagged rows over a density
_TICK_GAP = 0.11  # of the axis


def outliers(
    subject: Subject,
    data: Any = None,
    *,
    names: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Each row's distances within and away from the components, with the limits.

    A model's stored limits judge `data` as new rows. With none stored, `data` is taken to be
    the rows that were fitted. `names` is how many rows to name.
    """
    say, analysis = Language(lang), analysis_of(subject, data)
    model = subject.model if isinstance(subject, Analysis) else model_of(subject)
    is_new = data is not None and model.limits is not None
    found = judge(model, analysis.data.values) if is_new else analysis.outliers
    confidence = 100 * (model.limits.confidence if model.limits else analysis.confidence)
    if found.q.max() > rounding_q(model):
        columns, limits = {"T²": found.t2, "Q": found.q}, [found.t2_limit, found.q_limit]
        titles = say("plot.t2"), say("plot.q")
    else:
        columns = {say("word.row"): analysis.data.numbers.astype(float), "T²": found.t2}
        limits, titles = [None, found.t2_limit], (say("word.row"), say("plot.t2"))
    ax = style.prepare(ax, say("plot.outliers"), *titles)
    lines = [
        _axis(ax, side, values, limit, say)
        for side, values, limit in zip("xy", columns.values(), limits, strict=True)
    ]
    x, y = rows.draw_rows(ax, columns, Palette.plain(len(found.t2)))
    entries = _mark(ax, _labels(ax, x, y, limits), analysis, found, x, y, names, say)
    if line := lines[0] or lines[1]:
        entries.append((line, say("plot.limit", confidence=confidence)))
    return finish(ax, entries)


def _axis(ax: Axes, side: str, values: Floats, limit: float | None, say: Language) -> Artist | None:
    """Scale one axis from 0, and draw its limit."""
    end = max(float(values.max()), limit or 0) or 1
    if limit and end > _SQUEEZED * values.mean():
        getattr(ax, f"set_{side}scale")("function", functions=(_root, _square))
        ax.set(**{f"{side}ticks": _root_ticks(end), f"{side}lim": (-0.0006 * end, 1.2 * end)})
        axis = getattr(ax, f"{side}axis")
        axis.set_major_formatter("{x:g}")
        axis.label.set_text(say("plot.root_scale", title=axis.get_label_text()))
    else:
        ax.set(**{f"{side}lim": (-0.025 * end, 1.1 * end)})
    if limit is None:
        return None
    draw = ax.axvline if side == "x" else ax.axhline
    return draw(limit, color=style.ALERT, linewidth=1, linestyle=style.DASHED, zorder=2.5)


def _root(values: Floats) -> Floats:
    return np.copysign(np.sqrt(np.abs(values)), values)


def _square(values: Floats) -> Floats:
    return values * np.abs(values)


def _root_ticks(end: float) -> list[float]:
    """Round numbers that lie well apart on a square-root scale."""
    rounds = np.outer(10 ** (np.floor(np.log10(end)) - np.arange(4)), [5, 3, 2, 1]).ravel()
    ticks: list[float] = []
    for value in rounds[(rounds <= 1.2 * end) & (rounds > _TICK_GAP**2 * end)]:
        if not ticks or ticks[-1] ** 0.5 - value**0.5 > _TICK_GAP * end**0.5:
            ticks.append(value)
    return [0, *ticks[::-1]]


def _labels(ax: Axes, x: Floats, y: Floats, limits: list[float | None]) -> Labels:
    """Names that keep off the points, and off the limits, which would strike them through."""
    labels, along = Labels(ax), np.linspace(0, 1, 200)
    labels.avoid(x, y)
    if limits[0] is not None:
        labels.avoid(np.full_like(along, limits[0]), along * ax.get_ylim()[1])
    if limits[1] is not None:
        labels.avoid(along * ax.get_xlim()[1], np.full_like(along, limits[1]))
    return labels


def _mark(
    ax: Axes,
    labels: Labels,
    analysis: Analysis,
    found: Outliers,
    x: Floats,
    y: Floats,
    names: int | None,
    say: Language,
) -> list[Entry]:
    """Draw the flagged rows on top, and name the worst. Returns the legend's entries."""
    flagged = int(np.count_nonzero(found.flagged))
    drawn = flagged if len(x) <= MOST_MARKERS else min(flagged, _MOST_ON_TOP)
    worst = largest(found.severity, drawn)
    size = 24 if drawn < 20 else 12
    ax.scatter(x[worst], y[worst], s=size, color=style.ALERT, marker="D", lw=0, zorder=3)
    length = width("".join(analysis.row_names.gather(worst[:_MOST_NAMED]))) / _MOST_NAMED
    most = _MOST_NAMED if length <= _SHORT_NAME else _FEWEST_NAMED
    count = how_many("names", names, int(np.clip(flagged, _FEWEST_NAMED, most)), 0)
    rows.name_rows(labels, analysis, x, y, largest(found.severity, count))
    if not flagged:
        return []
    text = say("plot.flagged" if drawn == flagged else "plot.worst", count=flagged, drawn=drawn)
    return [(style.swatch(style.ALERT, "D"), text)]
