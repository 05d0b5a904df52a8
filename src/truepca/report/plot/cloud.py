"""Draw points: as markers while they can be told apart, and then as density."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.image import AxesImage

from truepca.arrays import Array, Floats
from truepca.report.plot.groups import Palette

MOST_MARKERS = 5000
_MOST_SHAPES = 700  # beyond this, markers go into a vector file as one picture
_FAINTEST = 0.28  # the opacity of a cell of the density that holds a single point


class Points(Artist):
    """An invisible record of what was plotted, from which the page names a point."""

    def __init__(
        self,
        ax: Axes,
        x: Floats,
        y: Floats,
        titles: Sequence[str],
        names: Sequence[object] | None = None,
    ) -> None:
        """Without `names`, the points are the analysis's rows."""
        super().__init__()
        self.coordinates, self.titles, self.names = (x, y), titles, names
        self.set(visible=False, in_layout=False)
        ax.add_artist(self)


def cloud(ax: Axes, x: Floats, y: Floats, palette: Palette, *, faint: bool = False) -> None:
    if len(x) > MOST_MARKERS:
        _density(ax, x, y, palette, 0.6 if faint else 1.0)
        return
    crowding = np.log10(len(x))
    size = np.interp(crowding, [1, 2.2, 3, 3.7], [42, 22, 11, 6]) * (0.7 if faint else 1)
    alpha = np.interp(crowding, [1.5, 2.2, 3.7], [0.95, 0.8, 0.5]) * (0.75 if faint else 1)
    counts = np.bincount(palette.codes)
    for look in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        members = palette.codes == look
        ax.scatter(
            x[members],
            y[members],
            s=size,
            color=palette.colours[look],
            marker=palette.markers[look],
            alpha=alpha,
            linewidths=0,
            rasterized=len(x) > _MOST_SHAPES,
            zorder=2,
        )


def _density(ax: Axes, x: Floats, y: Floats, palette: Palette, opacity: float) -> None:
    """Each cell mixes its groups' colours, and darkens with the logarithm of its count."""
    codes = palette.codes
    if not (seen := np.isfinite(x + y)).all():
        x, y, codes = x[seen], y[seen], codes[seen]
    if not len(x):
        return
    ax.update_datalim([(x.min(), y.min()), (x.max(), y.max())])
    side = int(np.clip(np.sqrt(len(x)), 120, 170))
    across, *x_range = _bins(ax.xaxis.get_transform().transform(x), side)
    upward, *y_range = _bins(ax.yaxis.get_transform().transform(y), side)
    looks = len(palette.colours)
    counts = np.bincount((upward * side + across) * looks + codes, minlength=side * side * looks)
    counts = counts.reshape(side, side, looks)
    totals = counts.sum(axis=2)
    pixels = counts @ to_rgba_array(palette.colours) / np.maximum(totals, 1)[..., None]
    depth = np.log(np.maximum(totals, 1)) / np.log(max(totals.max(), 2))
    pixels[..., 3] *= opacity * (_FAINTEST + (1 - _FAINTEST) * depth)
    picture(ax, np.clip(pixels, 0, 1), (x_range[0], x_range[1], y_range[0], y_range[1]), 2)
    ax.autoscale_view()


def _bins(values: Floats, count: int) -> tuple[Array, float, float]:
    low, high = float(values.min()), float(values.max())
    high += high == low
    places = ((values - low) * (count / (high - low))).astype(np.int32)
    return np.minimum(places, count - 1, out=places), low, high


def picture(
    ax: Axes, pixels: Floats, extent: tuple[float, float, float, float], zorder: float
) -> None:
    """An image that leaves the axes' limits alone. Its extent is after any non-linear scale."""
    image = AxesImage(ax, interpolation="none", origin="lower", extent=extent, zorder=zorder)
    image.set_data(pixels)
    image.set(transform=ax.transLimits + ax.transAxes, clip_path=ax.patch, in_layout=False)
    ax.add_image(image)
