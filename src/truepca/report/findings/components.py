"""How many components there are, what they mean, what they lose, and whether they are exact."""

import numpy as np

from truepca.analysis import Analysis
from truepca.arrays import Floats
from truepca.report.language import Language
from truepca.report.names import component, number, shortened
from truepca.report.tables.components import verdicts
from truepca.stats.classification import Classification
from truepca.stats.labelled import largest
from truepca.stats.rotation import Rotation
from truepca.stats.undefined import Undefined

_DESCRIBED, _NAMED = 6, 5
_DRIVING = 0.55  # of a component's largest loading
_STRONG, _ALL_ALIKE, _HALF = 0.7, 0.5, 0.5
_SIGNIFICANT = 0.05


def count(analysis: Analysis, say: Language) -> list[str]:
    retention, share = analysis.retention, analysis.fit.explained_variance_ratio.sum()
    kept = say("count.kept", count=retention.kept, reason=say.why_kept(retention), share=share)
    auto, standing_out = retention.rules["auto"], ""
    if not isinstance(auto, Undefined) and retention.reason != "auto":
        many = say("word.at_least", count=auto.components) if auto.at_least else auto.components
        key = "count.standing_out" if auto.components else "count.none"
        standing_out = say(key, count=auto.components, number=many)
    rules = [say.aside(rule, str(verdict)) for rule, verdict in verdicts(retention, say).items()]
    return [kept, standing_out, say("count.rules", rules=say("word.semicolon").join(rules))]


def drivers(analysis: Analysis, say: Language) -> list[str]:
    model, lines = analysis.fit, []
    for index, name in enumerate(analysis.loadings.columns[:_DESCRIBED]):
        title = say.aside(name, f"{model.explained_variance_ratio[index]:.1%}")
        if model.null[index]:
            lines.append(say("drivers.null", component=title))
        else:
            lines.append(_described(title, analysis.loadings[name], analysis, say))
    rest = model.n_components - _DESCRIBED
    return [
        *lines,
        say.sentences(say("drivers.key"), say("drivers.rest", count=rest) * (rest > 0)),
        *_rotated(analysis, say),
        *_supplementary(analysis, say),
        _poorly_held(analysis, say),
    ]


def _described(title: str, loadings: Floats, analysis: Analysis, say: Language) -> str:
    """Name the variables that weigh most, each with its correlation."""
    model = analysis.fit
    spreads = np.sqrt(model.variances) / model.scale
    correlations = loadings / np.where(spreads > 0, spreads, np.nan)
    sizes = np.abs(loadings)
    top = [place for place in largest(sizes, _NAMED) if sizes[place] >= _DRIVING * sizes.max()]
    # A contrast keeps its other side, even if one side fills the list.
    opposite = int((loadings * -np.sign(loadings[top[0]])).argmax())
    if loadings[opposite] * loadings[top[0]] < -_DRIVING * sizes.max() ** 2 and opposite not in top:
        top[-1] = opposite

    def side(sign: int, most: int = _NAMED) -> str:
        places = [place for place in top if loadings[place] * sign > 0][:most]
        names = [shortened(analysis.variables[place]) for place in places]
        return say.series([*map(say.aside, names, (f"{r:.2f}" for r in correlations[places]))])

    varying = correlations[spreads > 0]
    if len(varying) > _NAMED and varying.min() > _ALL_ALIKE:
        return say("drivers.size", component=title, count=len(varying), up=side(1, 3))
    up, down = side(1), side(-1)
    form = "contrasts" if up and down else "rises" if up else "falls"
    strong = int(np.count_nonzero(np.abs(varying) >= _STRONG))
    shared = say("drivers.shared", count=strong) * (strong > len(top))
    return say.sentences(say(f"drivers.{form}", component=title, up=up, down=down), shared)


def _rotated(analysis: Analysis, say: Language) -> list[str]:
    rotation = analysis.rotation
    if not isinstance(rotation, Rotation):
        return [] if rotation is None else [say.unavailable("rotation", rotation)]
    shares = zip(rotation.loadings.columns[:_DESCRIBED], rotation.variance["share"], strict=False)
    lines = [
        _described(say.aside(name, f"{share:.1%}"), rotation.loadings[name], analysis, say)
        for name, share in shares
    ]
    return [say("drivers.rotated"), *lines]


def _supplementary(analysis: Analysis, say: Language) -> list[str]:
    if (extra := analysis.supplementary) is None:
        return []
    lines = []
    for name, row in zip(extra.rows[:_NAMED], extra.values, strict=False):
        if np.isfinite(row).any():
            best = int(np.nanargmax(np.abs(row)))
            found = {"name": shortened(name), "component": component(best), "value": row[best]}
            lines.append(say("drivers.supplementary", **found))
    return lines


def _poorly_held(analysis: Analysis, say: Language) -> str:
    shares = analysis.communalities["communality"]
    poor = np.flatnonzero(shares < _HALF)
    if len(poor) > _NAMED:
        return say("drivers.many_poor", count=len(poor), total=int(np.isfinite(shares).sum()))
    names = [shortened(analysis.variables[place]) for place in poor]
    return say("drivers.poor", names=say.series(names)) * bool(names)


def adequacy(analysis: Analysis, say: Language) -> list[str]:
    kmo, bartlett = analysis.kmo, analysis.bartlett
    if isinstance(kmo, Undefined):
        if kmo == bartlett:
            return [say("adequacy.both", reason=say.why_undefined(kmo))]
        first = say.unavailable("kmo", kmo)
    else:
        first = say("adequacy.kmo", value=kmo.overall, grade=say(f"grade.{kmo.grade}"))
    if isinstance(bartlett, Undefined):
        return [first, say.unavailable("bartlett", bartlett)]
    p = "p < 0.001" if bartlett.p_value < 0.001 else f"p = {bartlett.p_value:.3f}"
    key = "correlated" if bartlett.p_value < _SIGNIFICANT else "uncorrelated"
    return [first, say(f"adequacy.{key}", chisq=bartlett.chisq, df=bartlett.df, p=p)]


def cost(analysis: Analysis, say: Language) -> list[str]:
    kept, found = analysis.n_components, analysis.classification
    lost, error = (analysis.reconstruction_error[kept, key] for key in ("lost", "rmse"))
    variables = say("word.variables", count=len(analysis.variables))
    key = "cost.error_sd" if analysis.scaled else "cost.error"
    lines = [
        say.sentences(
            say("cost.lost", variables=variables, count=kept, share=lost),
            say(key, error=number(error)) * (kept < len(analysis.variables)),
        )
    ]
    if isinstance(found, Undefined):
        lines.append(say.unavailable("classification", found))
    elif found is not None:
        lines += _accuracy(analysis, found, say)
    return lines


def _accuracy(analysis: Analysis, found: Classification, say: Language) -> list[str]:
    column = shortened(analysis.data.group)
    against = {"all": found.all_variables, "baseline": found.baseline}
    return [
        say("cost.training", column=column, training=found.training_accuracy),
        say.sentences(
            say("cost.validated", folds=found.folds, cv=found.cv_accuracy, **against),
            say("cost.sampled", count=len(found.rows)) * (len(found.rows) < analysis.n_rows),
        ),
    ]


def check(analysis: Analysis, say: Language) -> list[str]:
    verification = analysis.verification
    if not verification.ok:
        return [say("check.failed", checks=", ".join(verification.failed))]
    limit = analysis.fit.precision.residual_tolerance
    return [say("check.passed", error=verification.residuals.max(), limit=limit)]
