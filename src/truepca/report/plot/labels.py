"""Name points without overlap. Places are chosen at each drawing, for the size the axes have."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation

from truepca.arrays import Floats
from truepca.report.names import shortened
from truepca.report.plot.fonts import literal
from truepca.report.plot.placement import place
from truepca.report.plot.style import INK, MUTED, NAME_WIDTH, TEXT_SIZE

_BACKING = {"boxstyle": "square,pad=0.05", "facecolor": "white", "alpha": 0.7, "linewidth": 0}
_SHAFT = np.linspace(0.05, 1, 40)[:, None, None]
_MOST_OBSTACLES = 5000


class Labels(Artist):
    """The names of one plot, most important first. One that finds no room is hidden."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._texts: list[Annotation] = []
        self._outward: list[bool] = []
        self._obstacles = [np.empty((0, 2))]
        self._placed_for: bytes | None = None
        self._leaders = LineCollection([], colors=MUTED, linewidths=0.45, zorder=4)
        ax.add_collection(self._leaders, autolim=False)
        self.set(zorder=-1, in_layout=False)  # it moves the texts, so it is drawn before them
        ax.add_artist(self)

    def add(
        self,
        points: Floats,
        names: Sequence[object],
        colour: str = INK,
        *,
        arrows: bool = False,
        size: float = TEXT_SIZE - 0.5,
    ) -> None:
        """With `arrows`, the points are tips of arrows from the origin, and names go beyond."""
        for point, name in zip(points, names, strict=True):
            text = shortened(name, NAME_WIDTH)
            label = self._ax.annotate(
                text, tuple(point), (0, 0), textcoords="offset points", annotation_clip=False
            )
            label.set(ha="center", va="center", size=size, color=colour, **literal(text))
            label.set(bbox=_BACKING, zorder=6, in_layout=False)
            self._texts.append(label)
            self._outward.append(arrows)
        if arrows:
            self.avoid(*(_SHAFT * points).reshape(-1, 2).T)

    def avoid(self, x: Floats, y: Floats) -> None:
        """Points that names should cover as little as they can."""
        step = 1 + len(x) // _MOST_OBSTACLES
        self._obstacles.append(np.column_stack([x[::step], y[::step]]))

    def draw(self, renderer: Any) -> None:
        if not self._texts:
            return
        per_point = renderer.points_to_pixels(1.0)
        to_screen = self._ax.transData.transform
        anchors = to_screen([text.xy for text in self._texts]) / per_point
        frame = self._ax.bbox.extents / per_point
        state = np.append(anchors, [*frame, per_point]).round(1).tobytes()
        if state == self._placed_for:
            return
        self._placed_for = state
        for text in self._texts:
            text.set_visible(True)
        sizes = np.array([text.get_window_extent(renderer).size for text in self._texts])
        headings = (anchors - to_screen((0, 0)) / per_point) * np.array(self._outward)[:, None]
        obstacles = to_screen(np.concatenate(self._obstacles)) / per_point
        spots = place(anchors, sizes / per_point, headings, obstacles, frame)
        to_data, leaders = self._ax.transData.inverted().transform, []
        for text, anchor, spot in zip(self._texts, anchors, spots, strict=True):
            text.set_visible(spot is not None)
            if spot is not None:
                text.xyann = tuple(spot.centre - anchor)
                if spot.leader_end is not None:
                    leaders.append(to_data(np.array([anchor, spot.leader_end]) * per_point))
        self._leaders.set_segments(leaders)
