"""A titled table of typed columns, and the room that there is for one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from truepca.analysis import Analysis
from truepca.report.language import Language
from truepca.report.names import number, shortened
from truepca.stats.labelled import Labelled

Kind = Literal["text", "integer", "number", "percent", "tiny", "general"]
_COMPARABLE = 30  # columns whose sizes are within this ratio are formatted alike


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[Any]
    kind: Kind = "number"
    """A cell of any kind may be text, and None or NaN is a blank."""
    reach: float = 0
    """The size at which a cell is fully shaded; 0 for no shading."""
    beside: float = 0
    """The largest magnitude in the columns that it is read with."""

    @property
    def heading(self) -> str:
        return shortened(self.title)

    def texts(self, most: int = 140) -> list[str]:
        size = self.size
        return [self._text(cell, size, most) for cell in self.cells]

    @property
    def size(self) -> float:
        """The largest magnitude, by which all the cells are formatted alike."""
        sizes = (abs(cell) for cell in self.cells if isinstance(cell, float))
        own = self.reach or max(filter(math.isfinite, sizes), default=0.0)
        return self.beside if own < self.beside < _COMPARABLE * own else own

    def _text(self, cell: Any, size: float, most: int) -> str:
        if isinstance(cell, str):
            return shortened(cell, most)
        if cell is None or not math.isfinite(cell):
            return ""
        if self.kind == "number":
            return number(cell, 3, size)
        return format(cell, {"percent": ".1%", "tiny": ".1e", "integer": ","}.get(self.kind, ""))


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    about: str
    cut: str
    """What was left out for lack of room, if anything."""
    strong: range
    """The rows to stress."""

    def __len__(self) -> int:
        return len(self.columns[0].cells)


@dataclass(frozen=True)
class View:
    """An analysis, in a language, with room for so many rows and components in a table."""

    analysis: Analysis
    say: Language
    rows: int
    components: int
    whole: str = ""
    """The file that holds what there is no room for."""

    def table(
        self,
        key: str,
        columns: list[Column],
        total: int = 0,
        *,
        by_component: bool = False,
        strong: range = range(0),
    ) -> Table:
        """`total` is how many rows there would be with room for all."""
        say, shown, kept = self.say, len(columns[0].cells), self.analysis.n_components
        cuts = [say("about.cut", shown=shown, total=total)] * (shown < total)
        if by_component and kept > self.components:
            cuts.append(say("about.narrowed", shown=self.components, total=kept))
        cuts += [say("about.whole", file=self.whole)] * bool(cuts and self.whole)
        return Table(
            say(f"table.{key}"), columns, say(f"about.{key}"), say.sentences(*cuts), strong
        )

    def column(self, key: str, cells: Any, kind: Kind = "number") -> Column:
        return Column(self.say(f"column.{key}"), _listed(cells), kind)

    def names(self, key: str, cells: Any) -> Column:
        return Column(self.say(f"word.{key}"), _listed(cells), "text")

    def by_component(self, values: Labelled, reach: float = 0) -> list[Column]:
        shown = values.columns[: self.components]
        beside = float(np.fmax.reduce(np.abs(values.values), axis=None, initial=0))
        return [Column(name, values[name].tolist(), "number", reach, beside) for name in shown]


def _listed(cells: Any) -> list[Any]:
    return cells.tolist() if isinstance(cells, np.ndarray) else list(cells)
