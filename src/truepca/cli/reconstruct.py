from typing import Annotated, Any

from typer import Option

from truepca.cli.flags import READ_DEFAULTS, File, Json, ModelFile, Out, ReadFlags
from truepca.cli.rows import destination, report_written, write_mapped


def reconstruct(
    model_file: ModelFile,
    file: File,
    out: Out = None,
    scores: Annotated[
        bool | None,
        Option("--scores/--variables", help="What FILE holds, where its columns do not tell."),
    ] = None,
    as_json: Json = False,
    reading: ReadFlags = READ_DEFAULTS,
) -> None:
    """Turn scores back into rows in their original units.

    FILE holds the scores that transform wrote. If it holds the original variables instead, each
    row is reduced to its scores and then reconstructed.

    \b
    Examples:
      truepca reconstruct model.npz scores.csv -o restored.csv
      truepca reconstruct model.npz noisy.npy -o denoised.npy
    """
    from truepca import files
    from truepca.files.matching import open_scores_or_variables

    model, recipe = files.load_model(model_file)
    table, holds_scores = open_scores_or_variables(
        file, model, recipe.unweighted(), reading.options(), scores
    )
    out = destination(out, (model_file, *table.paths), as_json)

    def restore(values: Any) -> Any:
        return model.reconstruct(values if holds_scores else model.transform(values))

    names = files.variable_names(model)
    complete = holds_scores or model.options.missing == "raise"
    write_mapped(table, restore, names, out, complete=complete)
    report_written(table, names, out, as_json)
