"""Which figures a report holds, and what to say under each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from matplotlib.axes import Axes

from truepca.analysis import Analysis
from truepca.report import plot
from truepca.report.language import Language
from truepca.report.plot.cloud import MOST_MARKERS
from truepca.report.plot.planes import ALL_ARROWS_UP_TO
from truepca.report.plot.rebuilt import form

# Every pair is drawn beforehand, which is most of what the page costs. The most useful come first.
_PAIRS: list[tuple[int, ...]] = [(1, 2), (1, 3), (2, 3), (3, 4), (5, 6), (1, 4), (1, 5), (2, 4)]
_MOST_PAIRS, _MOST_PAIRS_IF_LARGE, _LARGE = 6, 3, 100_000


@dataclass(frozen=True)
class Panel:
    draw: Callable[[], Axes]
    caption: str


def pairs(analysis: Analysis) -> list[tuple[int, ...]]:
    """The planes that the reader can choose from; a line if there is one component."""
    kept = analysis.n_components
    possible = [pair for pair in _PAIRS if max(pair) <= kept] or [(1,)]
    return possible[: _MOST_PAIRS_IF_LARGE if analysis.n_rows > _LARGE else _MOST_PAIRS]


def panels(analysis: Analysis, say: Language) -> dict[str, Panel]:
    """The figures that do not change with the reader's choice, by name."""
    panel = partial(_panel, analysis, say)
    rows = ["density"] * (analysis.n_rows > MOST_MARKERS)
    regions = ["regions"] * bool(analysis.classification)
    found = {
        "scree": panel(plot.scree, "scree"),
        "loadings": panel(plot.loadings, "loadings"),
        "contributions": panel(plot.contributions, "contributions"),
        "outliers": panel(plot.outliers, "outliers", *rows),
        "before": panel(plot.before, "before"),
        "after": panel(plot.after, "after", *regions),
        "reconstruction": panel(plot.reconstruction, form(analysis)),
    }
    if analysis.n_components > 1:
        found["biplot"] = panel(plot.biplot, "biplot", *_arrows(analysis))
    return found


def plane(analysis: Analysis, say: Language, pair: tuple[int, ...]) -> dict[str, Panel]:
    """The figures of one pair of components, by name."""
    panel, scores = partial(_panel, analysis, say), partial(plot.scores, components=pair)
    rows = ["density"] * (analysis.n_rows > MOST_MARKERS)
    if len(pair) == 1:
        return {"scores": panel(scores, "strip", *rows)}
    return {
        "scores": panel(scores, "scores", *rows, *["ellipses"] * (analysis.groups is not None)),
        "correlation_circle": panel(
            partial(plot.correlation_circle, components=pair), "circle", *_arrows(analysis)
        ),
    }


def _arrows(analysis: Analysis) -> list[str]:
    return ["some_arrows"] * (int((analysis.fit.variances > 0).sum()) > ALL_ARROWS_UP_TO)


def _panel(analysis: Analysis, say: Language, draw: Callable[..., Axes], *captions: str) -> Panel:
    caption = say.sentences(*(say(f"caption.{key}") for key in captions))
    return Panel(partial(draw, analysis, lang=say.code), caption)
