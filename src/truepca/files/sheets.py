"""Workbooks: .xlsx, .xls and .ods."""

from dataclasses import replace
from pathlib import Path

import fastexcel
import numpy as np
import polars as pl

from truepca.errors import DataError, OptionError
from truepca.files.cells import Cells
from truepca.files.decimal import decimal_mark
from truepca.files.extent import check_workbook_size
from truepca.files.layout import find_layout
from truepca.files.names import Lookup
from truepca.files.notes import Note, quoted
from truepca.files.numbers import Glance, either
from truepca.files.options import ReadOptions
from truepca.files.textual import CellGrid

_SAMPLE_CELLS = 2**17


def read_workbook(path: Path, options: ReadOptions) -> CellGrid:
    check_workbook_size(path)
    try:
        book = fastexcel.read_excel(path.read_bytes())
        name, cells, decimal = _choose(book, options)
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        raise DataError(
            f"The workbook cannot be read; it may be damaged or have a password "
            f"({str(error).splitlines()[0]})."
        ) from None
    layout = find_layout(cells.between(0, max(_SAMPLE_CELLS // max(cells.width, 1), 30)), options)
    if layout.start >= cells.height:
        raise DataError(f"Sheet {quoted(name)} has a header but no rows.")
    others = [other for other in book.sheet_names if other != name]
    if others and options.sheet is None:
        layout.notes.insert(0, Note("other_sheets", {"sheet": name, "others": others}))
    else:
        layout.notes.insert(0, Note("sheet", {"sheet": name}))
    return CellGrid(cells, layout, replace(options, decimal=decimal))


def _choose(book: fastexcel.ExcelReader, options: ReadOptions) -> tuple[str, Cells, str]:
    """The sheet asked for, or else the first visible one that holds a table of numbers."""
    names = book.sheet_names
    if options.sheet is not None:
        lookup = Lookup(names)
        if len(found := lookup.matches(options.sheet)) != 1:
            wanted = str(options.sheet)
            raise OptionError(
                f"--sheet: there is no sheet {quoted(wanted)}. {lookup.nearest(wanted)}"
            )
        names = [names[found[0]]]
    best = None
    for name in names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        cells, decimal = _cells(book, sheet, options)
        number = Glance.at(cells.between(0, 500)).number
        is_table = (number.sum(axis=1) >= 2).sum() >= 3
        merit = (sheet.visible == "visible" and is_table, int(number.sum()), cells.height)
        if best is None or merit > best[0]:
            best = merit, (name, cells, decimal)
        if merit[0]:
            break
    if best is None:
        raise DataError("The workbook has no sheet.")
    return best[1]


def _cells(
    book: fastexcel.ExcelReader, sheet: fastexcel.ExcelSheet, options: ReadOptions
) -> tuple[Cells, str]:
    """A sheet as text, with its numbers written in full and with one decimal mark."""
    lines = np.arange(sheet.height) + 1
    if not sheet.height or not sheet.width:
        return Cells(pl.Series([], dtype=pl.String), 1, lines[:0], lines[:0]), "."

    def loaded(kind: fastexcel.DType) -> pl.Series:
        again = book.load_sheet(sheet.name, header_row=None, skip_rows=0, dtypes=kind)
        return Cells.of_columns(pl.DataFrame(again).get_columns(), lines).text

    cells = Cells.of_columns(pl.DataFrame(sheet).get_columns(), lines)
    # The library's text for a number is rounded, so the digits come from a second reading.
    exact = loaded("float").str.strip_suffix(".0")
    shown = cells.text.cast(pl.Float64, strict=False)
    rounded = (shown != exact.cast(pl.Float64, strict=False)).fill_null(False)
    text = exact.zip_with(rounded, cells.text.str.strip_suffix(" 00:00:00"))
    decimal = options.decimal or "."
    with_comma = text.filter(text.str.contains(",", literal=True))
    if decimal == "," or (options.decimal is None and np.isfinite(either(with_comma)).any()):
        stored = loaded("boolean") != ""  # only a cell that is stored as a number converts
        typed = replace(cells, text=text.clone().scatter(stored.arg_true(), ""))
        decimal = options.decimal or decimal_mark(typed, None, lambda i, j: f"Row {i + 1}") or "."
        text = text.str.replace(".", decimal, literal=True).zip_with(stored, text)
    cells = replace(cells, text=text).between(options.skip)
    used = np.flatnonzero(cells.filled().any(axis=0))
    if len(used):
        cells = cells.columns(range(used[0], used[-1] + 1))
    return cells.rows(cells.occupied()), decimal
