"""Tables with a row for each variable: all of them or, for lack of room, the leading ones."""

import numpy as np

from truepca.arrays import Array
from truepca.report.leading import shown_variables
from truepca.report.tables.base import Column, Table, View
from truepca.stats.adequacy import KMO
from truepca.stats.correlation import correlation_matrix
from truepca.stats.labelled import Labelled
from truepca.stats.rotation import Rotation

_MOST_CORRELATED = 200


def _shown(view: View) -> Array:
    model = view.analysis.fit
    return shown_variables(model, range(min(view.components, model.n_components)), view.rows)


def matrix(view: View, key: str, values: Labelled, *, shaded: bool = False) -> Table:
    """Any table of variables by components."""
    shown = values.take(_shown(view))
    size = 1.0 if view.analysis.scaled else float(np.abs(shown.values).max())
    columns = [view.names("variable", shown.rows), *view.by_component(shown, size * shaded)]
    return view.table(key, columns, len(values), by_component=True)


def loadings(view: View) -> Table:
    table = matrix(view, "loadings", view.analysis.loadings, shaded=True)
    shares = view.analysis.communalities["communality"][_shown(view)]
    table.columns.append(view.column("communality", shares))
    return table


def rotated(view: View) -> Table | None:
    if not isinstance(rotation := view.analysis.rotation, Rotation):
        return None
    return matrix(view, "rotated", rotation.loadings, shaded=True)


def rotated_coefficients(view: View) -> Table | None:
    if not isinstance(rotation := view.analysis.rotation, Rotation):
        return None
    return matrix(view, "rotated_coefficients", rotation.score_coefficients)


def communalities(view: View) -> Table:
    analysis, places = view.analysis, _shown(view)
    shown = analysis.communalities.take(places)
    columns = [view.names("variable", shown.rows), view.column("communality", shown["communality"])]
    if isinstance(analysis.kmo, KMO):
        columns.append(view.column("kmo", analysis.kmo.per_variable["kmo"][places]))
    return view.table("communalities", columns, len(analysis.variables))


def descriptives(view: View) -> Table | None:
    model, places = view.analysis.fit, _shown(view)
    if not model.options.center:
        return None
    columns = [
        view.names("variable", [view.analysis.variables[place] for place in places]),
        view.column("mean", model.mean[places], "general"),
        view.column("deviation", np.sqrt(model.variances[places]), "general"),
    ]
    return view.table("descriptives", columns, model.n_columns)


def correlations(view: View) -> Table | None:
    names = view.analysis.variables
    values = correlation_matrix(view.analysis.spectrum) if len(names) <= _MOST_CORRELATED else None
    if values is None:
        return None
    columns = [
        Column(name, cells, reach=1) for name, cells in zip(names, values.tolist(), strict=True)
    ]
    return view.table("correlation_matrix", [view.names("variable", names), *columns])


def supplementary(view: View) -> Table | None:
    if (whole := view.analysis.supplementary) is None:
        return None
    shown = whole.take(slice(view.rows))
    columns = [view.names("variable", shown.rows), *view.by_component(shown, 1)]
    return view.table("supplementary", columns, len(whole), by_component=True)
