"""Rows and variables in the plane of two components."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from truepca.analysis import Analysis
from truepca.arrays import Array, Floats
from truepca.model import Model
from truepca.report.language import Language
from truepca.report.names import component, variable_names, width
from truepca.report.plot import rows, style
from truepca.report.plot.cloud import Points, cloud
from truepca.report.plot.groups import Palette
from truepca.report.plot.labels import Labels
from truepca.report.plot.margins import Entry, finish
from truepca.report.plot.subject import Subject, analysis_of, axis_title, chosen_plane, how_many
from truepca.report.plot.weights import loadings
from truepca.stats import variables
from truepca.stats.labelled import largest

_FEW_ROWS, _NAMED_ROWS, _NAMED_OF_MANY = 60, 14, 4
_LETTERS = 120  # of rows' names, that a plot holds at ease
ALL_ARROWS_UP_TO, _LEADING_ARROWS = 16, 10
_WORTH_AN_ARROW = 0.45  # of the longest
_DEGREES_APART, _CROWDED = 7, 300
_MOST_HOVERED = 600
_MOST_STRETCH = 3.0  # a flatter cloud is stretched to fill the axes, and not drawn to scale
_ARROW: dict[str, Any] = {
    "units": "inches",
    "width": 0.014,
    "headwidth": 5,
    "headlength": 6.5,
    "headaxislength": 5.5,
    "angles": "xy",
    "scale_units": "xy",
    "scale": 1,
}
_EXTRA = "#A85F00"


def scores(
    subject: Subject,
    data: Any = None,
    *,
    components: int | Sequence[int] | None = None,
    group: Any = None,
    ellipses: bool = True,
    names: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """The rows on two components, or on one, by group. `names` is how many rows to name."""
    say, analysis = Language(lang), analysis_of(subject, data, group)
    (model, pair), palette = chosen_plane(analysis, components), Palette.of(analysis, say)
    ax = _plane(ax, palette.titled(say("plot.scores"), say), model, pair, say)
    x, y = rows.draw_rows(ax, {component(i): rows.score(analysis, i) for i in pair}, palette)
    is_plane = len(pair) == 2
    if is_plane:
        _to_scale(ax, x, y)
        if ellipses:
            rows.draw_ellipses(ax, analysis, x, y, palette)
    labels = Labels(ax)
    labels.avoid(x, y)
    count = how_many("names", names, _names_wanted(analysis), 0)
    rows.name_rows(labels, analysis, x, y, rows.farthest(x, y * is_plane, count))
    marked = rows.outliers_on_top(ax, analysis, x, y, say)
    return finish(ax, [*palette.entries, *marked])


def correlation_circle(
    subject: Subject,
    data: Any = None,
    *,
    components: int | Sequence[int] | None = None,
    top: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Each variable's correlations with two components. `top` is how many get an arrow."""
    say, (model, pair) = Language(lang), chosen_plane(subject, components)
    if len(pair) == 1:
        return loadings(model, components=pair[0] + 1, top=top, lang=lang, ax=ax)
    ax = _plane(ax, say("plot.circle"), model, pair, say)
    ax.add_patch(Circle((0, 0), 1, fill=False, edgecolor=style.MUTED, linewidth=0.8))
    tips, names = variables.correlations(model)[:, pair], variable_names(model)
    shown, labels = _arrowed(model, pair, top), Labels(ax)
    entries = _other_variables(ax, model, tips, len(shown), say)
    _arrows(ax, labels, tips[shown], [names[i] for i in shown], style.BLUE)
    hovered = np.union1d(shown, largest(np.hypot(*tips.T), _MOST_HOVERED))
    points, names = tips[hovered], [names[i] for i in hovered]
    extra = subject.supplementary if isinstance(subject, Analysis) else None
    if extra is not None and max(pair) < len(extra.columns):
        ends = extra.values[:_LEADING_ARROWS, pair]
        _arrows(ax, labels, ends, extra.rows[: len(ends)], _EXTRA, dashed=True)
        points, names = np.vstack([points, ends]), [*names, *extra.rows[: len(ends)]]
        entries.append((Line2D([], [], color=_EXTRA, ls=style.DASHED), say("plot.supplementary")))
    Points(ax, points[:, 0], points[:, 1], [f"r({component(i)})" for i in pair], names)
    ax.set(xlim=(-1.42, 1.42), ylim=(-1.11, 1.11), aspect="equal", anchor="N")
    ax.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5))
    return finish(ax, entries)


