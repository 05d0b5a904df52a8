"""How the table was read and prepared."""

import shlex
from collections import defaultdict

from truepca.analysis import Analysis
from truepca.files import dominant_column
from truepca.report.language import Language
from truepca.report.names import shortened
from truepca.report.spectra import curve_of, is_spectrum

_MOST_SET_ASIDE = 30  # for one reason
_PREPARED = {
    (True, True): "scaled",
    (True, False): "unscaled",
    (False, True): "scaled_uncentred",
    (False, False): "raw",
}


def facts(analysis: Analysis, say: Language) -> list[str]:
    options, reading = analysis.fit.options, analysis.reading
    rows = say("word.rows", count=analysis.n_rows)
    variables = say("word.variables", count=len(analysis.variables))
    constant = [shortened(name) for name in analysis.constant_variables]
    return [
        say("reading.shape", rows=rows, variables=variables),
        _set_aside(analysis, say),
        say.sentences(
            *map(say.note, reading.notes), say("reading.filled") * bool(reading.missing_cells)
        ),
        say("reading.constant", count=len(constant), names=say.series(constant, 4))
        * bool(constant),
        say.sentences(
            say(f"reading.{_PREPARED[options.center, options.scale]}"),
            say("reading.whitened") * options.whiten,
        ),
    ]


def _set_aside(analysis: Analysis, say: Language) -> str:
    by_reason = defaultdict(list)
    for name, reason in analysis.reading.set_aside.items():
        by_reason[say.note(reason)].append(shortened(name))
    parts = [say.aside(say.series(names, _MOST_SET_ASIDE), why) for why, names in by_reason.items()]
    return say("reading.set_aside", columns=say("word.semicolon").join(parts)) * bool(parts)


def advice(analysis: Analysis, say: Language) -> list[str]:
    hints = [say.note(hint) for hint in analysis.reading.hints]
    if not analysis.scaled:
        dominant = dominant_column(analysis.variables, analysis.fit.variances)
        hints += [say("reading.dominant", **note.params) for note in dominant]
    if is_spectrum(analysis.fit) and len(others := curve_of(analysis.fit).others):
        names = [shortened(analysis.variables[place]) for place in others]
        found = {"names": say.series(names), "flag": shlex.quote(analysis.variables[others[0]])}
        hints.append(say("reading.off_curve", count=len(names), **found))
    return hints
