"""Numbers as people write them, and the ways in which they write "missing"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from truepca.arrays import Array, Floats
from truepca.files.cells import Cells

MISSING = (
    *("", "na", "n/a", "n.a.", "nan", "null", "none", "missing", "<na>", "\\n", "缺失"),
    *(".", "..", "...", "?", "-", "--", "---", "–", "—", "…"),
    *("#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
)

# Full Unicode normalisation would also turn 10² into 102.
_LOOK_ALIKES = dict(zip("０１２３４５６７８９．，％＋－−–’", "0123456789.,%+---'", strict=True))
_LOOK_ALIKES |= dict.fromkeys("\xa0\u2009\u202f", " ")


def _pattern(decimal: str) -> str:
    gap = "[, ']" if decimal == "." else "[. ']"
    grouped = f"[1-9][0-9]{{0,2}}({gap}[0-9]{{3}})+|[1-9][0-9]?(,[0-9]{{2}})+,[0-9]{{3}}"
    return f"^[+-]?({grouped}|[0-9]*)([{decimal}][0-9]*)?([eE][+-]?[0-9]+)?$"


def _tidy(text: pl.Series) -> pl.Series:
    """Take off currency and percent signs, and put a minus sign in front."""
    return (
        text.str.replace_many(_LOOK_ALIKES)
        .str.replace_all(r" ?[$€£¥￥₹₽₩] ?| ?%$", "")
        .str.replace(r"^\(([0-9.,' ]+)\)$|^([0-9.,' ]+)-$", "-${1}${2}")
        .str.replace(r"(\.[0-9]+)[dD]([+-][0-9]+)$", "${1}e${2}")
    )


def _cast(text: pl.Series) -> Floats:
    return text.cast(pl.Float64, strict=False).to_numpy(writable=True)


def parse(text: pl.Series, decimal: str) -> Floats:
    """The number in each cell, or NaN. A percentage keeps its face value."""
    if decimal == ",":
        values = _cast(text.str.replace(".", "!", literal=True).str.replace(",", ".", literal=True))
    else:
        values = _cast(text)
    failed = np.flatnonzero(np.isnan(values))
    failed = failed[text.gather(failed).str.contains(r"\d").to_numpy()]
    if len(failed):
        tidy = _tidy(text.gather(failed))
        bare = tidy.str.replace_all("[, ']" if decimal == "." else "[. ']", "")
        valid = tidy.str.contains(_pattern(decimal)).to_numpy()
        values[failed] = np.where(valid, _cast(bare.str.replace(",", ".", literal=True)), np.nan)
    return values


def is_missing(text: pl.Series, codes: Sequence[str]) -> Array:
    spellings = [*MISSING, *(code.lower() for code in codes)]
    return text.str.to_lowercase().is_in(spellings).to_numpy()


def is_percent(text: pl.Series) -> Array:
    return (text.str.ends_with("%") | text.str.ends_with("％")).to_numpy()


def numeric_codes(codes: Sequence[str]) -> Floats:
    """The missing-value codes that are numbers, which match however they are written."""
    values = either(pl.Series(codes, dtype=pl.String))
    return values[~np.isnan(values)]


def either(text: pl.Series) -> Floats:
    """Parse with a decimal point, or failing that with a decimal comma."""
    values = parse(text, ".")
    failed = np.flatnonzero(np.isnan(values))
    values[failed] = parse(text.gather(failed), ",")
    return values


@dataclass(frozen=True)
class Glance:
    """What each cell looks like, before the decimal mark is known."""

    values: Floats
    number: Array
    word: Array  # neither a number nor missing

    @classmethod
    def at(cls, cells: Cells, codes: Sequence[str] = ()) -> "Glance":
        values = either(cells.text)
        word = np.isnan(values)
        number = ~word
        word[word] = ~is_missing(cells.text.filter(word), codes)
        return cls(cells.shaped(values), cells.shaped(number), cells.shaped(word))
