"""What kind of values each column holds, judged from its first rows."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from truepca.arrays import Floats
from truepca.files.cells import Cells
from truepca.files.numbers import Glance, is_percent

_MOSTLY = 0.85  # names may repeat now and then, and still be names and not groups
# What laboratories write in place of a number.
CENSORED = r"(?i)^([<>≤≥~≈]=?\s*-?[0-9.,]+|(n\.?d\.?|bdl|<\s*lo[dq]|trace)$)"
MEASURE = r"^([+-]?[0-9][0-9.,]*)\s?([\p{L}°℃‰][\p{L}°/²³]{0,7})$"
_DATE = (
    r"^(\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}|\d{4}[-/年]\d{1,2}|\d{1,2}:\d{2}"
    r"|\d{1,2}[- ]\p{L}{3,9}\.?[- ]\d{2,4}|\p{L}{3,9}\.? \d{1,2}, \d{4})"
)


class Profile(NamedTuple):
    kind: Literal["number", "text", "date", "empty", "annotation"]
    whole: bool = False  # only whole numbers
    distinct: bool = False  # no number, or hardly any text, is repeated or missing
    levels: int = 0  # how many different values there are
    counter: bool = False  # 0, 1, 2, ... or 1, 2, 3, ...
    percent: bool = False
    calendar: bool = False  # could be dates: yyyymmdd, or a spreadsheet's count of days
    unit: str = ""  # what follows each number, as in 5.1 cm
    guessed: bool = False  # text by its look, not by a declared type


def profile_numbers(values: Floats) -> list[Profile]:
    if not len(values):
        return [Profile("empty")] * values.shape[1]
    present = ~np.isnan(values)
    ordered = np.sort(values, axis=0)
    levels = (ordered[1:] > ordered[:-1]).sum(axis=0) + present.any(axis=0)
    whole = ((values == np.rint(values)) | ~present).all(axis=0)
    counter = np.isin(values[0], (0, 1)) & (values[1:] == values[:-1] + 1).all(axis=0)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    calendar = (whole & (low >= 19000101) & (high <= 21001231)) | ((low > 15000) & (high < 73000))
    facts = zip(*(fact.tolist() for fact in (whole, levels, counter, calendar)), strict=True)
    return [
        Profile("number" if n else "empty", is_whole, n == len(values), n, counts, False, dated)
        for is_whole, n, counts, dated in facts
    ]


def profile_labels(text: pl.Series) -> Profile:
    given = text.filter(text.fill_null("") != "")
    if not len(given):
        return Profile("empty")
    levels = given.n_unique()
    dated = 2 * given.str.contains(_DATE).sum() > len(given)
    return Profile(
        "date" if dated else "text", distinct=levels > _MOSTLY * len(text), levels=levels
    )


def profile_cells(cells: Cells, codes: Sequence[str]) -> list[Profile]:
    """A column of numbers with some text in it stays numeric, so that the text gets reported."""
    glance = Glance.at(cells, codes)
    profiles = profile_numbers(glance.values)
    numbers = glance.number.sum(axis=0)
    percent = (cells.shaped(is_percent(cells.text)) & glance.number).sum(axis=0)
    for index in np.flatnonzero(2 * percent > numbers):
        profiles[index] = profiles[index]._replace(percent=True, whole=False)
    for index in np.flatnonzero(glance.word.any(axis=0)):
        text = cells.column(index)
        words = text.filter(glance.word[:, index])
        plain = words.filter(~words.str.contains(CENSORED))
        varied = profiles[index].levels > max(plain.n_unique(), 2)
        if numbers[index] and (numbers[index] >= len(plain) or varied):
            distinct = text.n_unique() == len(text)
            profiles[index] = profiles[index]._replace(distinct=distinct)
        elif unit := _unit(words):
            profiles[index] = Profile("number", unit=unit)
        else:
            profiles[index] = profile_labels(text)._replace(guessed=True)
    return profiles


def _unit(words: pl.Series) -> str:
    """The unit of measurements such as 5.1 cm. Codes (1A) and a few doses (10 mg) have none."""
    units = words.str.extract(MEASURE, 2)
    if 2 * units.count() <= len(words):
        return ""
    fractional = words.str.contains(r"[0-9][.,][0-9]").any()
    varied = words.n_unique() > min(12, len(words) / 2)
    if varied and (fractional or words.str.contains(r"\s").all()):
        return str(units.drop_nulls().mode().sort()[0])
    return ""
