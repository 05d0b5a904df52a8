"""What an analysis shows, in plain sentences, for the terminal, the page and the workbook."""

from collections.abc import Callable
from dataclasses import dataclass

from truepca.analysis import Analysis
from truepca.report.findings import components, reading, rows
from truepca.report.language import Language
from truepca.report.names import printable

_TOPICS: dict[str, Callable[[Analysis, Language], list[str]]] = {
    "reading": reading.facts,
    "count": components.count,
    "drivers": components.drivers,
    "groups": rows.groups,
    "unusual": rows.unusual,
    "adequacy": components.adequacy,
    "cost": components.cost,
    "composite": rows.composite,
    "check": components.check,
}


@dataclass(frozen=True)
class Finding:
    topic: str
    title: str
    lines: list[str]
    advice: list[str]
    """What the user may want to change."""


def findings(analysis: Analysis, say: Language) -> list[Finding]:
    found = []
    for topic, tell in _TOPICS.items():
        if lines := [printable(line) for line in tell(analysis, say) if line]:
            advice = map(printable, reading.advice(analysis, say) if topic == "reading" else ())
            found.append(Finding(topic, say(f"heading.{topic}"), lines, list(advice)))
    return found
