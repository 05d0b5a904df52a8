"""What a report says of its own origin."""

from dataclasses import fields
from pathlib import PurePath

from truepca.analysis import Analysis
from truepca.report.language import Language
from truepca.report.names import printable
from truepca.stats.limits import CONFIDENCE
from truepca.version import __version__


def source_name(analysis: Analysis) -> str:
    """The file's name without its folder; empty for data that came from memory."""
    return printable(PurePath(analysis.name).name)


def title(analysis: Analysis, say: Language) -> str:
    name = source_name(analysis)
    return say("word.report", name=name) if name else say("word.title")


def made_by(analysis: Analysis, say: Language) -> str:
    return say("page.version", version=__version__, solver=analysis.fit.solver)


def python_call(analysis: Analysis, lang: str) -> str:
    """The call that gives this analysis again, with the options that differ from the defaults."""
    fitted, read = analysis.fit.options, analysis.table.options
    settings = [
        ("scale", fitted.scale, True),
        ("center", fitted.center, True),
        ("whiten", fitted.whiten, False),
        ("ddof", fitted.ddof, 1),
        ("rotate", analysis.rotate, None),
        ("classify", analysis.classify, False),
        ("confidence", analysis.confidence, CONFIDENCE),
        *((field.name, getattr(read, field.name), field.default) for field in fields(read)),
    ]
    retention = analysis.retention
    choices: dict[str, object] = {
        "asked": retention.kept,
        "all": None,
        "fraction": retention.fraction,
    }
    choices |= {"kaiser": "kaiser", "mle": "mle", "at_least_one": 1}
    words = [repr(analysis.name) if analysis.name else "data"]
    if retention.reason in choices or retention.kept == 1:
        words.append(repr(choices.get(retention.reason, "auto")))
    words += [f"{name}={value!r}" for name, value, usual in settings if repr(value) != repr(usual)]
    if analysis.data.weights is not None and analysis.table.weights is None:
        words.append("sample_weight=weights")
    language = "" if lang == "en" else f", lang={lang!r}"
    return f"truepca.write_report(truepca.analyze({', '.join(words)}), 'report'{language})"
