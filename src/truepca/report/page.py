"""report.html: one file with the findings, figures and tables, which needs nothing else."""

import gc
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from truepca.analysis import Analysis
from truepca.report import gallery, reproduce, svg
from truepca.report.findings import findings
from truepca.report.hover import Hover
from truepca.report.language import Language
from truepca.report.names import printable
from truepca.report.tables import components, rows, variables
from truepca.report.tables.base import Column, Table, View

_ASSETS = Path(__file__).with_name("assets")
_POSITIVE, _NEGATIVE, _DEEPEST = "0,114,178", "213,94,0", 0.42
_HALF_PAGE_COLUMNS = 6
_PLANES_BYTES = 2_400_000  # with the other figures and the names, the page stays under 5 MB


@contextmanager
def _collecting_once() -> Iterator[None]:
    """Figures are many small objects, and collecting as they are made takes a tenth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collecting_once()
def page_html(analysis: Analysis, say: Language, command: str) -> str:
    hover = Hover(analysis, say)

    figures = {n: _figure(n, panel, hover) for n, panel in gallery.panels(analysis, say).items()}
    planes = _planes(analysis, say, hover)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return environment.get_template("page.html").render(
        say=say,
        name=reproduce.source_name(analysis),
        title=reproduce.title(analysis, say),
        headline=_headline(analysis, say),
        findings=findings(analysis, say),
        planes=planes,
        figures=figures,
        tables=_tables(View(analysis, say, rows=30, components=8)),
        command=printable(command),
        version=reproduce.made_by(analysis, say),
        data=hover.data,
        style=Markup((_ASSETS / "page.css").read_text(encoding="utf-8")),
        script=Markup((_ASSETS / "page.js").read_text(encoding="utf-8")),
    )


def _planes(analysis: Analysis, say: Language, hover: Hover) -> dict[tuple[int, ...], list[Any]]:
    """The figures of each pair of components, while the page has room for them."""
    planes, size = {}, 0
    for pair in gallery.pairs(analysis):
        panels, suffix = gallery.plane(analysis, say, pair), "".join(f"-{n}" for n in pair)
        planes[pair] = [_figure(name + suffix, panel, hover) for name, panel in panels.items()]
        size += sum(len(figure["svg"]) for figure in planes[pair])
        if size > _PLANES_BYTES:
            break
    return dict(sorted(planes.items()))


def _figure(name: str, panel: gallery.Panel, hover: Hover) -> dict[str, Any]:
    ax = panel.draw()
    markup = Markup(svg.inline(ax, name))  # Matplotlib escapes the text that it writes
    hover.record(name, ax)
    return {"name": name, "svg": markup, "title": ax.get_title("left"), "caption": panel.caption}


def _headline(analysis: Analysis, say: Language) -> list[tuple[str, str]]:
    counts = {
        "rows": analysis.n_rows,
        "variables": len(analysis.variables),
        "components": analysis.n_components,
    }
    numbers = [(f"{count:,}", say(f"page.{key}", count=count)) for key, count in counts.items()]
    numbers.append((f"{analysis.fit.explained_variance_ratio.sum():.1%}", say("page.variance")))
    if analysis.limits:
        flagged = int(analysis.outliers.flagged.sum())
        numbers.append((f"{flagged:,}", say("page.flagged", count=flagged)))
    return numbers


def _tables(view: View) -> dict[str, dict[str, Any]]:
    short = replace(view, rows=10)
    by_variable = view if len(view.analysis.variables) <= view.rows else replace(view, rows=16)
    tables = {
        "variance": components.variance(replace(view, rows=12)),
        "rules": components.rules(view),
        "centres": rows.centres(replace(view, rows=12)),
        "extremes": rows.extremes(replace(view, rows=8, components=4)),
        "loadings": variables.loadings(by_variable),
        "components": variables.matrix(by_variable, "components", view.analysis.components),
        "rotated": variables.rotated(by_variable),
        "rotated_variance": components.rotated_variance(short),
        "supplementary": variables.supplementary(view),
        "unusual": rows.unusual(short),
        "cost": components.cost(short),
        "ranking": rows.ranking(short),
        "weights": components.composite_weights(short),
        "check": components.check(short),
    }
    return {name: _marked_up(table) for name, table in tables.items() if table is not None}


def _marked_up(table: Table) -> dict[str, Any]:
    cells = [zip(column.texts(), _shades(column), strict=True) for column in table.columns]
    return {
        "table": table,
        "lines": list(zip(*cells, strict=True)),
        "wide": len(table.columns) > _HALF_PAGE_COLUMNS,
    }


def _shades(column: Column) -> list[str]:
    """A background for each cell. Squaring leaves small loadings nearly white."""
    return [
        f"rgba({_POSITIVE if cell > 0 else _NEGATIVE},{_DEEPEST * (cell / column.reach) ** 2:.2f})"
        if column.reach and math.isfinite(cell)
        else ""
        for cell in column.cells
    ]
