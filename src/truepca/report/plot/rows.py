"""The rows of an analysis as points: grouped, ringed by ellipses, and named."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb, to_rgba
from matplotlib.patches import Polygon

from truepca.analysis import Analysis
from truepca.arrays import Array, Floats
from truepca.report.language import Language
from truepca.report.names import component, shortened
from truepca.report.plot.cloud import MOST_MARKERS, Points, cloud
from truepca.report.plot.groups import Palette
from truepca.report.plot.labels import Labels
from truepca.report.plot.margins import Entry
from truepca.report.plot.style import ALERT, INK, name_ticks, swatch
from truepca.stats.ellipses import ellipse
from truepca.stats.labelled import largest

_MOST_ON_TOP = 60  # of the outliers over a density
_ENOUGH_FOR_AN_ELLIPSE = 50_000  # more rows would not move it by a line's width
_GOLDEN = (5**0.5 - 1) / 2


def score(analysis: Analysis, index: int) -> Floats:
    if index < analysis.n_components:
        column = analysis.scores[component(index)]
    else:
        column = analysis.spectrum.truncate(index + 1).transform(analysis.data.values)[:, index]
    return np.ascontiguousarray(column, np.float64)  # it is read many times


def draw_rows(
    ax: Axes, columns: dict[str, Floats], palette: Palette, *, faint: bool = False
) -> tuple[Floats, Floats]:
    """Plot two titled columns against each other, or one as a strip for each group."""
    x, *others = columns.values()
    y = others[0] if others else _strips(ax, palette)
    cloud(ax, x, y, palette, faint=faint)
    Points(ax, x, y, [*columns, ""][:2])
    ax.margins(0.07)
    return x, y


def _strips(ax: Axes, palette: Palette) -> Floats:
    """Heights that spread each group's rows evenly about its line."""
    names = [shortened(name, 16) for name in palette.names]
    name_ticks(ax, "y", [-look for look in range(len(names))], names)
    ax.grid(False, axis="y")
    ax.set_ylim(0.4 - max(len(names), 1), 0.6)
    spread = np.arange(len(palette.codes)) * _GOLDEN % 1 - 0.5
    return np.asarray(0.6 * spread - palette.codes)


def draw_ellipses(ax: Axes, analysis: Analysis, x: Floats, y: Floats, palette: Palette) -> None:
    weights = analysis.data.weights
    for look in range(palette.distinct):
        rows = np.flatnonzero(palette.codes == look)
        rows = rows[:: 1 + len(rows) // _ENOUGH_FOR_AN_ELLIPSE]
        outline = ellipse(x[rows], y[rows], None if weights is None else weights[rows])
        if outline is not None:
            colour = palette.colours[look]
            fill = to_rgba(colour, 0.08 if palette.distinct <= 5 else 0)
            edge = colour if len(x) <= MOST_MARKERS else _darker(colour)
            ax.add_patch(Polygon(outline, facecolor=fill, edgecolor=edge, lw=0.9, zorder=2.5))
    ax.autoscale_view()


def _darker(colour: str) -> tuple[float, float, float]:
    red, green, blue = to_rgb(colour)
    return 0.6 * red, 0.6 * green, 0.6 * blue


def outliers_on_top(
    ax: Axes, analysis: Analysis, x: Floats, y: Floats, say: Language
) -> list[Entry]:
    """Over a density, mark the worst of the flagged rows. Returns the legend's entry."""
    if len(x) <= MOST_MARKERS:
        return []
    worst = largest(analysis.outliers.severity, _MOST_ON_TOP)
    worst = worst[analysis.outliers.flagged[worst]]
    if not len(worst):
        return []
    ax.scatter(x[worst], y[worst], s=9, facecolors="none", edgecolors=ALERT, lw=0.7, zorder=3)
    return [(swatch(ALERT, hollow=True), say("plot.most_unusual", count=len(worst)))]


def name_rows(
    labels: Labels, analysis: Analysis, x: Floats, y: Floats, rows: Array, colour: str = INK
) -> None:
    names = analysis.row_names.gather(rows).to_list()
    labels.add(np.column_stack([x[rows], y[rows]]), names, colour)


def farthest(x: Floats, y: Floats, count: int) -> Array:
    """The rows that lie farthest out, in each axis's own spread."""
    return largest(x**2 / (x @ x or 1) + y**2 / (y @ y or 1), count)
