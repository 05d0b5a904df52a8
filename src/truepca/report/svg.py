"""Turn a figure into SVG whose text stays text, which the viewer's own fonts then draw."""

import io
import re
import threading
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes

from truepca.report.plot.fonts import ignoring_missing_glyphs

# Matplotlib takes these settings from its global state alone, so they are borrowed in turn.
_SETTINGS = threading.Lock()
_TEXT_AS_TEXT = {"svg.fonttype": "none", "svg.image_inline": True, "savefig.bbox": None}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_RASTER_DPI = 160  # for clouds too dense to be drawn as shapes
_PAGE_WIDE = re.compile(r'(?<=<g) id="[^"]*"|<style.*?</style>')


def saved(ax: Axes, kind: str, name: str, dpi: int = _RASTER_DPI) -> bytes:
    """The figure as a file of some kind, the same bytes each time. `name` makes its ids unique."""
    figure, stream = ax.get_figure(root=True), io.BytesIO()
    assert figure is not None
    settings: Any = _TEXT_AS_TEXT | {"svg.hashsalt": name}
    metadata = {"svg": _NO_METADATA, "pdf": {"CreationDate": None}}.get(kind)
    with _SETTINGS, mpl.rc_context(settings), ignoring_missing_glyphs():
        figure.savefig(stream, format=kind, dpi=dpi, metadata=metadata)
    return stream.getvalue()


def inline(ax: Axes, name: str) -> str:
    """An `<svg>` element, without the ids and styles that would clash with others in a page."""
    document = saved(ax, "svg", name).decode()
    return _PAGE_WIDE.sub("", document[document.index("<svg") :])
