"""A plot's last step: its legend, and margins that hold its text.

Matplotlib's layout engines draw a figure twice and measure it twice more. Here only the names
beside the axes and the legend's rows vary, so those alone are measured.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from truepca.report.plot.fonts import FontCheck, families, ignoring_missing_glyphs, literal
from truepca.report.plot.style import GRID, INK, TEXT_SIZE, WIDTH, Standalone

Entry: TypeAlias = tuple[Artist, str]

_HINTING = 1.06  # text fitted to a coarse grid of pixels can be this much wider
# In points.
_LEFT, _RIGHT, _TOP, _SECOND_AXIS = 44, 12, 24, 30
_TICKS, _AXIS_TITLE, _LEGEND_ROW, _SPARE = 19, 16, 14, 8
_SAMPLE = 3 * TEXT_SIZE  # a legend entry's marker, with the gaps on both sides


def finish(ax: Axes, entries: Sequence[Entry]) -> Axes:
    """Put the legend under the axes, where it hides no data."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    below = _TICKS + _AXIS_TITLE * bool(ax.get_xlabel())
    FontCheck(ax)
    with ignoring_missing_glyphs():
        rows = _legend(figure, ax, entries, below) if entries else 0
        if isinstance(ax, Standalone):
            _fit(figure, ax, below + _LEGEND_ROW * max(rows, 1) + 3)
        elif not has_layout(ax):
            _shrink(figure, ax, _LEGEND_ROW * rows + _TOP)
    _lighten_on_dark(figure, ax)
    return ax


def has_layout(ax: Axes) -> bool:
    """Whether Matplotlib will make room for what lies around the axes."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    return isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine | TightLayoutEngine)


def _legend(figure: Figure, ax: Axes, entries: Sequence[Entry], below: float) -> int:
    """Returns the number of its rows."""
    handles, names = zip(*entries, strict=True)
    is_alone = isinstance(ax, Standalone)
    room = 72 * (WIDTH - 0.1 if is_alone else ax.bbox.width / figure.dpi + 0.5)
    columns = _columns([_SAMPLE + _width(name) for name in names], room)
    across = blended_transform_factory(
        figure.transFigure if is_alone else ax.transAxes, ax.transAxes
    )
    box = ax.legend(
        handles,
        names,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=across + ScaledTranslation(0, -below / 72, figure.dpi_scale_trans),
        ncols=columns,
        frameon=False,
        prop={"size": TEXT_SIZE, "family": families()},
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1.1,
        handlelength=1.4,
        handletextpad=0.4,
        labelspacing=0.3,
    )
    for text in box.get_texts():
        text.set(color=INK, **literal(text.get_text()))
    return -(-len(names) // columns)


@lru_cache(maxsize=1024)
def _width(text: str) -> float:
    font = FontProperties(family=families(text), size=TEXT_SIZE)
    return _HINTING * text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def _columns(widths: Sequence[float], room: float) -> int:
    """As few rows as fit. Matplotlib fills each column in turn, the first ones fullest."""
    for rows in range(1, len(widths)):
        count = -(-len(widths) // rows)
        size, longer = divmod(len(widths), count)
        ends = [column * size + min(column, longer) for column in range(count + 1)]
        if sum(max(widths[start:end]) for start, end in pairwise(ends)) <= room:
            return count
    return 1


def _left_margin(ax: Axes) -> float:
    names = max((_width(label.get_text()) for label in ax.get_yticklabels()), default=0)
    left = names + _SPARE + (_AXIS_TITLE + _SPARE) * bool(ax.get_ylabel())
    return max(_LEFT, left, _width(ax.yaxis.get_major_formatter().get_offset()) + _SPARE)


def _shrink(figure: Figure, ax: Axes, foot: float) -> None:
    """A plain grid leaves no room for a legend or names, so the axes give up some of their cell."""
    if (place := ax.get_subplotspec()) is None:
        return
    cell = place.get_position(figure)
    wide, tall = (72 * pixels / figure.dpi for pixels in ax.figure.bbox.size)
    left = min((_left_margin(ax) - _LEFT / 2) / wide, cell.width / 2)
    bottom = min(foot / tall, cell.height / 2)
    ax.set_position((cell.x0 + left, cell.y0 + bottom, cell.width - left, cell.height - bottom))
    ax.set_in_layout(True)  # a later tight_layout still arranges it


def _lighten_on_dark(figure: Figure, ax: Axes) -> None:
    """The axes are always white, but the text around them lies on the caller's figure."""
    *colour, opacity = to_rgba(figure.get_facecolor())
    if opacity * (1 - sum(colour) / 3) > 0.5:
        for text in set(ax.findobj(Text)) - set(ax.texts):
            text.set_color(GRID)
        for each in (ax, *ax.child_axes):
            each.tick_params(labelcolor=GRID)


def _fit(figure: Figure, ax: Axes, bottom: float) -> None:
    """The axes keep their height, and the figure grows around them."""
    ax.apply_aspect()
    tall, wide = 72 * figure.get_figheight() * ax.get_position(original=True).height, 72 * WIDTH
    left, right = _left_margin(ax), _SECOND_AXIS if ax.child_axes else _RIGHT
    whole = tall + bottom + _TOP
    figure.set_figheight(whole / 72)
    ax.set_position((left / wide, bottom / whole, 1 - (left + right) / wide, tall / whole))
