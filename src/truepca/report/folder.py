"""Write everything that an analysis leaves behind into one folder."""

import os
from pathlib import Path

import numpy as np

from truepca import files
from truepca.analysis import Analysis
from truepca.errors import OptionError
from truepca.report.language import Language
from truepca.report.reproduce import python_call

_NAMES = ("report.html", "results.xlsx", "scores.csv", "model.npz")
_FIGURE_KINDS = ("png", "svg", "pdf")
_FIGURE_DPI = 300
_PART_CELLS = 2**21


def write_report(
    analysis: Analysis,
    folder: str | os.PathLike[str],
    *,
    lang: str = "en",
    figures: str | None = None,
    command: str | None = None,
) -> list[Path]:
    """Write report.html, results.xlsx, scores.csv and model.npz, and return the paths written.

    No file appears until all are whole, and none is replaced that truepca did not write.

    Args:
        analysis: What `truepca.analyze` returned.
        folder: Made if need be.
        lang: "en" or "zh".
        figures: "png", "svg" or "pdf" also writes each figure, under figures/.
        command: What the report gives as the way to reproduce it; by default, the Python call.
    """
    say, target = Language(lang), Path(folder).expanduser()
    if not isinstance(analysis, Analysis):
        kind = type(analysis).__name__
        raise OptionError(f"A report needs the result of truepca.analyze, not a {kind}.")
    if figures not in (None, *_FIGURE_KINDS):
        raise OptionError(f"figures must be one of {', '.join(_FIGURE_KINDS)}, not {figures!r}.")
    files.check_folder(target, _NAMES, analysis.paths)
    from truepca.report.page import page_html
    from truepca.report.workbook import write_workbook

    command = command or python_call(analysis, lang)
    with files.output_folder(target, analysis.paths) as scratch:
        page, workbook, scores, model = (scratch / name for name in _NAMES)
        page.write_text(page_html(analysis, say, command), encoding="utf-8")
        write_workbook(analysis, say, command, workbook)
        _write_scores(analysis, scores)
        files.save_model(analysis.model, analysis.table, model)
        drawn = _write_figures(analysis, say, figures, scratch) if figures else []
    return [target / name for name in (*_NAMES, *drawn)]


def _write_scores(analysis: Analysis, path: Path) -> None:
    """As `truepca transform` writes them, with any rotated scores after."""
    tables = [table for table in (analysis.scores, analysis.rotated_scores) if table is not None]
    columns = {name: table[name] for table in tables for name in table}
    step, labels = max(1, _PART_CELLS // len(columns)), analysis.data.labels
    parts = (
        (labels[at : at + step], np.array([c[at : at + step] for c in columns.values()]).T)
        for at in range(0, analysis.n_rows, step)
    )
    files.write_rows(path, list(columns), parts)


def _write_figures(analysis: Analysis, say: Language, kind: str, folder: Path) -> list[str]:
    from truepca.report import gallery, svg

    first = gallery.plane(analysis, say, gallery.pairs(analysis)[0])
    names = []
    (folder / "figures").mkdir()
    for name, panel in (gallery.panels(analysis, say) | first).items():
        names.append(f"figures/{name}.{kind}")
        (folder / names[-1]).write_bytes(svg.saved(panel.draw(), kind, name, _FIGURE_DPI))
    return names
