"""Write workbooks in which text stays text."""

import math
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xlsxwriter

from truepca.atomic import atomic_path
from truepca.files import limits

_ADVICE = "Write .csv or .parquet instead."


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    """An XlsxWriter workbook that appears whole or not at all. Write each sheet top to bottom."""
    with atomic_path(path) as scratch, tempfile.TemporaryDirectory(prefix="truepca-") as spool:
        book = xlsxwriter.Workbook(scratch, {"constant_memory": True, "tmpdir": spool})
        book.use_zip64()
        try:
            yield book
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()


def check_rows(count: int) -> None:
    limits.check(count, limits.SHEET_ROWS, "The sheet would have over {} rows", _ADVICE)


def write_row(
    sheet: Any, row: int, cells: Iterable[Any], style: Any = None, column: int = 0
) -> None:
    """Write text as text and numbers as numbers. None and NaN leave the cell blank."""
    check_rows(row + 1)
    at = column
    for at, cell in enumerate(cells, column):
        if not isinstance(cell, str):
            if cell is not None and math.isfinite(cell):
                sheet.write_number(row, at, cell, style)
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would take this for the markup of rich text.
            sheet.write_rich_string(
                row, at, cell[0], cell[1], cell[2:], *([style] if style else [])
            )
        else:
            sheet.write_string(row, at, cell, style)
    limits.check(at + 1, limits.SHEET_COLUMNS, "The sheet would have over {} columns", _ADVICE)
