"""The summary for a terminal: the findings, a sentence to a line, with the main tables."""

from dataclasses import replace

from truepca.analysis import Analysis
from truepca.report import reproduce
from truepca.report.findings import findings
from truepca.report.language import Language
from truepca.report.names import width
from truepca.report.tables import components, rows, variables
from truepca.report.tables.base import Column, Table, View

_INDENT = "  "


def summary_text(analysis: Analysis, lang: str = "en") -> str:
    """Plain text with no control characters but line ends. Columns align in any script."""
    say = Language(lang)
    tables = _tables(View(analysis, say, rows=15, components=6))
    title = reproduce.title(analysis, say)
    lines = [title, "=" * width(title)]
    for finding in findings(analysis, say):
        lines += ["", finding.title, *(_INDENT + line for line in finding.lines)]
        lines += [f"{_INDENT}! {line}" for line in finding.advice]
        for table in filter(None, tables.get(finding.topic, ())):
            lines += ["", *(_INDENT + line for line in _laid_out(table))]
    return "\n".join(lines)


def _tables(view: View) -> dict[str, list[Table | None]]:
    analysis = view.analysis
    around_the_cut = replace(view, rows=min(max(analysis.n_components + 2, 5), view.rows))
    return {
        "count": [components.variance(around_the_cut)],
        "drivers": [variables.loadings(view), variables.rotated(view)],
        "unusual": [rows.unusual(replace(view, rows=5))],
        "cost": [components.cost(replace(view, rows=10)) if analysis.classification else None],
    }


def _laid_out(table: Table) -> list[str]:
    lines = ["  ".join(line).rstrip() for line in zip(*map(_padded, table.columns), strict=True)]
    return [table.title, *lines, *[table.cut] * bool(table.cut)]


def _padded(column: Column) -> list[str]:
    title, *cells = [column.heading, *column.texts()]
    room = max(map(width, [title, *cells]))
    texts = [title, "-" * room, *cells]
    if column.kind == "text":
        return [text + " " * (room - width(text)) for text in texts]
    return [" " * (room - width(text)) + text for text in texts]
