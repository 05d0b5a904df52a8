"""Choose installed fonts that hold the characters to be drawn."""

from functools import cache
from typing import Any

from matplotlib import font_manager, get_cachedir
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
    """The fonts to try, in order. A Chinese font is large, and is opened only when needed."""
    chinese = _first_installed(_CHINESE) if max(text, default="") >= _FIRST_CJK else ()
    return [*_first_installed(_LATIN), _BUNDLED, *chinese]


def literal(text: str) -> dict[str, Any]:
    """The properties that draw text as typed: `$x_1$` is not mathematics."""
    return {"fontfamily": families(text), "parse_math": False, "usetex": False}


def missing_font(ax: Axes) -> str | None:
    """What to tell the user if the plot holds characters that none of its fonts has."""
    texts = "".join(text.get_text() for text in ax.findobj(Text))
    paths = [font_manager.findfont(font_manager.FontProperties([name])) for name in families(texts)]
    fonts = [font_manager.get_font(path) for path in paths]
    absent = sorted(
        character
        for character in set(texts) - {"\n"}
        if not any(font.get_char_index(ord(character)) for font in fonts)
    )
    if not absent:
        return None
    problem = f"The figures show {' '.join(absent[:5])} as boxes, for want of a font."
    if absent[-1] < _FIRST_CJK or _first_installed(_CHINESE):
        return f"{problem} SVG figures and the page use the viewer's fonts, and can show them."
    return (
        f"{problem} Install {_CHINESE[0]} (Debian and Ubuntu: fonts-noto-cjk), then delete "
        f"Matplotlib's list of fonts, fontlist-*.json in {get_cachedir()}."
    )
