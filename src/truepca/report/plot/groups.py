"""A colour and a marker for each group."""

from dataclasses import dataclass

import numpy as np

from truepca.analysis import Analysis
from truepca.arrays import Array
from truepca.report.language import Language
from truepca.report.names import shortened
from truepca.report.plot.margins import Entry
from truepca.report.plot.style import BLUE, COLOURS, MARKERS, NAME_WIDTH, PALE, swatch

_TITLE_WIDTH = 20


@dataclass(frozen=True)
class Palette:
    """The largest groups have a look of their own. The rest, and blanks, share a grey one."""

    title: str
    names: list[str]
    colours: list[str]
    markers: list[str]
    codes: Array
    """For each row, its look."""
    of_group: Array
    """For each of the analysis's groups, and lastly for a blank, its look."""
    distinct: int
    """How many looks stand for one group each."""

    @staticmethod
    def plain(count: int, colour: str = BLUE) -> "Palette":
        codes = np.zeros(count, np.uint8)
        return Palette("", [], [colour], ["o"], codes, codes[:1], 0)

    @staticmethod
    def of(analysis: Analysis, say: Language) -> "Palette":
        groups = analysis.groups
        if groups is None or not groups.names:
            return Palette.plain(analysis.n_rows)
        kept = np.argsort(-groups.sizes, kind="stable")[: len(COLOURS)].tolist()
        kept.sort(key=lambda group: _natural(groups.names[group]))
        count = len(kept)
        looks = np.full(len(groups.names) + 1, count, np.uint8)
        looks[kept] = range(count)
        names = [shortened(groups.names[group], NAME_WIDTH) for group in kept]
        codes = looks[groups.codes]
        if others := len(groups.names) - count:
            names.append(say("plot.other_groups", count=others))
        elif codes.max() == count:
            names.append(say("plot.no_group"))
        colours, markers = [*COLOURS[:count], PALE], [*MARKERS[:count], "o"]
        title = shortened(groups.column, _TITLE_WIDTH)
        return Palette(title, names, colours, markers, codes, looks, count)

    def titled(self, plot: str, say: Language) -> str:
        return say("plot.by", title=plot, column=self.title) if self.title else plot

    @property
    def entries(self) -> list[Entry]:
        looks = zip(self.colours, self.markers, self.names, strict=False)
        return [(swatch(colour, marker), name) for colour, marker, name in looks]


def _natural(name: str) -> tuple[bool, int, str]:
    """Whole numbers by value, so that 10 follows 9."""
    return not name.isdecimal(), len(name) * name.isdecimal(), name
