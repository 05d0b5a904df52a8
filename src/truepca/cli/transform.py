from truepca.cli.flags import READ_DEFAULTS, File, Json, ModelFile, Out, ReadFlags
from truepca.cli.rows import destination, report_written, write_mapped


def transform(
    model_file: ModelFile,
    file: File,
    out: Out = None,
    as_json: Json = False,
    reading: ReadFlags = READ_DEFAULTS,
) -> None:
    """Write the scores of a table's rows.

    Columns are matched to the model's by name, in any order. Row names and groups are kept.

    \b
    Examples:
      truepca transform model.npz iris.csv -o scores.csv
      truepca transform model.npz embeddings.npy -o reduced.npy
    """
    from truepca import files

    model, recipe = files.load_model(model_file)
    table = files.open_for_model(file, model, recipe.unweighted(), reading.options())
    out = destination(out, (model_file, *table.paths), as_json)
    names = files.score_names(model)
    write_mapped(table, model.transform, names, out, complete=model.options.missing == "raise")
    report_written(table, names, out, as_json)
