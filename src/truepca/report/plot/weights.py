"""How much each variable weighs in each component."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from truepca.arrays import Floats
from truepca.errors import OptionError
from truepca.model import Model
from truepca.report.language import Language
from truepca.report.leading import leading_variables
from truepca.report.names import component, number, shortened, variable_names
from truepca.report.plot import style
from truepca.report.plot.fonts import literal
from truepca.report.plot.margins import Entry, finish
from truepca.report.plot.subject import Subject, analysis_of, axis_title, chosen, how_many, model_of
from truepca.report.spectra import Curve, curve_of, is_spectrum
from truepca.stats import variables
from truepca.stats.labelled import largest

_USUAL_COMPONENTS = {"bars": 2, "heatmap": 6, "curves": 3}
_USUAL_NAMES, _STACKED = 16, 4
_DIVERGING = LinearSegmentedColormap.from_list("loadings", ["#D55E00", "#FFFFFF", style.BLUE])
_LINES = ("-", (0, (5, 1.5)), (0, (1, 1)), "-.")
_DARK = 0.8  # of the colour scale: beyond it, a number is written in white


def loadings(
    subject: Subject,
    data: Any = None,
    *,
    components: int | Sequence[int] | None = None,
    kind: Literal["bars", "heatmap", "curves"] | None = None,
    top: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Curves for a spectrum, bars for two components and a heat map for more, unless told."""
    say, model = Language(lang), model_of(subject)
    if kind is None:
        few = len(chosen(model, components, model.n_components)) <= _USUAL_COMPONENTS["bars"]
        kind = "curves" if is_spectrum(model) else "bars" if few else "heatmap"
    if kind not in _USUAL_COMPONENTS:
        raise OptionError(f"kind must be one of {', '.join(_USUAL_COMPONENTS)}, not {kind!r}.")
    indices = chosen(model, components, _USUAL_COMPONENTS[kind])
    values = variables.loadings(model)[:, indices]
    titles = [axis_title(model, index, say) for index in indices]
    if kind == "curves":
        ax, curve = along_spectrum(ax, model, say("plot.loadings"), say("plot.loading"), say)
        ax.axhline(0, color=style.PALE, linewidth=0.7)
        return finish(ax, _curves(ax, curve, values, titles))
    shown = leading_variables(model, indices, how_many("top", top, _USUAL_NAMES))
    strongest = np.abs(values[shown]).argmax(axis=1)
    shown = shown[np.lexsort((-values[shown, strongest], strongest))]
    names = variable_names(model)
    title = _title("plot.loadings", len(shown), model.n_columns, say)
    x_title = say("plot.loading") if kind == "bars" else ""
    ax = _named_lines(ax, title, x_title, [names[i] for i in shown])
    if kind == "bars":
        return finish(ax, _bars(ax, values[shown], titles))
    _heatmap(ax, values[shown], indices, 1 if model.options.scale else np.abs(values).max())
    return finish(ax, [])


