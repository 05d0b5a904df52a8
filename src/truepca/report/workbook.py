"""results.xlsx: a formatted sheet for each table, after one with the findings and the contents."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from truepca.analysis import Analysis
from truepca.files.workbook import new_workbook, write_row
from truepca.report import reproduce
from truepca.report.findings import findings
from truepca.report.language import Language
from truepca.report.names import printable, width
from truepca.report.tables import components, rows, variables
from truepca.report.tables.base import Column, Table, View
from truepca.report.whole import ALL_ROWS, ALL_VARIABLES, SCORES

# A sheet takes seconds for each million cells, so long tables are cut, and are whole as CSV.
_MOST_CELLS, _MOST_CELLS_IF_MAIN = 100_000, 500_000
_HEAD, _MOST_COMPONENTS = 1000, 200
_NARROW = 4  # the numbers in a row of a sheet that has no column for each component
_FORMATS = {"integer": "0", "percent": "0.00%", "tiny": "0.0E+00"}
_HEADER = {"bold": True, "font_color": "white", "bg_color": "#1F4E79", "valign": "vcenter"}
_ALIGNED = {"left": {"align": "left", "indent": 1}, "right": {"align": "right", "indent": 0}}
_SHADES = {"min_color": "#EFBB95", "mid_color": "#FFFFFF", "max_color": "#94C4DF"}
_TEXT_WIDTH, _LINE_HEIGHT = 110, 15
_UPRIGHT_COLUMNS, _ONE_PAGE_COLUMNS = 7, 16


def write_workbook(analysis: Analysis, say: Language, command: str, path: Path) -> None:
    view = View(analysis, say, analysis.n_rows, min(analysis.n_components, _MOST_COMPONENTS))
    tables = [table for table in _tables(view) if table is not None]
    with new_workbook(path) as book:
        _summary(book, view, command, tables)
        for table in tables:
            _sheet(book, table)


def is_cut(analysis: Analysis, length: int) -> bool:
    """Whether some sheet lacks part of a table of so many rows."""
    kept = analysis.n_components
    return kept > _MOST_COMPONENTS or length > _MOST_CELLS // (kept + 1)


def _with_room(view: View, whole: str, *, is_main: bool = False) -> View:
    """For all of a table if it fits, and otherwise for its head. `whole` is the file with all."""
    length = len(view.analysis.variables) if whole == ALL_VARIABLES else view.analysis.n_rows
    room = (_MOST_CELLS_IF_MAIN if is_main else _MOST_CELLS) // (view.components + 1)
    return replace(view, rows=length if length <= room else min(room, _HEAD), whole=whole)


def _tables(view: View) -> Iterator[Table | None]:
    """SPSS's tables in its order, then FactoMineR's, then the rest."""
    analysis = view.analysis
    by_variable, by_row = _with_room(view, ALL_VARIABLES), _with_room(view, ALL_ROWS)
    narrow = _with_room(replace(view, components=min(view.components, _NARROW)), ALL_ROWS)
    by_component = replace(view, rows=analysis.spectrum.n_components)
    yield from (variables.descriptives(by_variable), variables.correlations(by_variable))
    yield from (components.adequacy(view), variables.communalities(by_variable))
    yield from (components.variance(by_component), components.rules(view))
    yield variables.loadings(_with_room(view, ALL_VARIABLES, is_main=True))
    yield from (variables.rotated(by_variable), components.rotated_variance(by_component))
    yield components.transformation(view)
    yield variables.matrix(by_variable, "score_coefficients", analysis.score_coefficients)
    yield variables.rotated_coefficients(by_variable)
    for name in ("components", "correlations", "variable_cos2", "variable_contributions"):
        yield variables.matrix(by_variable, name, getattr(analysis, name))
    yield variables.supplementary(replace(view, rows=len(analysis.table.supplementary)))
    for name in ("scores", "rotated_scores"):
        main = _with_room(view, SCORES, is_main=True)
        yield rows.matrix(main, name, getattr(analysis, name))
    for name in ("row_cos2", "row_contributions"):
        yield rows.matrix(by_row, name, getattr(analysis, name))
    yield from (rows.centres(view), rows.unusual(narrow), rows.ranking(narrow))
    for table in (components.composite_weights, components.cost, components.check):
        yield table(by_component)


def _summary(book: Any, view: View, command: str, tables: list[Table]) -> None:
    analysis, say = view.analysis, view.say
    sheet = book.add_worksheet(say("heading.summary"))
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, 34)
    sheet.set_column(1, 1, _TEXT_WIDTH)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    bold = book.add_format({"bold": True, "valign": "top"})
    wrapped = book.add_format({"text_wrap": True, "valign": "top"})

    def paragraph(row: int, text: str) -> None:
        # LibreOffice does not fit a row to its wrapped text when it opens the file.
        sheet.set_row(row, _LINE_HEIGHT * math.ceil(width(text) / (0.9 * _TEXT_WIDTH)) + 2)
        write_row(sheet, row, [text], wrapped, 1)

    title = reproduce.title(analysis, say)
    write_row(sheet, 0, [title], book.add_format({"bold": True, "font_size": 15}))
    version = reproduce.made_by(analysis, say)
    blocks = [(found.title, found.lines + found.advice) for found in findings(analysis, say)]
    row = 2
    for heading, lines in [*blocks, (say("heading.reproduce"), [printable(command), version])]:
        write_row(sheet, row, [heading], bold)
        for line in lines:
            paragraph(row, line)
            row += 1
        row += 1
    write_row(sheet, row, [say("heading.contents")], bold)
    for at, table in enumerate(tables, row + 1):
        target = table.title.replace("'", "''")
        sheet.write_url(at, 0, f"internal:'{target}'!A1", string=table.title)
        paragraph(at, say.sentences(table.about, table.cut))


def _sheet(book: Any, table: Table) -> None:
    """The header is the first row and the data follows, so other programs can read it."""
    sheet = book.add_worksheet(table.title)
    sheet.freeze_panes(1, 1)
    _set_up_pages(sheet, len(table.columns))
    sheet.set_row(0, 21)
    headers = {side: book.add_format(_HEADER | aligned) for side, aligned in _ALIGNED.items()}
    for place, column in enumerate(table.columns):
        side = "left" if column.kind == "text" else "right"
        style = book.add_format({"num_format": _number_format(column)} | _ALIGNED[side])
        sheet.set_column(place, place, _column_width(column), style)
        write_row(sheet, 0, [column.title], headers[side], place)
        if column.reach:
            sheet.conditional_format(1, place, len(table), place, _shading(column.reach))
    if table.cut:
        write_row(sheet, 0, [table.cut], book.add_format({"italic": True}), len(table.columns) + 1)
    if table.strong:
        always = {"type": "formula", "criteria": "TRUE", "format": book.add_format({"bold": True})}
        last = min(table.strong.stop, len(table))
        sheet.conditional_format(table.strong.start + 1, 0, last, len(table.columns) - 1, always)
    for row, cells in enumerate(zip(*(column.cells for column in table.columns), strict=True), 1):
        write_row(sheet, row, cells)


def _set_up_pages(sheet: Any, columns: int) -> None:
    """On paper, each page has the sheet's name, its header and the names of its rows."""
    sheet.set_header("&L&A&R&P")
    sheet.repeat_rows(0)
    if columns > _UPRIGHT_COLUMNS:
        sheet.set_landscape()
    if columns <= _ONE_PAGE_COLUMNS:
        sheet.fit_to_pages(1, 0)
    else:
        sheet.repeat_columns(0)


def _number_format(column: Column) -> str:
    if column.kind != "number":
        return _FORMATS.get(column.kind, "General")
    return "0.000" if 0.01 <= (column.size or 1) < 1e9 else "0.000E+00"


def _column_width(column: Column) -> int:
    texts = [column.title, *(cell for cell in column.cells[:200] if isinstance(cell, str))]
    return min(max(12 + 4 * (column.size > 1e5), *(width(text) + 4 for text in texts)), 60)


def _shading(reach: float) -> dict[str, Any]:
    ends = {"min": -reach, "mid": 0, "max": reach}
    scale = {f"{end}_value": value for end, value in ends.items()}
    return {"type": "3_color_scale"} | scale | _SHADES | {f"{end}_type": "num" for end in ends}
