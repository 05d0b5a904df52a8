"""Turn a table that has its samples in columns. This loads it."""

from dataclasses import replace

import numpy as np
import polars as pl

from truepca.errors import DataError
from truepca.files import limits
from truepca.files.cells import Cells
from truepca.files.delimited import DelimitedGrid
from truepca.files.frames import FrameGrid
from truepca.files.layout import Layout
from truepca.files.names import Lookup, clean
from truepca.files.notes import Note, quoted
from truepca.files.numbers import either
from truepca.files.options import ReadOptions, Selector, listed
from truepca.files.roles import is_identifier
from truepca.files.textual import CellGrid

TextGrid = DelimitedGrid | FrameGrid | CellGrid


class _Turned(CellGrid):
    """Messages point into the file as it is stored."""

    source: TextGrid
    source_lines: list[int]

    def locate(self, line: int, column: int) -> str:
        place = self.source.locate(self.source_lines[column], line - 1)
        return f"{place} (variable {quoted(self.names[column])})"


def transpose(grid: TextGrid, options: ReadOptions) -> tuple[CellGrid, ReadOptions]:
    """The turned table, and the options that are left to apply to it.

    --id, --drop and --columns act on the stored columns that they match, and otherwise on rows.
    """
    lookup = Lookup(grid.names)
    stored: dict[str, list[int]] = {}
    left: dict[str, list[Selector]] = {}
    for option in ("id", "drop", "columns"):
        given = listed(getattr(options, option))
        stored[option] = [index for item in given for index in lookup.matches(item)]
        left[option] = [item for item in given if not lookup.matches(item)]
    cells = _all_cells(grid)
    described = _describing(grid, cells, stored["id"])
    naming = stored["id"] or [i for i in described if grid.profiles[i].kind != "empty"][:1]
    unused = {*described, *stored["drop"]}
    samples = [i for i in stored["columns"] or range(len(grid.names)) if i not in unused]
    if not samples:
        raise DataError("No column of numbers is left to transpose.")
    body = cells.columns(samples).transposed(np.array(samples) + 1)
    header = [clean(name) for name in cells.column(naming[0])] if naming else None
    lines = cells.lines.tolist()
    if grid.header is not None:
        # The old header names the rows. It goes last, so that positions still count stored rows.
        body = _with_names(body, [grid.names[index] for index in samples])
        header = [*(header or (f"V{i + 1}" for i in range(cells.height))), "sample"]
        left["id"] = [*left["id"], body.width]
        lines.append(1)
    notes = [note for note in grid.notes if note.code != "no_header"] + [Note("transposed")]
    separator = grid.separator if isinstance(grid, DelimitedGrid) else None
    marked = replace(options, decimal=grid.decimal or options.decimal)
    turned = _Turned(body, Layout(header, 0, body.width, notes), marked, separator)
    turned.source, turned.source_lines = grid, lines
    return turned, replace(options, id=left["id"], drop=left["drop"], columns=left["columns"])


def _all_cells(grid: TextGrid) -> Cells:
    _check_size(grid.estimated_rows * len(grid.names) // 2)  # at once, where there is no doubt
    parts, count = [], 0
    for part in grid.cells():
        parts.append(part.rows(part.occupied()))
        count += len(part.text)
        _check_size(count)
    lines = np.concatenate([part.lines for part in parts])
    text = pl.concat([part.text for part in parts], rechunk=True)
    return Cells(text, parts[0].width, lines, np.full(len(lines), parts[0].width))


def _check_size(cells: int) -> None:
    advice = "Store it with samples in rows, or as .npy, which is transposed at any size."
    limits.check(cells, limits.TRANSPOSED_CELLS, "To transpose it would load over {} cells", advice)


def _describing(grid: TextGrid, cells: Cells, asked: list[int]) -> list[int]:
    """The stored columns that are not samples."""
    filled = np.asarray(cells.filled().any(axis=0))
    return [
        index
        for index, profile in enumerate(grid.profiles)
        if index in asked
        or not filled[index]
        or is_identifier(grid, index)
        or (profile.kind in ("text", "date") and (index == 0 or not _has_numbers(cells, index)))
    ]


def _has_numbers(cells: Cells, index: int) -> bool:
    return bool(np.isfinite(either(cells.column(index))).mean() > 0.2)


def _with_names(body: Cells, names: list[str]) -> Cells:
    text = pl.concat([body.text, pl.Series(names)], rechunk=True)
    order = np.column_stack(
        [body.shaped(np.arange(len(body.text))), len(body.text) + np.arange(body.height)]
    )
    return Cells(text.gather(order.ravel()), body.width + 1, body.lines, body.lengths + 1)
