"""results.xlsx: a formatted sheet for each table, after one with the findings and the contents."""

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

# A sheet takes seconds for each million cells, so long tables are cut, and say so.
_MOST_CELLS, _HEAD, _MOST_COMPONENTS = 40_000, 1000, 200
_MOST_LOADINGS = 1_000_000  # cells: no other file has the loadings as text
_FORMATS = {"text": "General", "integer": "0", "percent": "0.00%", "tiny": "0.0E+00"}
_HEADER = {"bold": True, "font_color": "white", "bg_color": "#1F4E79", "valign": "vcenter"}
_SHADES = {"min_color": "#EFBB95", "mid_color": "#FFFFFF", "max_color": "#94C4DF"}
_TEXT_WIDTH = 110


def write_workbook(analysis: Analysis, say: Language, command: str, path: Path) -> None:
    view = View(analysis, say, _MOST_COMPONENTS, min(analysis.n_components, _MOST_COMPONENTS))
    tables = [table for table in _tables(view) if table is not None]
    with new_workbook(path) as book:
        _summary(book, view, command, tables)
        for table in tables:
            _sheet(book, table)


def _with_room(view: View, length: int, cells: int = _MOST_CELLS) -> View:
    """For the whole of a table if it fits, and otherwise for its head."""
    room = cells // (view.components + 1)
    return replace(view, rows=length if length <= room else min(room, _HEAD))


def _tables(view: View) -> Iterator[Table | None]:
    """SPSS's tables in its order, then FactoMineR's, then the rest."""
    analysis, count = view.analysis, len(view.analysis.variables)
    by_variable, by_row = _with_room(view, count), _with_room(view, analysis.n_rows)
    by_component = replace(view, rows=analysis.spectrum.n_components)
    yield from (variables.descriptives(by_variable), variables.correlations(by_variable))
    yield from (components.adequacy(view), variables.communalities(by_variable))
    yield from (components.variance(by_component), components.rules(view))
    yield variables.loadings(_with_room(view, count, _MOST_LOADINGS))
    yield from (variables.rotated(by_variable), components.rotated_variance(by_component))
    yield components.transformation(view)
    yield variables.matrix(by_variable, "score_coefficients", analysis.score_coefficients)
    yield variables.rotated_coefficients(by_variable)
    for name in ("components", "correlations", "variable_cos2", "variable_contributions"):
        yield variables.matrix(by_variable, name, getattr(analysis, name))
    yield variables.supplementary(view)
    for name in ("scores", "rotated_scores", "row_cos2", "row_contributions"):
        yield rows.matrix(by_row, name, getattr(analysis, name))
    yield from (rows.centres(by_row), rows.unusual(by_row), rows.ranking(by_row))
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
    title = reproduce.title(analysis, say)
    write_row(sheet, 0, [title], book.add_format({"bold": True, "font_size": 15}))
    version = reproduce.made_by(analysis, say)
    blocks = [(found.title, found.lines + found.advice) for found in findings(analysis, say)]
    row = 2
    for heading, lines in [*blocks, (say("heading.reproduce"), [printable(command), version])]:
        write_row(sheet, row, [heading], bold)
        for line in lines:
            write_row(sheet, row, [line], wrapped, 1)
            row += 1
        row += 1
    write_row(sheet, row, [say("heading.contents")], bold)
    for at, table in enumerate(tables, row + 1):
        target = table.title.replace("'", "''")
        sheet.write_url(at, 0, f"internal:'{target}'!A1", string=table.title)
        write_row(sheet, at, [say.sentences(table.about, table.cut)], wrapped, 1)


def _sheet(book: Any, table: Table) -> None:
    """The header is the first row and the data follows, so other programs can read it."""
    sheet = book.add_worksheet(table.title)
    sheet.freeze_panes(1, 1)
    sheet.repeat_rows(0)
    sheet.set_row(0, 21)
    headers = {a: book.add_format(_HEADER | {"align": a}) for a in ("left", "right")}
    for place, column in enumerate(table.columns):
        side = "left" if column.kind == "text" else "right"
        style = book.add_format({"num_format": _number_format(column), "align": side})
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


def _number_format(column: Column) -> str:
    if column.kind != "number":
        return _FORMATS[column.kind]
    return "0.000" if 0.01 <= (column.size or 1) < 1e9 else "0.000E+00"


def _column_width(column: Column) -> int:
    texts = [column.title, *(cell for cell in column.cells[:200] if isinstance(cell, str))]
    return min(max(12 + 4 * (column.size > 1e5), *(width(text) + 3 for text in texts)), 60)


def _shading(reach: float) -> dict[str, Any]:
    ends = {"min": -reach, "mid": 0, "max": reach}
    scale = {f"{end}_value": value for end, value in ends.items()}
    return {"type": "3_color_scale"} | scale | _SHADES | {f"{end}_type": "num" for end in ends}
