"""Find the table among a file's first rows: titles above it, its header, a row of units."""

import re
from dataclasses import dataclass, replace

import numpy as np

from truepca.arrays import Array
from truepca.errors import DataError
from truepca.files.cells import Cells
from truepca.files.header import is_header
from truepca.files.names import clean
from truepca.files.notes import Note
from truepca.files.numbers import Glance
from truepca.files.options import ReadOptions
from truepca.files.profiles import CENSORED, MEASURE

_PREAMBLE = 200  # rows searched for a header below a line of export details
_KEY_ENDS = (":", "=", "：")


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int  # the first row of data, as an index into the sample
    width: int
    notes: list[Note]


def find_layout(sample: Cells, options: ReadOptions) -> Layout:
    """Lay out a sample that has no blank rows."""
    if not sample.height:
        raise DataError("There is nothing to read: the table is empty.")
    rows = _Rows(sample, options)
    start = rows.first_of_data()
    at = None if options.header is False else rows.names_above(start)
    if at is None and options.header is not False:
        below = rows.body(start + 1)
        if options.header or is_header(sample, rows.glance, start, below, rows.numeric):
            at, start = start, rows.past_units(start + 1)
    if options.header is False:
        start = min([start, *(row for row in range(start) if rows.spans(row))])
    elif options.transpose and at is not None:
        start = at + 1  # a row of words under the header groups the samples
    while at is not None and start - 1 > at and rows.is_unmeasured(start - 1):
        start -= 1
    skipped = [int(sample.lines[row]) for row in range(start) if row != at]
    notes = [Note("skipped_lines", {"lines": skipped})] if skipped else []
    if at is None:
        return Layout(None, start, rows.width, [*notes, Note("no_header")])
    if rows.numbers[at] > rows.words[at]:
        notes.append(Note("numeric_header", {"line": int(sample.lines[at])}))
    header = _names(sample, at, start)
    named = [name for name in header if name]
    if header[0] and len(named) == rows.width and not all(header[: rows.width]):
        header = named  # extra tabs that only line the names up
    elif len(header) < rows.width:
        header = _align(header, rows, at, start, notes)
    return Layout(header, start, len(header), notes)


