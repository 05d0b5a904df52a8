"""Decide whether a first row that holds numbers is a header, such as wavelengths or years."""

import re

import numpy as np

from truepca.arrays import Array, Floats
from truepca.errors import DataError
from truepca.files.cells import Cells
from truepca.files.names import suggests_id
from truepca.files.notes import quoted
from truepca.files.numbers import Glance
from truepca.files.profiles import CENSORED

_BY_CHANCE = 8  # a row of this many measurements is hardly ever in order by chance


def is_header(sample: Cells, glance: Glance, row: int, below: Array, numeric: Array) -> bool:
    """Compare a row with the rows `below`. If it could be either, ask."""
    cells = sample.row(row)
    words = [cells[index] for index in np.flatnonzero(glance.word[row] & numeric)]
    if not len(below):
        return bool(words)
    columns = glance.number[row] & numeric
    top, body = glance.values[row, columns], glance.values[below][:, columns]
    labels = np.flatnonzero(~numeric & glance.word[below].any(axis=0))
    if any(cells[index] and cells[index] in sample.column(index)[row + 1 :] for index in labels):
        return False
    if not len(top):
        return bool(words)
    remarks = any(re.match(CENSORED, word) or (sample.text == word).sum() > 1 for word in words[:9])
    if len(words) >= max(len(top), 2) and not remarks:
        return True
    named_corner = suggests_id(cells[0], distinct=True) or (
        not cells[0] and _names_rows(sample, glance, below)
    )
    verdict = named_corner or _is_axis(top, body, labelled=bool(words) or len(labels) > 0)
    if verdict is None or (not verdict and words and not remarks):
        shown = quoted(", ".join(cells[: sample.lengths[row]][:6]))
        advice = f" If {quoted(words[0])} marks a missing value, add --na for it." if words else ""
        raise DataError(
            f"Line {sample.lines[row]} ({shown}) could be a header or a row of data. "
            f"Pass --header or --no-header.{advice}"
        )
    return verdict


def _names_rows(sample: Cells, glance: Glance, below: Array) -> bool:
    """Whether the first column is row names or row numbers."""
    values = glance.values[below, 0]
    if glance.word[below, 0].all():
        return sample.column(0).gather(below).n_unique() == len(below)
    return len(values) > 2 and bool((np.diff(values) == 1).all())


@np.errstate(all="ignore")
def _is_axis(top: Floats, body: Floats, *, labelled: bool) -> bool | None:
    """Whether numbers name their columns; None if that cannot be told."""
    if len(top) < 2 or len(set(top.tolist())) < len(top) or not np.isfinite(top).all():
        return False
    body = np.where(np.isfinite(body), body, np.nan)
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    reach = (high - low) * (1 + 10 / len(body))
    far = len(body) > 1 and np.mean((top < low - reach) | (top > high + reach)) > 0.75
    rounder = (top == np.rint(top)).all() and np.mean(body % 1 > 0) > 0.6
    steps, steps_below = np.diff(top), np.diff(body)
    even = _even(steps[None]).all() and (len(top) == 2 or _even(steps_below).mean() < 0.3)
    if even and ((top >= 1900) & (top <= 2100)).all() and (labelled or far or rounder):
        return bool(len(top) > 2 or far or rounder)
    if even and len(top) > 2:
        if far or len(top) >= _BY_CHANCE or (rounder and (labelled or top[0] == 0 or len(top) > 3)):
            return True
        return None if rounder or (top[0] == 0 and steps[0] == 1) else False
    if _ordered(steps[None]).all() and len(top) > 2:
        unlike = _ordered(steps_below).mean() < 0.3
        if (far and (unlike or rounder)) or (unlike and len(top) >= _BY_CHANCE):
            return True
    if rounder and (far or top.tolist() == [0, 1]):
        return True if labelled else None
    could_be_names = (top == np.rint(top)).all() or _ordered(steps[None]).all()
    return None if far and could_be_names and len(top) > 2 else False


def _even(steps: Floats) -> Array:
    return np.asarray((np.abs(steps - steps[:, :1]) < 0.02 * np.abs(steps[:, :1])).all(axis=1))


def _ordered(steps: Floats) -> Array:
    return np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))
