"""How the groups differ, which rows are unusual, and which rank highest."""

import numpy as np

from truepca.analysis import Analysis
from truepca.model.limits import Limits
from truepca.report.language import Language
from truepca.report.names import component, number, shortened
from truepca.report.tables.rows import blamed
from truepca.stats.labelled import largest
from truepca.stats.undefined import Undefined

_NAMED, _TERMS = 5, 8
_APART = 0.1  # the share of a component's variance between the groups that is worth a remark


def groups(analysis: Analysis, say: Language) -> list[str]:
    centres, separation = analysis.group_centres, analysis.group_separation
    if centres is None or separation is None or not 1 < len(centres) < analysis.n_rows:
        return []
    shares = np.nan_to_num(separation["eta2"])
    best, column = component(int(shares.argmax())), shortened(centres.index)
    if shares.max() < _APART:
        return [say("groups.mixed", column=column, share=shares.max())]
    places = np.nanargmin(centres[best]), np.nanargmax(centres[best])
    low, high = (shortened(centres.rows[place]) for place in places)
    found = {"component": best, "share": shares.max(), "low": low, "high": high}
    return [say("groups.apart", column=column, **found)]


def unusual(analysis: Analysis, say: Language) -> list[str]:
    limits = analysis.limits
    named = [
        say.aside(name, blamed(row.blame, say, 1)) if row.blame else name
        for row in analysis.outliers.most_unusual(_NAMED)
        for name in [_row_name(analysis, row.position, say)]
    ]
    worst = say("unusual.worst", rows=say.series(named))
    if isinstance(limits, Undefined):
        return [say.unavailable("limits", limits), worst]
    return [_flagged(analysis, limits, say), worst, _false_alarms(limits, say)]


def _flagged(analysis: Analysis, limits: Limits, say: Language) -> str:
    found, total = analysis.outliers, analysis.n_rows
    count = int(np.count_nonzero(found.flagged))
    values = {"T²": found.t2_limit, "Q": found.q_limit}
    stated = [f"{name} > {number(value)}" for name, value in values.items() if value is not None]
    return say(
        "unusual.flagged" if count else "unusual.none",
        count=count,
        total=total,
        share=count / total,
        confidence=100 * limits.confidence,
        limits=say("word.comma").join(stated),
    )


def _false_alarms(limits: Limits, say: Language) -> str:
    values = {"T²": limits.t2_rate, "Q": limits.q_rate}
    rates = [say.aside(f"{rate:.1%}", name) for name, rate in values.items() if rate is not None]
    return say.sentences(
        say("unusual.chance", share=100 * (1 - limits.confidence)),
        say("unusual.rates", rates=say.series(rates)) * bool(rates),
    )


def composite(analysis: Analysis, say: Language) -> list[str]:
    weights, scores = analysis.composite.weights, analysis.composite.ranking["score"]
    signed = (weights["weight"] * weights["sign"]).tolist()
    terms = [f"{'+−'[w < 0]} {abs(w):.3f} × {component(i)}" for i, w in enumerate(signed[:_TERMS])]
    formula = " ".join(terms + ["+ …"] * (len(signed) > _TERMS)).removeprefix("+ ")
    best = [
        say.aside(_row_name(analysis, int(row), say), number(scores[row]))
        for row in largest(scores, 3)
    ]
    return [say("composite.formula", formula=formula), say("composite.best", rows=say.series(best))]


def _row_name(analysis: Analysis, position: int, say: Language) -> str:
    names = analysis.row_names
    name = shortened(names[position])
    if not analysis.data.ids:
        return say("word.numbered_row", name=name)
    if (names == names[position]).sum() > 1:
        return say("word.repeated_name", name=name, number=analysis.data.numbers[position])
    return name