class _Rows:
    """Counts, for each row, over the columns that hold numbers further down."""

    def __init__(self, sample: Cells, options: ReadOptions) -> None:
        self.sample = sample
        self.glance = Glance.at(sample, options.missing_codes)
        if not self.glance.number[sample.height // 2 :].any():  # perhaps each number has its unit
            bare = replace(sample, text=sample.text.str.replace(MEASURE, "${1}"))
            self.glance = Glance.at(bare, options.missing_codes)
        self.filled = sample.filled()
        number, word = self.glance.number, self.glance.word
        counts = number.sum(axis=1)
        some = counts > 0
        # The rows that are richest in numbers show what a row of data looks like.
        data = counts >= np.median(counts[some]) / 2 if some.any() else ~some
        data[: np.flatnonzero(data)[data.sum() // 4]] = False
        self.numeric = number[data].sum(axis=0) > word[data].sum(axis=0)
        self.numbers = number[:, self.numeric].sum(axis=1)
        self.words = word[:, self.numeric].sum(axis=1)
        self.covered = self.filled[:, self.numeric].sum(axis=1)
        self.typical = float(np.median(self.filled[data].sum(axis=1)))
        lengths = np.bincount(sample.lengths[data])
        self.width = len(lengths) - 1 - int(lengths[::-1].argmax())

    def body(self, start: int) -> Array:
        return start + np.flatnonzero(self.numbers[start:] > self.words[start:])

    def spans(self, row: int) -> bool:
        """Whether a row reaches across the table, as a title or a comment does not."""
        length, cells = self.sample.lengths[row], self.sample.row(row)
        if cells[0].startswith(("#", "%", "//")) and not self._commented_header(row):
            return False
        needed = min(2, self.width - 1, self.numeric.sum())
        named = self.filled[row].sum()
        if named == 1 and self.filled[row, 0] and self.width > 1 and self.typical > 1:
            return bool(length == 1 and self.width == 2 and not self.numeric[0])
        covers = 2 * self.covered[row] > self.numeric.sum() or length == self.width - 1 == named
        return bool(covers and named >= needed)

    def _commented_header(self, row: int) -> bool:
        named = self.filled[row].sum()
        return bool(
            named > 1 and named - (self.sample.row(row)[0] == "#") in (self.width, self.width - 1)
        )

    def first_of_data(self) -> int:
        """The first row with numbers in it that is not a line of export details."""
        if not self.numeric.any():
            return 1
        rows = np.flatnonzero(self.numbers > 0).tolist()
        return int(next((row for row in rows if not self._is_detail(row)), rows[0]))

    def _is_detail(self, row: int) -> bool:
        """Whether a row with a number in it is a title, or a line such as "Samples:,150"."""
        named = self.filled[: row + _PREAMBLE].sum(axis=1)
        first = self.sample.row(row)[0]
        labelled = self.glance.word[row, 0]
        keyed = labelled and (first.endswith(_KEY_ENDS) or first.startswith("#"))
        is_names = (self.numbers == 0) & (2 * self.words > self.numeric.sum())
        below = named[row:][is_names[row : row + _PREAMBLE]]
        if len(below) and (keyed or (labelled and below.max() > named[: row + 1].max())):
            return True
        if any(self.spans(up) and not self.numbers[up] for up in range(max(row - 3, 0), row)):
            return False
        if len(below) and (self.words[row] >= self.numbers[row] or 2 * named[row] < self.typical):
            return True
        if first.startswith("#") and not self._commented_header(row):
            return True
        slight = named[row] <= 2 and (self.sample.lengths[row] < self.width or self.typical > 7)
        return bool(labelled and named[row] < self.typical and (keyed or slight))

    def names_above(self, start: int) -> int | None:
        """Among the rows of words above the data, the one that names the columns best."""
        rows = [row for row in range(start) if self.words[row] and self.spans(row)]
        if not self.numeric.any():
            return 0
        return max(rows, key=self._merit, default=None)

    def _merit(self, row: int) -> tuple[bool, bool, bool, int, int]:
        cells = self.sample.row(row)
        names = [cell for cell, numeric in zip(cells, self.numeric, strict=False) if numeric]
        bracketed = all(re.fullmatch(r"[(\[（].*[)\]）]|", name) for name in names)
        detail = cells[0].endswith(_KEY_ENDS) or self.numbers[row] > 0
        fits = self.width - 1 <= self.sample.lengths[row] <= self.width + 1
        lines = self.sample.lines
        adjoins = row + 1 < len(lines) and lines[row + 1] == lines[row] + 1
        return fits, not (bracketed or detail), bool(adjoins), self.covered[row], len(set(names))

    def is_unmeasured(self, row: int) -> bool:
        """Whether a row holds only blanks and the likes of <0.1, and so is data and not units."""
        cells = self.sample.row(row)
        words = np.flatnonzero(self.glance.word[row] & self.numeric)
        return all(re.match(CENSORED, cells[index]) for index in words)

    def past_units(self, row: int) -> int:
        is_wordy = row < self.sample.height - 1 and not self.numbers[row]
        return row + 1 if is_wordy and not self.is_unmeasured(row) else row


def _names(sample: Cells, at: int, start: int) -> list[str]:
    names = sample.row(at)[: sample.lengths[at]]
    if names[0] == "#" and len(names) > sample.lengths[start:].max(initial=1):
        del names[0]
    names[0] = re.sub(r"^#\s+(?=\S)", "", names[0])
    # In a header of two rows, a name that spans both stands in the upper one.
    if at and not all(names) and sample.lines[at - 1] == sample.lines[at] - 1:
        upper = sample.row(at - 1)
        if sum(map(bool, upper)) > 1 and sample.lengths[at - 1] == len(names):
            names = [name or above for name, above in zip(names, upper, strict=False)]
    return [clean(name) for name in names]


def _align(header: list[str], rows: _Rows, at: int, start: int, notes: list[Note]) -> list[str]:
    """Place a header that has fewer fields than the rows below it."""
    padding = [""] * (rows.width - len(header))
    body = rows.body(start)
    named = max((at for at, name in enumerate(header, 1) if name), default=0)
    if not rows.filled[body, named:].any():
        return header + padding
    values = rows.glance.values[body, 0]
    counts = len(np.unique(values)) == len(values) and (values == np.rint(values)).all()
    if (counts or not rows.numeric[0]) and not rows.filled[body, named + 1 :].any():
        notes.append(Note("short_header"))
        return ["", *header, *padding[1:]]
    if not rows.numeric[len(header) :].any():
        return header + padding
    raise DataError(
        f"The header on line {rows.sample.lines[at]} has {len(header)} names, but the rows below "
        f"it have {rows.width} fields. Name every column, check --separator, or pass "
        f"--skip {rows.sample.lines[at]} to read the table without this line."
    )
