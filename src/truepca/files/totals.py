"""Recognise the totals and means that people type under a table."""

import numpy as np
import polars as pl

from truepca.arrays import Floats
from truepca.files.chunk import Chunk
from truepca.files.names import SUMMARY
from truepca.files.notes import Note

_TOTAL = r"(?i)^((grand |sub-?)?totals?|summe|gesamt|合计|总计|小计|合計|итого):?$"
_MOST_ROWS = 8
_FEWEST_ABOVE = 5  # with fewer, a row may equal their sum by chance


@np.errstate(all="ignore")
def summary_rows(last: Chunk, earlier_sums: Floats, earlier_rows: int) -> tuple[int, list[Note]]:
    """How many closing rows sum up the others, and a hint if some are only named so."""
    named = _named(last)
    count = max(named, 1)
    rows, closing = earlier_rows + len(last) - count, last.values[-count:]
    sums = earlier_sums + np.nansum(last.values[:-count], axis=0)
    if not named:
        is_total = np.allclose(closing, sums, rtol=1e-5, atol=0) and np.count_nonzero(sums) > 1
        return int(is_total and rows >= _FEWEST_ABOVE), []
    if rows < 2:
        return 0, []
    # Typed figures are rounded, means more so than sums.
    agrees = np.isclose(closing, sums, rtol=0.005, atol=0)
    agrees |= np.isclose(closing, sums / rows, rtol=0.02, atol=0)
    if (2 * agrees.sum(axis=1) >= np.isfinite(closing).sum(axis=1)).any():
        return named, []
    name = next(filter(None, last.labels.row(-1)))
    return 0, [Note("maybe_summary", {"line": int(last.lines[-1]), "name": name})]


def inner_totals(chunk: Chunk) -> list[Note]:
    """A hint for the first row that is named as a total, wherever it stands."""
    for column in chunk.labels:
        if len(rows := column.str.contains(_TOTAL).arg_true()):
            line, name = int(chunk.lines[rows[0]]), column[rows[0]]
            return [Note("maybe_summary", {"line": line, "name": name})]
    return []


def _named(last: Chunk) -> int:
    """How many of the last rows have a name such as Total."""
    if not last.labels.width:
        return 0
    tail = last.labels.tail(_MOST_ROWS).select(pl.all().str.contains(SUMMARY))
    named = np.asarray(tail.fill_null(False).to_numpy().any(axis=1))
    return int(np.cumprod(named[::-1]).sum())
