"""The rows before and after the reduction, and what a classifier makes of them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from truepca.analysis import Analysis
from truepca.arrays import Floats
from truepca.report.language import Language
from truepca.report.names import component, shortened
from truepca.report.plot import rows, style
from truepca.report.plot.cloud import picture
from truepca.report.plot.groups import Palette
from truepca.report.plot.margins import Entry, finish, has_layout
from truepca.report.plot.subject import Subject, analysis_of, axis_title, chosen
from truepca.stats.classification import Classification

_CELLS = 160  # along each side of the classifier's regions
_TINT = 0.14
_LEGENDS = 0.16  # of the height, where no layout engine makes room for them


def before(
    subject: Subject,
    data: Any = None,
    *,
    group: Any = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """The rows on the first two variables that vary, as they were read."""
    say, analysis = Language(lang), analysis_of(subject, data, group)
    places = np.argsort(analysis.fit.variances == 0, kind="stable")[:2]
    titles = [analysis.variables[place] for place in places]
    ax = style.prepare(ax, say("plot.before"), *(shortened(title, 44) for title in titles))
    palette = Palette.of(analysis, say)
    columns = dict(zip(titles, analysis.original(columns=places).T, strict=True))
    x, y = rows.draw_rows(ax, columns, palette)
    return finish(ax, palette.entries + rows.outliers_on_top(ax, analysis, x, y, say))


def after(
    subject: Subject,
    data: Any = None,
    *,
    group: Any = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """The rows on the first two components, with the classifier's regions and errors if any."""
    say, analysis = Language(lang), analysis_of(subject, data, group)
    pair, palette = chosen(analysis.fit, None, 2), Palette.of(analysis, say)
    ax = style.prepare(ax, say("plot.after"), *(axis_title(analysis.fit, i, say) for i in pair))
    x, y = rows.draw_rows(ax, {component(i): rows.score(analysis, i) for i in pair}, palette)
    entries = palette.entries + rows.outliers_on_top(ax, analysis, x, y, say)
    if isinstance(classifier := analysis.classification, Classification):
        _regions(ax, classifier, palette)
        entries.append(_errors(ax, analysis, classifier, x, y, say))
    return finish(ax, entries)


def before_after(
    subject: Subject,
    data: Any = None,
    *,
    group: Any = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """`before` and `after` side by side, as the two `child_axes` of the axes returned."""
    analysis = analysis_of(subject, data, group)
    if ax is None:
        ax = style.new_axes(style.HEIGHT + 1, 2 * style.WIDTH, layout="constrained")
    ax.set_axis_off()
    foot = 0 if has_layout(ax) else _LEGENDS
    before(analysis, lang=lang, ax=ax.inset_axes((0, foot, 0.44, 1 - foot)))
    after(analysis, lang=lang, ax=ax.inset_axes((0.56, foot, 0.44, 1 - foot)))
    return ax


def _regions(ax: Axes, classifier: Classification, palette: Palette) -> None:
    extent = (*ax.get_xlim(), *ax.get_ylim())
    ax.set(xlim=extent[:2], ylim=extent[2:])
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    grid = np.meshgrid(
        np.interp(middles, (0, 1), extent[:2]), np.interp(middles, (0, 1), extent[2:])
    )
    named = classifier.predict_plane(np.column_stack([side.ravel() for side in grid]))
    pixels = to_rgba_array(palette.colours, _TINT)[palette.of_group[named]]
    picture(ax, pixels.reshape(_CELLS, _CELLS, 4), extent, 0.4)
    ax.grid(False)


def _errors(
    ax: Axes, analysis: Analysis, classifier: Classification, x: Floats, y: Floats, say: Language
) -> Entry:
    """Ring the rows that lie in another group's region."""
    assert analysis.groups is not None
    used = classifier.rows
    named = classifier.predict_plane(np.column_stack([x[used], y[used]]))
    wrong = used[named != analysis.groups.codes[used]]
    size = 70 if len(wrong) < 40 else 22
    ax.scatter(
        x[wrong], y[wrong], s=size, facecolors="none", edgecolors=style.INK, lw=0.7, zorder=3
    )
    return style.swatch(style.INK, hollow=True), say("plot.errors", wrong=len(wrong), of=len(used))
