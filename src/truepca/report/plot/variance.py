"""The scree plot."""

from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from truepca.analysis import Analysis
from truepca.arrays import Array, Floats
from truepca.report.language import Language
from truepca.report.plot import style
from truepca.report.plot.labels import Labels
from truepca.report.plot.margins import Entry, finish
from truepca.report.plot.subject import Subject, how_many, model_of
from truepca.stats.retention import retain

_USUAL_BARS, _MOST_BARS, _PAST_THE_CUT = 15, 100, 5
_MOST_NUMBERED = 5
_DWARFING = 3.5
_NOISE = "#E8730C"  # light enough to show over a bar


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
    usual = min(max(_USUAL_BARS, kept + _PAST_THE_CUT), _MOST_BARS)
    count = how_many("top", top, min(usual, max(kept, int(np.count_nonzero(~spectrum.null)))))
    shares = 100 * spectrum.explained_variance_ratio[:count]
    numbers = np.arange(1, len(shares) + 1)
    ax = _axes(ax, numbers, say)
    ax.bar(numbers, shares, 0.72, color=np.where(numbers <= kept, style.BLUE, style.PALE).tolist())
    entries: list[Entry] = [(Patch(color=style.BLUE), say("plot.kept"))]
    if kept < len(shares):
        entries.append((Patch(color=style.PALE), say("plot.dropped")))
    entries.append(_running_total(ax, shares, kept, say))
    if retention.noise is not None:
        noise = 100 * retention.noise[:count] / (spectrum.total_variance or 1)
        (line,) = ax.plot(numbers, noise, color=_NOISE, linewidth=1.4, linestyle=style.DASHED)
        line.set_marker("_" if len(noise) == 1 else "")
        entries.append((line, say("plot.noise")))
    ax.margins(y=0.1)
    ax.set_ylim(bottom=0)
    return finish(ax, entries)


def _axes(ax: Axes | None, numbers: Array, say: Language) -> Axes:
    ax = style.prepare(ax, say("plot.scree"), say("word.component"), say("plot.share"), grid="y")
    spare = 0.6 + (len(numbers) < 3) * 0.6 + len(numbers) / 100
    ax.set_xlim(1 - spare, len(numbers) + spare)
    ticks = MaxNLocator(15, integer=True, steps=[1, 2, 5, 10]).tick_values(1, len(numbers) + 0.1)
    ax.set_xticks(np.intersect1d([1, *ticks], numbers))
    ax.yaxis.set_major_formatter("{x:g}%")
    return ax


def _running_total(ax: Axes, shares: Floats, kept: int, say: Language) -> Entry:
    """A line, numbered at the cut. Where it would dwarf the bars, it gets an axis of its own."""
    numbers, totals = np.arange(1, len(shares) + 1), np.cumsum(shares)
    is_apart = totals[-1] > _DWARFING * shares[0]
    factor = shares[0] / totals[-1] if is_apart else 1.0
    if is_apart:
        both_ways = partial(np.multiply, 1 / factor), partial(np.multiply, factor)
        right = ax.secondary_yaxis("right", functions=both_ways)
        right.spines["right"].set_color(style.PALE)
        right.yaxis.set_major_formatter("{x:g}%")
        style.quiet_ticks(right)
    heights = factor * totals
    (line,) = ax.plot(numbers, heights, "o-", color=style.INK, lw=1.2, ms=4, mec="white", mew=0.5)
    line.set_marker("o" if len(shares) <= 2 * _USUAL_BARS else "")
    last, labels = min(kept, len(shares)) - 1, Labels(ax)
    places = [last, *range(last if last < _MOST_NUMBERED and not is_apart else 0)]
    labels.add(np.column_stack([numbers, heights])[places], [f"{totals[i]:.1f}%" for i in places])
    along = np.linspace(1, len(shares), 300)
    labels.avoid(along, np.interp(along, numbers, heights))
    first_bar = np.meshgrid(np.linspace(0.64, 1.36, 20), np.linspace(0, shares[0], 80))
    labels.avoid(*(side.ravel() for side in first_bar))
    return line, say("plot.cumulative_right" if is_apart else "plot.cumulative")
