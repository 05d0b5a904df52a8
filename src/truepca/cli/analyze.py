import shlex
from dataclasses import asdict
from math import isnan
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Context, Option

from truepca.cli.flags import READ_DEFAULTS, Confidence, File, FitFlags, Json, ReadFlags
from truepca.cli.results import fit_json
from truepca.cli.terminal import progress_bar, show, show_json, tell

if TYPE_CHECKING:
    from truepca.analysis import Analysis

_DEFAULTS = FitFlags(n_components=None, scale=True, missing="impute")


def analyze(
    context: Context,
    file: File,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="DIR", help="Write here, not to <name of FILE>_pca."),
    ] = None,
    as_json: Json = False,
    lang: Annotated[Literal["en", "zh"], Option(help="English or Chinese.")] = "en",
    figures: Annotated[
        Literal["png", "svg", "pdf"] | None, Option(help="Also write each figure as a file.")
    ] = None,
    rotate: Annotated[
        Literal["varimax"] | None, Option(help="Also give the components rotated.")
    ] = None,
    classify: Annotated[
        bool, Option("--classify", help="Measure how well the scores predict --group.")
    ] = False,
    supplementary: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Relate it to the components; not fitted.")
    ] = None,
    confidence: Confidence = 0.99,
    fitting: FitFlags = _DEFAULTS,
    reading: ReadFlags = READ_DEFAULTS,
) -> None:
    """Analyse a table: print a summary, and write a report, a workbook, scores and a model.

    Variables are standardised and missing cells are filled. Unless -k is given, the components
    that stand out from noise are kept, and at least two. With --json, files are written only if
    --out or --figures asks for them.

    \b
    Examples:
      truepca analyze iris.csv
      truepca analyze wine.data --group 1 --rotate varimax --classify
      truepca analyze spectra.xlsx --no-scale -k 3 --supplementary fat --out results
    """
    options = vars(fitting.options())
    from truepca import files
    from truepca.api import analysis as api
    from truepca.stats.retention import DEFAULT

    if fitting.n_components is None:
        options = options | {"n_components": DEFAULT}
    read = reading.options(weights=fitting.weights, supplementary=supplementary)
    table = files.open_table(file, read)
    folder = None if as_json and not (out or figures) else out or files.default_folder(file)
    if folder is not None:
        from truepca.report.folder import FILE_NAMES

        files.check_folder(folder, FILE_NAMES, table.paths)
    with progress_bar(table) as progress:
        analysis = api.analyze(
            table,
            rotate=rotate,
            classify=classify,
            confidence=confidence,
            progress=progress,
            **options,
        )
    written = []
    if folder is not None:  # before the summary, whose reader may close the pipe
        from truepca.report import write_report

        command = _command_line(context)
        written = write_report(analysis, folder, lang=lang, figures=figures, command=command)
    if as_json:
        show_json(fit_json(analysis.reading, analysis.fit) | _statistics(analysis))
    else:
        from truepca.report.summary import summary_text

        show(summary_text(analysis, lang))
    if written:
        names = [path.name for path in written if path.suffix != f".{figures}"]
        more = f" and {len(written) - len(names)} figures" if figures else ""
        tell(f"Wrote {', '.join(names)}{more} to {folder}.")


def _command_line(context: Context) -> str:
    """The command as a shell would take it, with the options that differ from their defaults."""
    words, file = [], context.params["file"]
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if parameter.name == "file" or value in (None, (), [], parameter.default):
            continue
        if isinstance(value, bool):
            words.append((parameter.opts if value else parameter.secondary_opts)[0])
            continue
        for item in map(str, value if isinstance(value, list | tuple) else [value]):
            flag = parameter.opts[0]
            words += [f"{flag}={item}"] if item.startswith("-") else [flag, item]
    path = f"./{file}" if file.startswith("-") and file != "-" else file
    return shlex.join(["truepca", "analyze", path, *words])


def _statistics(analysis: "Analysis") -> dict[str, Any]:
    """A statistic that is undefined is null, with its reason under "undefined"."""
    from truepca.stats.undefined import Undefined

    undefined: dict[str, str] = {}

    def shown(name: str, statistic: Any, form: Any) -> dict[str, Any]:
        if isinstance(statistic, Undefined):
            undefined[name] = str(statistic)
            return {name: None}
        return {} if statistic is None else {name: form(statistic)}

    rules: dict[str, Any] = {}
    verdicts = analysis.retention.rules.items()
    for rule, verdict in verdicts:
        rules |= shown(rule, verdict, lambda found: found.components)
    return {
        "chosen_by": analysis.retention.reason,
        "rules": rules,
        "rules_at_least": [rule for rule, found in verdicts if getattr(found, "at_least", False)],
        **shown("kmo", analysis.kmo, float),
        **shown("bartlett", analysis.bartlett, asdict),
        **shown("rotated_loadings", analysis.rotation, lambda r: r.loadings.values.tolist()),
        **shown("classification", analysis.classification, _accuracies),
        **shown("supplementary", analysis.supplementary, _by_row),
        **shown("limits", analysis.limits, asdict),
        "flagged_rows": int(analysis.outliers.flagged.sum()) if analysis.limits else None,
        "unusual_rows": [row.to_dict() for row in analysis.outliers.most_unusual()],
        "undefined": undefined,
    }


def _accuracies(found: Any) -> dict[str, Any]:
    return {
        "training_accuracy": found.training_accuracy,
        "cv_accuracy": found.cv_accuracy,
        "cv_accuracy_by_k": {k: cells[0] for k, cells in _by_row(found.by_k).items()},
        "cv_accuracy_all_variables": found.all_variables,
        "baseline": found.baseline,
        "folds": found.folds,
        "rows": len(found.rows),
    }


def _by_row(table: Any) -> dict[str, list[float | None]]:
    rows = zip(table.rows, table.values.tolist(), strict=True)
    return {str(name): [None if isnan(cell) else cell for cell in row] for name, row in rows}
