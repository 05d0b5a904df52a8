"""A plot's last step: its legend and, in a figure of its own, margins that hold its text.

Matplotlib's layout engines draw a figure twice and measure it twice more. Here only the names
beside the axes and the legend's rows vary, so those alone are measured.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation, blended_transform_factory

from truepca.report.plot.fonts import FontCheck, families, ignoring_missing_glyphs, literal
from truepca.report.plot.style import INK, TEXT_SIZE, WIDTH, Standalone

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
    return ax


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


def _fit(figure: Figure, ax: Axes, bottom: float) -> None:
    """The axes keep their height, and the figure grows around them."""
    ax.apply_aspect()
    tall, wide = 72 * figure.get_figheight() * ax.get_position(original=True).height, 72 * WIDTH
    names = max((_width(label.get_text()) for label in ax.get_yticklabels()), default=0)
    left = max(_LEFT, names + _SPARE + (_AXIS_TITLE + _SPARE) * bool(ax.get_ylabel()))
    left = max(left, _width(ax.yaxis.get_major_formatter().get_offset()) + _SPARE)
    right = _SECOND_AXIS if ax.child_axes else _RIGHT
    whole = tall + bottom + _TOP
    figure.set_figheight(whole / 72)
    ax.set_position((left / wide, bottom / whole, 1 - (left + right) / wide, tall / whole))
