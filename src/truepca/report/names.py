"""Show a user's names as typed, whatever they hold."""

import unicodedata
from collections.abc import Sequence

from truepca.model import Model

# Overrides and isolates would reorder the text that follows the name.
_BIDI = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff")
_UNSAFE = ("Cc", "Cs", "Zl", "Zp")


def printable(text: object) -> str:
    """One line of text, with each control character spelt out as an escape."""
    text = str(text)
    return text if text.isprintable() else "".join(map(_harmless, text))


def _harmless(character: str) -> str:
    if character in "\r\n\t":
        return " "
    if character in _BIDI or unicodedata.category(character) in _UNSAFE:
        return character.encode("unicode_escape").decode("ascii")
    return character


def width(text: str) -> int:
    """The columns that a terminal gives the text: two for a Chinese character."""
    return len(text) if text.isascii() else sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def shortened(name: object, most: int = 60) -> str:
    """A printable name of at most `most` columns. Its end stays: long names often differ there."""
    text = printable(name)
    if width(text) <= most:
        return text
    tail = _leading(text[::-1], most // 3)[::-1]
    return f"{_leading(text, most - 1 - width(tail))}…{tail}"


def _leading(text: str, columns: int) -> str:
    for count, character in enumerate(text):
        columns -= _cells(character)
        if columns < 0:
            return text[:count]
    return text


def variable_names(model: Model) -> Sequence[object]:
    return model.columns or [f"V{number}" for number in range(1, model.n_columns + 1)]


def component(index: int) -> str:
    return f"PC{index + 1}"


def number(value: float, decimals: int = 3, size: float | None = None) -> str:
    """Fixed decimals while they suit `size`, the largest of the numbers that stand together."""
    size = abs(value) if size is None else size
    if size and not 10.0 ** (1 - decimals) <= size < 1e7:
        return f"{value:.{decimals - 1}e}"
    return f"{value:z,.{decimals if size < 100 else int(size < 1e4)}f}"