def biplot(
    subject: Subject,
    data: Any = None,
    *,
    components: int | Sequence[int] | None = None,
    group: Any = None,
    top: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Scores of unit variance, with the loadings as arrows on one common scale."""
    say, analysis = Language(lang), analysis_of(subject, data, group)
    (model, pair), palette = chosen_plane(analysis, components), Palette.of(analysis, say)
    if len(pair) == 1:
        return scores(analysis, components=components, lang=lang, ax=ax)
    ax = _plane(ax, palette.titled(say("plot.biplot"), say), model, pair, say)
    spreads = np.sqrt(np.where(model.null | model.options.whiten, 1, model.eigenvalues))
    columns = {f"z({component(i)})": rows.score(analysis, i) / spreads[i] for i in pair}
    x, y = rows.draw_rows(ax, columns, palette, faint=True)
    shown, labels = _arrowed(model, pair, top), Labels(ax)
    tips = variables.loadings(model)[shown][:, pair]
    reach = max(2.0, 0.75 * max(np.abs(x).max(), np.abs(y).max()))
    tips *= reach / (np.hypot(*tips.T).max(initial=0) or 1)
    labels.avoid(x, y)
    _arrows(ax, labels, tips, [analysis.variables[i] for i in shown], style.INK)
    if analysis.data.ids and analysis.n_rows <= _FEW_ROWS:
        count = _names_wanted(analysis) if analysis.n_rows <= _NAMED_ROWS else _NAMED_OF_MANY
        rows.name_rows(labels, analysis, x, y, rows.farthest(x, y, count), style.MUTED)
    ax.update_datalim(1.2 * tips)
    ax.autoscale_view()
    _to_scale(ax, x, y)
    return finish(ax, palette.entries)


def _plane(ax: Axes | None, title: str, model: Model, pair: list[int], say: Language) -> Axes:
    ax = style.prepare(ax, title, *(axis_title(model, index, say) for index in pair))
    for line in (ax.axvline, ax.axhline)[: len(pair)]:
        line(0, color=style.PALE, linewidth=0.7, zorder=0.8)
    return ax


def _to_scale(ax: Axes, x: Floats, y: Floats) -> None:
    if np.ptp(x) / _MOST_STRETCH < np.ptp(y) < np.ptp(x) * _MOST_STRETCH:
        style.equal_units(ax)


def _names_wanted(analysis: Analysis) -> int:
    """Every row of a small table; otherwise as many as leave the points in sight."""
    if not analysis.data.ids or analysis.n_rows > 4 * _FEW_ROWS:
        return _NAMED_OF_MANY
    length = sum(map(width, analysis.row_names)) / analysis.n_rows
    if analysis.n_rows * (length + 3) <= 2.5 * _LETTERS:
        return analysis.n_rows
    return max(_NAMED_OF_MANY, min(_NAMED_ROWS, int(_LETTERS / length)))


def _arrowed(model: Model, pair: list[int], top: int | None) -> Array:
    """The variables that get an arrow, those that weigh most in the plane first."""
    varying = np.flatnonzero(model.variances > 0)
    tips = variables.loadings(model)[varying][:, pair]
    if top is None and len(varying) > ALL_ARROWS_UP_TO:
        return np.asarray(varying[_longest_each_way(tips)])
    return np.asarray(varying[largest(np.hypot(*tips.T), how_many("top", top, len(varying), 0))])


def _longest_each_way(tips: Floats) -> list[int]:
    """The longest arrows often all point one way, and would hide the other component."""
    lengths = np.hypot(*tips.T)
    left = np.flatnonzero(lengths > _WORTH_AN_ARROW * lengths.max())
    apart = np.radians(_DEGREES_APART if len(left) < _CROWDED else 3 * _DEGREES_APART)
    found: list[int] = []
    while len(left) and len(found) < _LEADING_ARROWS:
        found.append(best := int(left[lengths[left].argmax()]))
        cosines = tips[left] @ tips[best] / (lengths[left] * lengths[best])
        left = left[cosines < np.cos(apart)]
    return found


def _other_variables(
    ax: Axes, model: Model, tips: Floats, arrows: int, say: Language
) -> list[Entry]:
    """Dots for the variables that have no arrow. Returns the legend's entries."""
    tips = tips[model.variances > 0]
    if len(tips) == arrows:
        return []
    cloud(ax, tips[:, 0], tips[:, 1], Palette.plain(len(tips), style.MUTED), faint=True)
    named = Line2D([], [], color=style.BLUE), say("plot.named_variables", count=arrows)
    return [named, (style.swatch(style.PALE), say("plot.all_variables", count=len(tips)))]


def _arrows(
    ax: Axes,
    labels: Labels,
    tips: Floats,
    names: Sequence[object],
    colour: str,
    *,
    dashed: bool = False,
) -> None:
    known = np.flatnonzero(np.isfinite(tips).all(axis=1))
    if not len(known):
        return
    tips, origin = tips[known], np.zeros(len(known))
    if dashed:
        shafts = [[(0, 0), tip] for tip in tips]
        ax.add_collection(LineCollection(shafts, colors=colour, lw=1, ls=style.DASHED, zorder=3))
        ax.scatter(tips[:, 0], tips[:, 1], s=12, color=colour, zorder=3)
    else:
        ax.quiver(origin, origin, *tips.T, color=colour, zorder=3, **_ARROW)
    labels.add(tips, [names[i] for i in known.tolist()], colour, arrows=True)
