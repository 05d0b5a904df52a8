"""Choose installed fonts that hold the characters to be drawn."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from matplotlib import font_manager, get_cachedir
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Text

# The first three share their metrics, so a browser's text fits the room that was measured here.
_LATIN = ("Arial", "Liberation Sans", "Helvetica")
_BUNDLED = "DejaVu Sans"
_CHINESE = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Heiti SC",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans CJK JP",  # the only face of Noto's collection that Matplotlib 3.10 sees
    "Arial Unicode MS",
)
_FIRST_CJK = "\u2e80"


@cache
def _first_installed(candidates: tuple[str, ...]) -> tuple[str, ...]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return tuple(name for name in candidates if name in installed)[:1]


def families(text: str = "") -> list[str]:
    """The fonts to try, in order. Each one slows every text down, so few are given."""
    if text.isascii() and (latin := _first_installed(_LATIN)):
        return [*latin]
    chinese = _first_installed(_CHINESE) if max(text, default="") >= _FIRST_CJK else ()
    return [*_first_installed(_LATIN), _BUNDLED, *chinese]


def literal(text: str) -> dict[str, Any]:
    """The properties that draw text as typed: `$x_1$` is not mathematics."""
    return {"fontfamily": families(text), "parse_math": False, "usetex": False}


@contextmanager
def ignoring_missing_glyphs() -> Iterator[None]:
    """Silence Matplotlib's warning for each character. `FontCheck` says more, and once."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


class FontCheck(Artist):
    """When its axes are drawn as an image, says once if a font is missing, and which to install."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self.set(in_layout=False, zorder=100)
        ax.add_artist(self)

    def draw(self, renderer: Any) -> None:
        if self._ax.figure.canvas.get_default_filetype() == "svg":
            return
        texts = "".join(text.get_text() for text in self._ax.findobj(Text))
        properties = [font_manager.FontProperties(family=[name]) for name in families(texts)]
        fonts = [font_manager.get_font(font_manager.findfont(each)) for each in properties]
        for character in set(texts) - {"\n"}:
            if not any(font.get_char_index(ord(character)) for font in fonts):
                _tell(character >= _FIRST_CJK and not _first_installed(_CHINESE))


@cache
def _tell(needs_chinese: bool) -> None:
    advice = "The page and SVG figures use the viewer's fonts, and can show them."
    if needs_chinese:
        advice = (
            f"Install {_CHINESE[0]} (Debian and Ubuntu: fonts-noto-cjk), then delete Matplotlib's "
            f"list of fonts, fontlist-*.json in {get_cachedir()}."
        )
    logging.getLogger("truepca").warning(
        "Some characters are drawn as boxes, for want of a font. %s", advice
    )
