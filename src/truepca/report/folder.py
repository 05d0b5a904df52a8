"""Write everything that an analysis leaves behind into one folder."""

import filecmp
import os
from contextlib import suppress
from pathlib import Path

from truepca import files
from truepca.analysis import Analysis
from truepca.errors import OptionError
from truepca.report import whole
from truepca.report.language import Language
from truepca.report.reproduce import python_call

FILE_NAMES = ("report.html", "results.xlsx", whole.SCORES, "model.npz")
_FIGURE_KINDS = ("png", "svg", "pdf")
_FIGURE_DPI = 300


def write_report(
    analysis: Analysis,
    folder: str | os.PathLike[str],
    *,
    lang: str = "en",
    figures: str | None = None,
    command: str | None = None,
) -> list[Path]:
    """Write report.html, results.xlsx, scores.csv and model.npz, and return the paths written.

    Tables too long for the workbook also go to all_rows.csv or all_variables.csv. No file appears
    until all are whole, and none is replaced or removed that truepca did not write.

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
    files.check_folder(target, FILE_NAMES, analysis.paths)
    from truepca.report.page import page_html
    from truepca.report.workbook import write_workbook

    command = command or python_call(analysis, lang)
    with files.output_folder(target, analysis.paths) as scratch:
        page, workbook, scores, model = (scratch / name for name in FILE_NAMES)
        page.write_text(page_html(analysis, say, command), encoding="utf-8")
        write_workbook(analysis, say, command, workbook)
        whole.write_scores(analysis, scores)
        files.save_model(analysis.model, analysis.table, model)
        names = [*FILE_NAMES, *_write_long_tables(analysis, scratch)]
        names += _write_figures(analysis, say, figures, scratch) if figures else []
        earlier = target / whole.SCORES
        is_same_result = earlier.is_file() and filecmp.cmp(scores, earlier, shallow=False)
    if not is_same_result:
        _remove_stale(target, names, analysis)
    return [target / name for name in names]


def _write_long_tables(analysis: Analysis, folder: Path) -> list[str]:
    from truepca.report.workbook import is_cut

    tables = {
        whole.ALL_ROWS: (analysis.n_rows, whole.write_all_rows),
        whole.ALL_VARIABLES: (len(analysis.variables), whole.write_all_variables),
    }
    needed = {name: write for name, (length, write) in tables.items() if is_cut(analysis, length)}
    for name, write in needed.items():
        write(analysis, folder / name)
    return list(needed)


def _remove_stale(folder: Path, fresh: list[str], analysis: Analysis) -> None:
    """Remove the files of an earlier result, which would pass for part of this one."""
    figures = [f"figures/{path.name}" for path in folder.glob("figures/*")]
    for name in {*figures, whole.ALL_ROWS, whole.ALL_VARIABLES}.difference(fresh):
        with suppress(OptionError, OSError):  # what is not truepca's, or was edited, stays
            files.check_folder(folder, [name], analysis.paths)
            (folder / name).unlink()
    with suppress(OSError):  # unless it is empty
        (folder / "figures").rmdir()


def _write_figures(analysis: Analysis, say: Language, kind: str, folder: Path) -> list[str]:
    from truepca.report import gallery, svg

    first = gallery.plane(analysis, say, gallery.pairs(analysis)[0])
    names = []
    (folder / "figures").mkdir()
    for name, panel in (gallery.panels(analysis, say) | first).items():
        names.append(f"figures/{name}.{kind}")
        (folder / names[-1]).write_bytes(svg.saved(panel.draw(), kind, name, _FIGURE_DPI))
    return names
