import typer

from truepca.cli.flags import READ_DEFAULTS, File, Json, ModelFile, ReadFlags, Weights
from truepca.cli.terminal import progress_bar, show, show_json

NOT_ITS_PCA = 1


def verify(
    model_file: ModelFile,
    file: File,
    weights: Weights = None,
    as_json: Json = False,
    reading: ReadFlags = READ_DEFAULTS,
) -> None:
    """Check that a model is the PCA of a table.

    The exit status is 0 if it is, 1 if it is not, and 2 if the input cannot be read.

    \b
    Examples:
      truepca verify model.npz iris.csv
      truepca verify model.npz iris.csv --json
    """
    from truepca import files

    model, recipe = files.load_model(model_file)
    table = files.open_for_model(file, model, recipe, reading.options(weights=weights))
    with progress_bar(table) as progress:
        data = table.data(complete=model.options.missing == "raise")
        verification = model.verify(data, table.sample_weight(), progress)
    if as_json:
        show_json(verification.to_dict())
    else:
        show(str(verification))
    if not verification.ok:
        raise typer.Exit(NOT_ITS_PCA)
