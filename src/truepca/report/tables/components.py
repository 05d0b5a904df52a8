"""Tables with a row for each component, rule or test."""

from typing import Any

from truepca.report.language import Language
from truepca.report.tables.base import Column, Table, View
from truepca.stats.classification import Classification
from truepca.stats.labelled import Labelled
from truepca.stats.retention import Retention
from truepca.stats.rotation import Rotation
from truepca.stats.undefined import Undefined


def _shares(view: View, shown: Labelled, variance: str) -> list[Column]:
    return [
        view.names("component", shown.rows),
        view.column(variance, shown[variance]),
        view.column("share", shown["share"], "percent"),
        view.column("cumulative", shown["cumulative"], "percent"),
    ]


def variance(view: View) -> Table:
    whole = view.analysis.eigenvalues
    shown = whole.take(slice(view.rows))
    columns = _shares(view, shown, "eigenvalue")
    if view.analysis.retention.noise is not None:
        columns.append(view.column("noise", shown["noise"]))
    return view.table("variance", columns, len(whole), strong=range(view.analysis.n_components))


def verdicts(retention: Retention, say: Language) -> dict[str, int | str]:
    """What each rule says, by the rule's name: a count, or words."""
    found: dict[str, int | str] = {}
    for rule, verdict in retention.rules.items():
        name = say(f"rule.{rule}", fraction=100 * retention.fraction)
        if isinstance(verdict, Undefined):
            found[name] = say.why_undefined(verdict)
        else:
            count = verdict.components
            found[name] = say("word.at_least", count=count) if verdict.at_least else count
    return found


def rules(view: View) -> Table:
    found = verdicts(view.analysis.retention, view.say)
    columns = [
        view.column("rule", found, "text"),
        view.column("components", found.values(), "integer"),
    ]
    return view.table("rules", columns)


def adequacy(view: View) -> Table:
    kmo, bartlett, say = view.analysis.kmo, view.analysis.bartlett, view.say
    values: dict[str, Any] = {}
    values["overall_kmo"] = say.why_undefined(kmo) if isinstance(kmo, Undefined) else kmo.overall
    if isinstance(bartlett, Undefined):
        values["chisq"] = say.why_undefined(bartlett)
    else:
        values |= {"chisq": bartlett.chisq, "df": bartlett.df, "p_value": bartlett.p_value}
    names = view.column("statistic", [say(f"column.{key}") for key in values], "text")
    return view.table("adequacy", [names, view.column("value", values.values(), "general")])


def rotated_variance(view: View) -> Table | None:
    if not isinstance(rotation := view.analysis.rotation, Rotation):
        return None
    columns = _shares(view, rotation.variance.take(slice(view.rows)), "variance")
    return view.table("rotated_variance", columns, len(rotation.variance))


def transformation(view: View) -> Table | None:
    if not isinstance(rotation := view.analysis.rotation, Rotation):
        return None
    columns = [view.names("component", rotation.matrix.rows), *view.by_component(rotation.matrix)]
    return view.table("transformation", columns, by_component=True)


def composite_weights(view: View) -> Table:
    whole = view.analysis.composite.weights
    shown = whole.take(slice(view.rows))
    columns = [
        view.names("component", shown.rows),
        view.column("weight", shown["weight"]),
        view.column("sign", shown["sign"], "integer"),
    ]
    return view.table("weights", columns, len(whole))


def cost(view: View) -> Table:
    """The error and, if a classifier was asked for, its accuracy, by the number of components."""
    errors, kept = view.analysis.reconstruction_error, view.analysis.n_components
    counts = sorted({*range(1, min(view.rows, len(errors)) + 1), kept})
    shown = errors.take([count - 1 for count in counts])
    cells = {"components": [*counts], "lost": [*shown["lost"]], "rmse": [*shown["rmse"]]}
    if isinstance(found := view.analysis.classification, Classification):
        accuracies = dict(zip(found.by_k.rows, found.by_k["cv_accuracy"].tolist(), strict=True))
        last = {"components": view.say("column.all_variables"), "lost": None, "rmse": None}
        cells = {key: [*values, last[key]] for key, values in cells.items()}
        cells["cv_accuracy"] = [*map(accuracies.get, counts), found.all_variables]
    kinds: dict[str, Any] = {"components": "text", "rmse": "number"}
    columns = [view.column(key, values, kinds.get(key, "percent")) for key, values in cells.items()]
    place = counts.index(kept)
    return view.table("cost", columns, strong=range(place, place + 1))


def check(view: View) -> Table:
    analysis, shown = view.analysis, slice(min(view.rows, view.analysis.n_components))
    columns = [
        view.names("component", analysis.eigenvalues.rows[shown]),
        view.column("eigenvalue", analysis.fit.eigenvalues[shown]),
        view.column("residual", analysis.verification.residuals[shown], "tiny"),
        view.column("error", analysis.verification.eigenvalue_errors[shown], "tiny"),
    ]
    return view.table("check", columns, analysis.n_components)
