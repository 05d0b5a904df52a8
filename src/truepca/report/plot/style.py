"""The look that all plots share. It is set on each artist, so Matplotlib's settings stay put."""

import io
from collections.abc import Sequence
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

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
WIDTH = 4.9  # inches: legible at full width on a phone, and two abreast on paper
HEIGHT = 3.2  # of the axes alone


class Standalone(Axes):
    """Axes that a notebook can show, although pyplot does not know them."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        figure, image = self.get_figure(root=True), io.BytesIO()
        assert figure is not None
        figure.savefig(image, format="png", dpi=200)
        return image.getvalue(), {"width": round(100 * figure.get_figwidth())}


def new_axes(height: float = HEIGHT, across: float = WIDTH, layout: Any = "none") -> Axes:
    """The axes of a figure that pyplot does not track."""
    figure = Figure((across, height), layout=layout, facecolor="white")
    FigureCanvasAgg(figure)
    grid = figure.add_gridspec(left=0.13, right=0.97, bottom=0, top=1)
    return figure.add_subplot(grid[0], axes_class=Standalone)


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
    quiet_ticks(ax)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.get_offset_text().set(fontfamily=families(), fontsize=TEXT_SIZE)
    ax.yaxis.get_offset_text().set(x=-0.01, ha="right")  # clear of the title
    ax.grid(False)
    if grid:
        ax.grid(True, axis=grid, color=GRID, linewidth=0.7)
    ax.set_axisbelow(True)
    ax.set_title(title, loc="left", y=1, pad=9, size=11, weight="bold", c=INK, **literal(title))
    ax.set_xlabel(x, size=TEXT_SIZE + 0.5, color=INK, **literal(x))
    ax.set_ylabel(y, size=TEXT_SIZE + 0.5, color=INK, **literal(y))
    return ax


def quiet_ticks(ax: Any) -> None:
    ax.tick_params(length=0, pad=4, colors=MUTED, labelsize=TEXT_SIZE, labelfontfamily=families())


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