def contributions(
    subject: Subject,
    data: Any = None,
    *,
    components: int | Sequence[int] | None = None,
    of: Literal["variables", "rows"] = "variables",
    top: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """The largest parts in the variance of some components together, beside an equal part."""
    say, model = Language(lang), model_of(subject)
    indices = chosen(model, components, _STACKED)
    if of == "variables":
        names, parts = variable_names(model), 100 * model.components[indices].T ** 2
    elif of == "rows":
        analysis = analysis_of(subject, data)
        names, parts = analysis.row_names, analysis.row_contributions.values[:, indices]
    else:
        raise OptionError(f"of must be 'variables' or 'rows', not {of!r}.")
    if of == "variables" and top is None and is_spectrum(model):
        ax, curve = along_spectrum(ax, model, say("plot.contributions"), say("plot.percent"), say)
        entries = _curves(ax, curve, parts, [component(index) for index in indices])
        equal = ax.axhline(100 / len(parts), color=style.INK, linewidth=1, linestyle=style.DASHED)
    else:
        eigenvalues = model.eigenvalues[indices]
        parts = np.nan_to_num(parts) * eigenvalues / (eigenvalues.sum() or 1)
        shown = largest(parts.sum(axis=1), how_many("top", top, _USUAL_NAMES)).tolist()
        title = _title("plot.contributions", len(shown), len(parts), say)
        titles = [component(index) for index in indices]
        x_title = say("plot.contribution", components=say.series(titles, _STACKED))
        ax = _named_lines(ax, title, x_title, [names[i] for i in shown])
        entries = _stacked_bars(ax, parts[shown], titles)
        equal = ax.axvline(100 / len(parts), color=style.INK, linewidth=1, linestyle=style.DASHED)
    return finish(ax, [*entries, (equal, say("plot.equal_part"))])


def along_spectrum(
    ax: Axes | None, model: Model, title: str, y: str, say: Language
) -> tuple[Axes, Curve]:
    """Axes for curves over the variables, and where each variable lies."""
    curve = curve_of(model)
    ax = style.prepare(ax, title, say("word.variable" if curve.is_named else "plot.position"), y)
    ax.margins(x=0.01)
    return ax, curve


def _title(key: str, shown: int, total: int, say: Language) -> str:
    return say(key) if shown == total else say("plot.leading", title=say(key), n=shown, of=total)


def _colour(place: int) -> str:
    return style.COLOURS[place % len(style.COLOURS)]


def _named_lines(ax: Axes | None, title: str, x_title: str, names: Sequence[object]) -> Axes:
    """Axes with a named line for each item, from the top down."""
    height = max(0.18 * len(names), min(style.HEIGHT, 0.8 + 0.3 * len(names)))
    ax = style.prepare(ax, title, x_title, height=height, grid="x")
    style.name_ticks(ax, "y", range(len(names)), [shortened(n, style.NAME_WIDTH) for n in names])
    spare = max(0, 3 - len(names)) / 2
    ax.set_ylim(len(names) - 0.5 + spare, -0.5 - spare)
    ax.spines["left"].set_visible(False)
    return ax


def _bars(ax: Axes, values: Floats, titles: Sequence[str]) -> list[Entry]:
    thickness = 0.76 / len(titles)
    entries: list[Entry] = []
    for place, (column, title) in enumerate(zip(values.T, titles, strict=True)):
        heights = np.arange(len(values)) - 0.38 + (place + 0.5) * thickness
        entries.append((ax.barh(heights, column, thickness, color=_colour(place))[0], title))
    ax.axvline(0, color=style.MUTED, linewidth=0.8)
    return entries


def _heatmap(ax: Axes, values: Floats, indices: Sequence[int], reach: float) -> None:
    ax.grid(False)
    ax.spines["bottom"].set_visible(False)
    edges = [np.arange(count + 1) - 0.5 for count in values.shape[::-1]]
    reach = reach or 1
    ax.pcolormesh(*edges, values, cmap=_DIVERGING, vmin=-reach, vmax=reach, ec="white", lw=1)
    style.name_ticks(ax, "x", range(len(indices)), [component(index) for index in indices])
    for (line, column), value in np.ndenumerate(values):
        text = number(float(value), 2, reach)
        colour = "white" if abs(value) > _DARK * reach else style.INK
        cell = ax.text(column, line, text, ha="center", va="center_baseline", **literal(text))
        cell.set(size=style.TEXT_SIZE - 0.5 - 1.5 * (len(text) > 6), color=colour, in_layout=False)


def _stacked_bars(ax: Axes, parts: Floats, titles: Sequence[str]) -> list[Entry]:
    entries: list[Entry] = []
    starts = parts.cumsum(axis=1) - parts
    for place, title in enumerate(titles):
        bars = ax.barh(
            range(len(parts)),
            parts[:, place],
            0.7,
            starts[:, place],
            color=_colour(place),
            ec="white",
            lw=0.4,
        )
        entries.append((bars[0], title))
    ax.set_xlim(0, 1.06 * (parts.sum(axis=1).max() or 1))
    ax.xaxis.set_major_formatter("{x:g}%")
    return entries


def _curves(ax: Axes, curve: Curve, values: Floats, titles: Sequence[str]) -> list[Entry]:
    entries: list[Entry] = []
    for place, (column, title) in enumerate(zip(values[curve.columns].T, titles, strict=True)):
        dashes = _LINES[place % len(_LINES)]
        (line,) = ax.plot(curve.places, column, color=_colour(place), lw=1.5, ls=dashes)
        entries.append((line, title))
    return entries
