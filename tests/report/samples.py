"""Data for the report's tests, and what it means for a plot to be legible."""

from itertools import combinations

import numpy as np

from truepca.report.plot.fonts import ignoring_missing_glyphs

NAMES = ["<script>alert(1)</script>", "$x_1$", "_hidden", "[bold]", "=1+1", "身高"]
TOUCHING = 0.5  # pixels: boxes that share an edge do not overlap


def correlated(rows, columns, rank=3):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns))
    return signal + 0.3 * rng.normal(size=(rows, columns))


def visible_texts(ax):
    """Draw the plot, and return every piece of text in it."""
    with ignoring_missing_glyphs():
        ax.figure.draw_without_rendering()
    texts = [*ax.texts, ax.xaxis.label, ax.yaxis.label, ax._left_title]
    texts += ax.get_legend().get_texts() if ax.get_legend() else []
    for axis in (ax.xaxis, ax.yaxis):
        low, high = sorted(axis.get_view_interval())
        texts += [t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high]
    return [text for text in texts if text.get_visible() and text.get_text()]


def assert_legible(ax):
    texts = visible_texts(ax)
    with ignoring_missing_glyphs():
        boxes = [(text.get_text(), text.get_window_extent().padded(-TOUCHING)) for text in texts]
    for name, box in boxes:
        assert ax.figure.bbox.count_contains(box.corners()) == 4, f"{name!r} is clipped"
    for (one, box), (other, other_box) in combinations(boxes, 2):
        assert not box.overlaps(other_box), f"{one!r} overlaps {other!r}"
