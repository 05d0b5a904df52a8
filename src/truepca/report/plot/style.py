"""The look that all plots share. It is set on each artist, so Matplotlib's settings stay put."""

import io
from collections.abc import Sequence
from typing import Literal

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from truepca.report.names import width
from truepca.report.plot.fonts import families, literal

# Okabe and Ito's colours, then Paul Tol's. Each has its own marker, for print in grey.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#332288", "#999933", "#882255", "#44AA99", "#664400", "#222222"),
)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "<", ">", "p", "h", "*")
BLUE, ORANGE, ALERT = COLOURS[0], COLOURS[1], "#C2410C"
INK, MUTED, PALE, GRID = "#1F2933", "#5B6675", "#B4BDC8", "#ECEFF3"
DASHED = (0, (4, 3))
TEXT_SIZE = 9.0
NAME_WIDTH = 28  # a longer name is shortened in the middle
WIDTH, HEIGHT = 4.9, 4.2  # inches: legible at full width on a phone, and two abreast on paper

_LEGEND_COLUMNS = 62  # characters in one row of a legend


class _Standalone(Axes):
    """Axes that a notebook can show, although pyplot does not know them."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        figure, image = self.get_figure(root=True), io.BytesIO()
        assert figure is not None
        figure.savefig(image, format="png", dpi=200)
        return image.getvalue(), {"width": round(100 * figure.get_figwidth())}


def new_axes(height: float = HEIGHT, across: float = WIDTH) -> Axes:
    """The axes of a figure that pyplot does not track."""
    figure = Figure((across, height), layout="constrained", facecolor="white")
    FigureCanvasAgg(figure)
    return figure.add_subplot(axes_class=_Standalone)


def prepare(
    ax: Axes | None,
    title: str,
    x: str = "",
    y: str = "",
    *,
    height: float = HEIGHT,
    grid: Literal["both", "x", "y"] | None = "both",
) -> Axes:
    """The caller's axes or new ones, styled and titled."""
    ax = new_axes(height) if ax is None else ax
    ax.set_facecolor("white")
    for side, spine in ax.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=PALE, linewidth=0.8)
    ax.tick_params(length=0, pad=4, colors=MUTED, labelsize=TEXT_SIZE, labelfontfamily=families())
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.get_offset_text().set(fontfamily=families(), fontsize=TEXT_SIZE)
    ax.grid(False)
    if grid:
        ax.grid(True, axis=grid, color=GRID, linewidth=0.7)
    ax.set_axisbelow(True)
    ax.set_title(title, loc="left", y=1, pad=9, size=11, weight="bold", c=INK, **literal(title))
    ax.set_xlabel(x, size=TEXT_SIZE + 0.5, color=INK, **literal(x))
    ax.set_ylabel(y, size=TEXT_SIZE + 0.5, color=INK, **literal(y))
    return ax


def name_ticks(
    ax: Axes, side: Literal["x", "y"], places: Sequence[float], names: Sequence[str]
) -> None:
    axis = ax.xaxis if side == "x" else ax.yaxis
    axis.set_ticks(places, names, color=INK, **literal("".join(names)))


def equal_units(ax: Axes) -> None:
    """Draw to scale, by widening the limits or, if other axes share them, by shrinking the box."""
    is_shared = ax in ax.get_shared_x_axes() or ax in ax.get_shared_y_axes()
    ax.set_aspect("equal", adjustable="box" if is_shared else "datalim")


def swatch(colour: str, marker: str = "o", *, hollow: bool = False) -> Line2D:
    """A legend's sample of a marker."""
    face = "none" if hollow else colour
    return Line2D([], [], linestyle="", marker=marker, markersize=5.5, mec=colour, mfc=face)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """A legend under the axes, where it hides no data."""
    if not entries:
        return
    handles, names = zip(*entries, strict=True)
    drop = 35 if ax.get_xlabel() else 20
    figure = ax.get_figure(root=True)
    assert figure is not None
    box = ax.legend(
        handles,
        names,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop / 72, figure.dpi_scale_trans),
        ncols=_legend_columns([width(name) + 5 for name in names]),
        frameon=False,
        fontsize=TEXT_SIZE,
        borderaxespad=0,
        borderpad=0.2,
        columnspacing=1.2,
        handlelength=1.4,
        handletextpad=0.4,
        labelspacing=0.35,
    )
    for text in box.get_texts():
        text.set(color=INK, fontsize=TEXT_SIZE, **literal(text.get_text()))


def _legend_columns(widths: Sequence[int]) -> int:
    """The columns of the fewest rows that fit."""
    for rows in range(1, len(widths)):
        columns = -(-len(widths) // rows)
        if (sum(widths) if rows == 1 else columns * max(widths)) <= _LEGEND_COLUMNS:
            return columns
    return 1
