from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from truepca.cli.flags import (
    FIT_DEFAULTS,
    READ_DEFAULTS,
    Confidence,
    File,
    FitFlags,
    Json,
    ReadFlags,
)
from truepca.cli.results import fit_json, fit_lines
from truepca.cli.terminal import progress_bar, show, show_json, tell
from truepca.errors import OptionError

_TABLES = (".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xls", ".ods", ".parquet", ".npy", ".h5ad")


def fit(
    file: File,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="MODEL", help="Save the model as this .npz.")
    ] = None,
    as_json: Json = False,
    confidence: Confidence = 0.99,
    fitting: FitFlags = FIT_DEFAULTS,
    reading: ReadFlags = READ_DEFAULTS,
) -> None:
    """Fit a model to a table of any size.

    Columns of text, dates and identifiers are set aside. Columns are not scaled unless you ask.

    \b
    Examples:
      truepca fit iris.csv -k 2 -o model.npz
      truepca fit wine.data --group 1 --scale -k 0.9 --json
      zcat huge.csv.gz | truepca fit - -k 64 -o model.npz
    """
    options = fitting.options()
    from truepca import engine, files
    from truepca.stats.limits import fit_with_limits

    table = files.open_table(file, reading.options(weights=fitting.weights))
    if out is not None:
        files.check_output(out, table.paths)
        if out.suffix.lower() in _TABLES or str(out) == "-":
            raise OptionError("fit saves a model, such as model.npz; transform writes scores.")
    with progress_bar(table) as progress:
        data, weights = table.data(complete=options.missing == "raise"), table.sample_weight()
        run = partial(
            engine.fit,
            options=options,
            sample_weight=weights,
            columns=table.variables,
            progress=progress,
        )
        model = run(data) if out is None else fit_with_limits(run, data, weights, confidence)
    if out is not None:
        files.save_model(model, table, out)
    if as_json:
        show_json(fit_json(table.reading(), model))
    else:
        show("\n".join(fit_lines(table.name, table.reading(), model)))
        tell(f"Wrote {out}." if out else "No model was saved; -o MODEL.npz saves one.")
