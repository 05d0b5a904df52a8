from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from truepca.cli.flags import READ_DEFAULTS, File, Json, ModelFile, Out, ReadFlags
from truepca.cli.results import counted
from truepca.cli.rows import destination, notes_to_tell
from truepca.cli.terminal import progress_bar, show, show_json, tell
from truepca.errors import OptionError

if TYPE_CHECKING:
    import polars as pl

    from truepca.files import Chunk, Table
    from truepca.model import Model
    from truepca.stats.outliers import Outliers, Tally


def outliers(
    model_file: ModelFile,
    file: File,
    out: Out = None,
    as_json: Json = False,
    flagged_only: Annotated[
        bool, Option("--flagged-only", help="Write only the rows beyond a limit.")
    ] = False,
    fitted: Annotated[
        bool | None,
        Option("--fitted/--new", help="Whether the model was fitted on these very rows."),
    ] = None,
    reading: ReadFlags = READ_DEFAULTS,
) -> None:
    """Write each row's T² and Q, whether it is beyond a limit, and the columns to blame.

    T² is the distance within the components and Q the distance away from them. The limits are
    those that analyze or fit stored. With --json, rows are written only if -o asks for them.

    \b
    Examples:
      truepca outliers model.npz today.csv -o checked.csv
      truepca outliers model.npz today.csv --flagged-only
    """
    from truepca import files
    from truepca.stats.outliers import Tally, judge

    model, recipe = files.load_model(model_file)
    if model.limits is None:
        raise OptionError(
            f"{model_file} holds no limits. The commands analyze and fit store them, for 10 rows "
            "or more that vary; in Python, truepca.with_limits adds them to a model."
        )
    table = files.open_for_model(file, model, recipe.unweighted(), reading.options())
    is_silent = as_json and out is None
    out = None if is_silent else destination(out, (model_file, *table.paths), as_json)
    if fitted is not False and recipe.is_of(table.paths):
        # The weights of the fit tell which of its file's rows took no part in it.
        weighted = partial(files.open_for_model, file, model, recipe, reading.options())
        if fitted := fitted or _is_fit_of(model, weighted()):
            table = weighted()
    fitted = bool(fitted)
    tally = Tally()

    def judged() -> Iterator[tuple["Chunk", "Outliers"]]:
        for chunk in table.chunks(complete=model.options.missing == "raise"):
            found = judge(
                model, chunk.values, fitted=fitted, weights=chunk.weights, names=chunk.names
            )
            tally.add(found)
            yield chunk, found

    with progress_bar(table) if out or as_json else nullcontext():
        _write(judged(), out, is_silent, flagged_only)
    notes = notes_to_tell(table.reading())
    if as_json:
        show_json(tally.to_dict() | {"fitted": fitted, "output": out and str(out), "notes": notes})
        return
    for note in notes:
        tell(note)
    (show if out else tell)("\n".join(_summary(tally, model, fitted)))


def _is_fit_of(model: "Model", table: "Table") -> bool:
    """A new file may have the name and size of the old one, so the numbers decide."""
    data = table.data(complete=model.options.missing == "raise")
    return table.estimated_rows > 1 and model.verify(data, table.sample_weight()).ok


def _write(
    judged: Iterator[tuple["Chunk", "Outliers"]],
    out: Path | None,
    is_silent: bool,
    flagged_only: bool,
) -> None:
    from truepca import files

    frames = (_frame(*part, flagged_only) for part in judged)
    if is_silent:
        for _ in judged:
            pass
    elif out is not None and out.suffix.lower() == ".npy":
        names = ["T2", "Q", "flagged"]
        files.write_rows(out, names, ((rows, rows[names].to_numpy()) for rows in frames))
    else:
        files.write_frames(out, frames)


def _frame(chunk: "Chunk", found: "Outliers", flagged_only: bool) -> "pl.DataFrame":
    """The row's labels, or else its number, and then its results."""
    import polars as pl

    from truepca.files.names import unique

    results = found.table.to_polars()[:, 1:].cast({pl.Null: pl.String, pl.Int64: pl.String})
    labels: list[Any] = [*([] if chunk.ids else [pl.Series("row", chunk.numbers)]), *chunk.labels]
    spare = unique([*results.columns, *(label.name for label in labels)])[results.width :]
    frame = pl.DataFrame([*map(pl.Series.alias, labels, spare), *results])
    return frame.filter(found.flagged) if flagged_only else frame


def _summary(tally: "Tally", model: "Model", fitted: bool) -> Iterator[str]:
    from truepca.stats.outliers import listing

    assert model.limits is not None
    share = tally.flagged / tally.rows
    yield f"{tally.flagged:,} of {counted(tally.rows, 'row')} flagged ({share:.1%})."
    for name, limit, beyond, rate in (
        ("T2", tally.t2_limit, tally.t2_flagged, model.limits.t2_rate),
        ("Q", tally.q_limit, tally.q_flagged, model.limits.q_rate),
    ):
        if limit is None:
            yield "Q is 0 for every row, since the model keeps all components."
            continue
        known = "" if fitted or rate is None else f" (false alarms measured: {rate:.1%})"
        level = f"{100 * model.limits.confidence:g}% limit{' for fitted rows' * fitted}"
        yield f"{name}: {beyond:,} beyond the {level}, {limit:.4g}{known}."
    yield f"\nThe most unusual rows:\n{listing(tally.worst)}"
