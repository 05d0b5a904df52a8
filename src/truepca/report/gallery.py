"""Which figures a report holds, and what to say under each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from matplotlib.axes import Axes

from truepca.analysis import Analysis
from truepca.report import plot
from truepca.report.language import Language
from truepca.report.plot.cloud import MOST_MARKERS
from truepca.report.plot.planes import ALL_ARROWS_UP_TO
from truepca.report.plot.rebuilt import form

# Every pair is drawn beforehand, which is most of what the page costs.
_MOST_PAIRS, _MOST_PAIRS_IF_LARGE, _LARGE = 6, 3, 100_000


@dataclass(frozen=True)
class Panel:
    draw: Callable[[], Axes]
    caption: str


def pairs(analysis: Analysis) -> list[tuple[int, ...]]:
    """The planes that the reader can choose from; a line if there is one component."""
    last = analysis.n_components
    if last == 2 and not analysis.spectrum.null[2:].all():
        last = 3  # to show what the cut leaves out
    each_once = [(min(first, last - 1), min(first + 1, last)) for first in range(3, last + 1, 2)]
    leading = [*combinations(range(1, min(last, 4) + 1), 2)]
    ranked = [*(pair for pair in leading if pair[1] <= 3), *each_once, *leading]
    possible: list[tuple[int, ...]] = [*dict.fromkeys(ranked)] or [(1,)]
    return possible[: _MOST_PAIRS_IF_LARGE if analysis.n_rows > _LARGE else _MOST_PAIRS]


def panels(analysis: Analysis, say: Language) -> dict[str, Panel]:
    """The figures that do not change with the reader's choice, by name."""
    panel = partial(_panel, analysis, say)
    regions = ["regions"] * bool(analysis.classification)
    found = {
        "scree": panel(plot.scree, "scree", *["noise"] * (analysis.retention.noise is not None)),
        "loadings": panel(plot.loadings, "loadings"),
        "contributions": panel(plot.contributions, "contributions"),
        "outliers": panel(plot.outliers, "outliers", *_density(analysis)),
        "before": panel(plot.before, "before", *_density(analysis)),
        "after": panel(plot.after, "after", *regions),
        "reconstruction": panel(plot.reconstruction, form(analysis)),
    }
    if analysis.n_components > 1:
        found["biplot"] = panel(plot.biplot, "biplot", *_arrows(analysis))
    return found


def plane(analysis: Analysis, say: Language, pair: tuple[int, ...]) -> dict[str, Panel]:
    """The figures of one pair of components, by name."""
    panel, scores = partial(_panel, analysis, say), partial(plot.scores, components=pair)
    rows = _density(analysis) + ["not_kept"] * (max(pair) > analysis.n_components)
    if len(pair) == 1:
        return {"scores": panel(scores, "strip", *rows)}
    return {
        "scores": panel(scores, "scores", *rows, *["ellipses"] * (analysis.groups is not None)),
        "correlation_circle": panel(
            partial(plot.correlation_circle, components=pair), "circle", *_arrows(analysis)
        ),
    }


def _density(analysis: Analysis) -> list[str]:
    return ["density"] * (analysis.n_rows > MOST_MARKERS)


def _arrows(analysis: Analysis) -> list[str]:
    return ["some_arrows"] * (int((analysis.fit.variances > 0).sum()) > ALL_ARROWS_UP_TO)


def _panel(analysis: Analysis, say: Language, draw: Callable[..., Axes], *captions: str) -> Panel:
    caption = say.sentences(*(say(f"caption.{key}") for key in captions))
    return Panel(partial(draw, analysis, lang=say.code), caption)
