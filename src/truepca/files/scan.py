"""One pass over a table: check its cells, leave out what is not data, and keep count."""

import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from truepca.arrays import Array, Floats
from truepca.errors import DataError
from truepca.files import hints
from truepca.files.chunk import Chunk
from truepca.files.grid import Block, Grid
from truepca.files.names import FORMULA_START
from truepca.files.notes import Note, Reading, quoted
from truepca.files.roles import Roles
from truepca.files.totals import inner_totals, summary_rows


class Scan:
    def __init__(self, grid: Grid, roles: Roles, codes: Floats, *, complete: bool) -> None:
        self._grid, self._roles, self._codes, self._complete = grid, roles, codes, complete
        self._seen = self._rows = self._missing = self._empty = 0
        self._remarks: list[int] = []
        self._summaries: list[int] = []
        self._hints: list[Note] = []
        self._sums = np.zeros(len(roles.variables))
        self._numbers_in_text = dict.fromkeys(roles.guessed_text, 0)
        self._first_text: dict[int, tuple[int, str]] = {}
        self.done = 0.0
        self.altered = False  # whether any cell or row differs from the source's

    def __iter__(self) -> Iterator[Chunk]:
        roles = self._roles
        numeric = roles.variables + roles.supplementary + roles.weights
        held = None  # one chunk is held back, because the last may end in a row of totals
        for block in self._grid.blocks(numeric, roles.labels):
            chunk = self._measured(self._chunk(block))
            self.done = block.done
            if len(chunk):
                if held is not None:
                    yield self._counted(held)
                held = chunk
        if held is None:
            raise DataError("The table has no row with a number in it.")
        self._check_text_columns()
        if len(held := self._without_summary(held)):
            yield self._counted(held)

    def reading(self) -> Reading:
        """What the finished pass found."""
        grid, roles = self._grid, self._roles
        notes = list(grid.notes)
        percent = [grid.names[i] for i in roles.variables if grid.profiles[i].percent]
        units = [grid.names[i] for i in roles.variables if grid.profiles[i].unit]
        share = self._missing / (self._rows * len(roles.variables))
        for code, found, params in (
            ("percent", percent, {"columns": percent}),
            ("units", units, {"columns": units}),
            ("skipped_lines", self._remarks, {"lines": sorted(self._remarks)}),
            ("summary_rows", self._summaries, {"lines": self._summaries}),
            ("empty_rows", self._empty, {"count": self._empty}),
            ("missing_cells", self._missing, {"count": self._missing, "share": share}),
        ):
            if found:
                notes.append(Note(code, params))
        return Reading(
            rows=self._rows,
            variables=tuple(grid.names[index] for index in roles.variables),
            set_aside={grid.names[index]: Note(code) for index, code in roles.reasons.items()},
            empty_rows=self._empty,
            missing_cells=self._missing,
            notes=tuple(notes),
            hints=tuple(self._hints),
        )

    def _chunk(self, block: Block) -> Chunk:
        roles, names = self._roles, self._grid.names
        self._remarks += block.remarks
        self._watch_text(block)
        values, count = self._coded(block.values), len(roles.variables)
        extra = np.empty((len(block.lines), 0))
        if values.shape[1] > count:
            values, extra = values[:, :count], _dense(values[:, count:]).astype(float)
        labels = {
            names[i]: _label(text) for i, text in zip(roles.labels, block.labels, strict=True)
        }
        numbers = self._seen + 1 + np.arange(len(block.lines))
        self._seen += len(numbers)
        return Chunk(
            values=values,
            labels=pl.DataFrame(labels),
            numbers=numbers,
            lines=block.lines,
            weights=extra[:, -1] if roles.weights else None,
            supplementary=extra[:, : len(roles.supplementary)],
            ids=tuple(names[index] for index in roles.ids),
            group=names[roles.groups[0]] if roles.groups else None,
        )

    def _coded(self, values: Any) -> Any:
        """Turn the numbers that stand for "missing" into NaN."""
        if not len(self._codes):
            return values
        self.altered = True
        codes = self._codes.astype(values.dtype) if values.dtype.kind == "f" else self._codes
        if isinstance(values, np.ndarray) or 0 in codes:
            values = _dense(values)
            return np.where(np.isin(values, codes), np.nan, values)
        stored = np.where(np.isin(values.data, codes), np.nan, values.data)
        return type(values)((stored, values.indices, values.indptr), shape=values.shape)

    def _measured(self, chunk: Chunk) -> Chunk:
        """Leave out the rows that have no measurement."""
        if isinstance(chunk.values, np.ndarray) and np.isnan(chunk.values[:, 0]).any():
            empty = np.asarray(np.isnan(chunk.values).all(axis=1))
            if empty.any():
                self._empty += int(empty.sum())
                self.altered = True
                return chunk.take(~empty)
        return chunk

    def _counted(self, chunk: Chunk) -> Chunk:
        if chunk.values.dtype.kind == "f":
            self._check_values(chunk)
        self._check_extras(chunk)
        if not self._rows:
            self._hints += hints.of_first_rows(self._grid, self._roles, chunk.values)
        if all(hint.code != "maybe_summary" for hint in self._hints):
            self._hints += inner_totals(chunk)
        self._rows += len(chunk)
        return chunk

    @np.errstate(all="ignore")
    def _check_values(self, chunk: Chunk) -> None:
        """A NaN or an infinity shows in the sums, so clean cells are looked at only once."""
        values, columns = chunk.values, self._roles.variables
        if not self._grid.is_array:
            sums = values.sum(axis=0)
            is_clean = np.isfinite(sums).all()
            self._sums += sums if is_clean else np.nansum(values, axis=0)
        else:
            flat = values.ravel("K") if isinstance(values, np.ndarray) else values.data
            is_clean = np.isfinite(flat @ flat if flat.itemsize > 2 else flat).all()
        if not is_clean:
            self._refuse(_marked(np.isinf, values), chunk, columns, _INFINITE)
            missing = _marked(np.isnan, values)
            if self._complete:
                self._refuse(missing, chunk, columns, _MISSING)
            self._missing += int(missing.sum())

    def _check_extras(self, chunk: Chunk) -> None:
        self._refuse(np.isinf(chunk.supplementary), chunk, self._roles.supplementary, _INFINITE)
        if chunk.weights is not None:
            bad = ~(np.isfinite(chunk.weights) & (chunk.weights >= 0))
            problem = "a weight must be a finite number, 0 or more."
            self._refuse(bad[:, None], chunk, self._roles.weights, problem)

    def _refuse(self, bad: Any, chunk: Chunk, columns: list[int], problem: str) -> None:
        if bad.sum():
            row, at = (indices[0] for indices in bad.nonzero())
            raise DataError(f"{self._grid.locate(chunk.lines[row], columns[at])}: {problem}")

    def _watch_text(self, block: Block) -> None:
        for index, text in zip(self._roles.labels, block.labels, strict=True):
            if index in self._numbers_in_text and self._grid.profiles[index].guessed:
                number = text.str.contains(r"^[+-]?[0-9.,]*[0-9]([eE][+-]?[0-9]+)?$")
                self._numbers_in_text[index] += 2 * int(number.sum()) - text.count()
                if index not in self._first_text and len(words := (~number).arg_true()):
                    self._first_text[index] = block.lines[words[0]], text[words[0]]

    def _check_text_columns(self) -> None:
        """A column that starts with text may turn out to be mostly numbers."""
        for index, (line, text) in self._first_text.items():
            if self._numbers_in_text[index] > 0:
                name = shlex.quote(self._grid.names[index])
                raise DataError(
                    f"{self._grid.locate(line, index)}: {quoted(text)} is not a number, but most "
                    "of the column is. Pass --na for it if it means 'missing', or else "
                    f"--group {name} or --drop {name}."
                )

    def _without_summary(self, last: Chunk) -> Chunk:
        if self._grid.is_array:
            return last
        count, doubts = summary_rows(last, self._sums, self._rows)
        self._hints += doubts
        self._summaries = last.lines[len(last) - count :].tolist()
        return last.take(slice(-count)) if count else last


_INFINITE = "the value is infinite. Correct it, or pass --na inf --na=-inf to treat it as missing."
_MISSING = (
    "the value is missing. Fill it in, or fit with --missing impute, "
    "which uses the cells that were observed."
)


def _dense(values: Any) -> Array:
    return values if isinstance(values, np.ndarray) else np.asarray(values.toarray())


def _marked(test: np.ufunc, values: Any) -> Any:
    """The cells that pass a test which 0 fails, as a mask that is sparse if the values are."""
    if isinstance(values, np.ndarray):
        return test(values)
    return type(values)((test(values.data), values.indices, values.indptr), shape=values.shape)


def _label(text: pl.Series) -> pl.Series:
    """One spelling for accents, and no apostrophe that only kept a formula as text."""
    if text.str.contains(r"^'|\p{M}|[\u1100-\u11ff]").any():
        return text.str.normalize("NFC").str.replace(f"^'({FORMULA_START})", "${1}")
    return text
