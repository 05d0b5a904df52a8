"""Turn cells of text into numbers, or name the cell that is not one."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from truepca.arrays import Array, Floats
from truepca.errors import DataError
from truepca.files.cells import Cells, stripped
from truepca.files.decimal import decimal_mark
from truepca.files.grid import BLOCK_CELLS, Block, Grid
from truepca.files.layout import Layout
from truepca.files.names import SUMMARY, clean
from truepca.files.notes import Note, quoted
from truepca.files.numbers import either, is_missing, is_percent, parse
from truepca.files.options import ReadOptions
from truepca.files.profiles import profile_cells


class Converter:
    """Reads the numbers of one grid. It keeps the decimal mark once the cells have shown it."""

    def __init__(self, grid: Grid, options: ReadOptions, separator: str | None = None) -> None:
        self.decimal = options.decimal
        self._grid = grid
        self._codes = options.missing_codes
        self._separator = separator

    def settle(self, cells: Cells, columns: Sequence[int]) -> None:
        """Learn the decimal mark from cells of the given columns, if they show it."""
        if self.decimal is not None:
            return
        self.decimal = decimal_mark(
            cells, self._separator, lambda i, j: self._grid.locate(cells.lines[i], columns[j])
        )
        with_comma = cells.text.filter(cells.text.str.contains(r"\d,\d{3}"))
        if self.decimal == ",":
            self._grid.notes.append(Note("decimal_comma"))
        elif self.decimal and len(with_comma):
            self._grid.notes.append(Note("thousands_comma", {"example": with_comma[0]}))

    def block(
        self, cells: Cells, numeric: Sequence[int], labels: Sequence[int], done: float
    ) -> Block:
        values, bad = self._parse(cells.columns(numeric), numeric)
        keep = np.ones(cells.height, dtype=bool)
        for row in np.flatnonzero(bad.any(axis=1)):
            if not self.is_remark(cells.row(row)):
                column = numeric[int(bad[row].argmax())]
                raise self._not_a_number(cells.row(row)[column], cells.lines[row], column)
            keep[row] = False
        kept = cells.rows(keep)
        text = [kept.column(index).replace("", None) for index in labels]
        values = np.asfortranarray(values[keep])  # as Polars gives them, so sums round alike
        return Block(values, text, kept.lines, done, cells.lines[~keep].tolist())

    def numbers(self, cells: Cells, columns: Sequence[int]) -> Floats:
        values, bad = self._parse(cells, columns)
        if bad.any():
            row, at = np.argwhere(bad)[0]
            raise self._not_a_number(cells.row(row)[at], cells.lines[row], columns[at])
        return values

    def _parse(self, cells: Cells, columns: Sequence[int]) -> tuple[Floats, Array]:
        if not columns:
            return np.empty((cells.height, 0)), np.empty((cells.height, 0), dtype=bool)
        units = [self._grid.profiles[index].unit for index in columns]
        if any(units):
            bare = cells.text.str.strip_suffix(pl.Series(units * cells.height, dtype=pl.String))
            cells = replace(cells, text=stripped(bare))
        self.settle(cells, columns)
        flat = parse(cells.text, self.decimal or ".")
        bad = np.isnan(flat)
        unread = cells.text.filter(bad)
        bad[bad] = ~(is_missing(unread, self._codes) | unread.is_in(["-nan", "+nan"]).to_numpy())
        if self._codes:
            flat[cells.text.is_in(self._codes).to_numpy()] = np.nan
        values = cells.shaped(flat)
        percent = np.array([self._grid.profiles[index].percent for index in columns])
        # 12 among percentages could mean 12% or 1200%.
        odd = (cells.shaped(is_percent(cells.text)) != percent) & (np.abs(values) > 0)
        values[:, percent] /= 100
        return values, cells.shaped(bad) | odd

    def is_remark(self, row: list[str]) -> bool:
        """A comment, a footnote, a row of totals, or the header once more."""
        given = [cell for cell in row if cell]
        if row[0].startswith(("# ", "```")) or row[0] == "#":
            return True
        if re.match(SUMMARY, row[0]):
            # In a column of names, Max and SD may be a boy and a state.
            measured = len(given) > 2 and np.isfinite(either(pl.Series(given))).any()
            return self._grid.profiles[0].kind == "number" or not measured
        if len(given) == 1 < len(row) and re.search(r"[^\W\d]{3}", row[0]):
            return len(re.findall(r"\d+", row[0])) < len(re.findall(r"[^\W\d]", row[0])) / 3
        return [clean(cell) for cell in given] == [name for name in self._grid.header or () if name]

    def _not_a_number(self, text: str, line: int, column: int) -> DataError:
        place = f"{self._grid.locate(line, column)}: {quoted(text)}"
        cell = pl.Series([text])
        if not np.isnan(parse(cell, self.decimal or ".")[0]):
            return DataError(
                f"{place} is in a column where some numbers have a percent sign and some do not. "
                "Write them all one way."
            )
        if not np.isnan(either(cell)[0]):
            return DataError(
                f"{place} is not a number when the decimal mark is {self.decimal or '.'!r}. "
                "Correct the cell, or set the mark with --decimal."
            )
        code = shlex.quote(text) if text.isprintable() and len(text) < 60 else "TEXT"
        name = shlex.quote(self._grid.names[column])
        return DataError(
            f"{place} is not a number. Correct it, or pass --na {code} if it means 'missing'. "
            f"If the column is not a measurement, pass --group {name} or --drop {name}."
        )


class CellGrid(Grid):
    """A table of text that is held in memory: a sheet, or a table that was transposed."""

    def __init__(
        self, cells: Cells, layout: Layout, options: ReadOptions, separator: str | None = None
    ) -> None:
        super().__init__(layout.header, layout.width, layout.notes)
        self._cells = cells.between(layout.start)
        self.estimated_rows = self._cells.height
        self.decimal = options.decimal
        self._step = max(BLOCK_CELLS // cells.width, 50)
        self._converter = Converter(self, options, separator)
        self.profiles = profile_cells(self._cells.between(0, self._step), options.missing_codes)

    def cells(self) -> Iterator[Cells]:
        yield self._cells

    def blocks(self, numeric: Sequence[int], labels: Sequence[int]) -> Iterator[Block]:
        for start in range(0, self._cells.height, self._step):
            cells = self._cells.between(start, start + self._step)
            done = (start + cells.height) / self._cells.height
            yield self._converter.block(cells, numeric, labels, done)
