"""The scree plot."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from truepca.analysis import Analysis
from truepca.report.language import Language
from truepca.report.plot import style
from truepca.report.plot.labels import Labels
from truepca.report.plot.subject import Subject, model_of
from truepca.stats.retention import retain

_USUAL_BARS, _MOST_BARS, _PAST_THE_CUT = 15, 60, 5
_MOST_NUMBERED = 5


def scree(
    subject: Subject,
    data: Any = None,
    *,
    top: int | None = None,
    lang: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """The first `top` components' shares, their running total, and what noise would give."""
    say = Language(lang)
    if isinstance(subject, Analysis):
        spectrum, retention = subject.spectrum, subject.retention
    else:
        spectrum = model_of(subject)
        retention = retain(spectrum, spectrum.n_components, False, 1.0)
    kept = retention.kept
    count = top or min(max(_USUAL_BARS, kept + _PAST_THE_CUT), _MOST_BARS)
    shares = 100 * spectrum.explained_variance_ratio[:count]
    numbers, totals = np.arange(1, len(shares) + 1), np.cumsum(shares)
    ax = style.prepare(ax, say("plot.scree"), say("word.component"), say("plot.share"), grid="y")
    ax.bar(numbers, shares, 0.72, color=np.where(numbers <= kept, style.BLUE, style.PALE))
    entries: list[tuple[Artist, str]] = [(Patch(color=style.BLUE), say("plot.kept"))]
    if kept < len(shares):
        entries.append((Patch(color=style.PALE), say("plot.dropped")))
    (line,) = ax.plot(numbers, totals, "o-", color=style.INK, lw=1.2, ms=3.5, mec="white", mew=0.5)
    entries.append((line, say("plot.cumulative")))
    if retention.noise is not None:
        noise = 100 * retention.noise[:count] / (spectrum.total_variance or 1)
        (line,) = ax.plot(numbers, noise, color=style.ALERT, lw=1.3, ls=style.DASHED, marker="_")
        entries.append((line, say("plot.noise")))
    ax.set_xlim(0.4 - (len(shares) < 3), len(shares) + 0.6 + (len(shares) < 3))
    ax.set_ylim(0, 1.1 * (totals[-1] or 100))
    ticks = MaxNLocator(15, integer=True, steps=[1, 2, 5, 10]).tick_values(1, len(shares) + 0.1)
    ax.set_xticks(np.intersect1d([1, *ticks], numbers))
    ax.yaxis.set_major_formatter(PercentFormatter())
    _number(ax, np.column_stack([numbers, totals]), kept)
    style.legend(ax, entries)
    return ax


def _number(ax: Axes, totals: Any, kept: int) -> None:
    """Write the running total at the cut, and at the first few components."""
    labels = Labels(ax)
    last = min(kept, len(totals)) - 1
    places = [last, *range(last if last < _MOST_NUMBERED else 1)]
    labels.add(totals[places], [f"{totals[place, 1]:.1f}%" for place in places])
    along = np.linspace(1, len(totals), 300)
    labels.avoid(along, np.interp(along, *totals.T))
    first_bar = np.meshgrid(np.linspace(0.64, 1.36, 20), np.linspace(0, totals[0, 1], 80))
    labels.avoid(*(side.ravel() for side in first_bar))
