"""Tell the decimal mark from the thousands separator, or say that the table does not."""

from collections.abc import Callable

import numpy as np

from truepca.arrays import Array
from truepca.errors import DataError
from truepca.files.cells import Cells
from truepca.files.notes import quoted
from truepca.files.numbers import parse

_EITHER_WAY = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,eE]*$"
Locator = Callable[[int, int], str]


def decimal_mark(cells: Cells, separator: str | None, locate: Locator) -> str | None:
    """The decimal mark of these numbers, or None while none of them holds a mark."""
    has = {mark: cells.shaped(cells.text.str.contains(mark, literal=True)) for mark in ".,"}
    if separator == "," and not has[","].any():
        return "."
    marked = has["."] | has[","]
    unclear = cells.shaped(cells.text.str.contains(_EITHER_WAY))
    telling = cells.text.filter((marked & ~unclear).ravel())
    telling = telling.gather_every(len(telling) // 5000 + 1)
    point, comma = (int(np.isfinite(parse(telling, mark)).sum()) for mark in ".,")
    # A column such as 955, 1.360, 1.402 has thousands in it more likely than decimals.
    hundreds = cells.shaped(cells.text.str.contains(r"^-?[1-9][0-9]{2}$")).any(axis=0)
    mixed = unclear & hundreds & ~(marked & ~unclear).any(axis=0)
    if point or comma:
        mark = "," if comma > point else "."
        doubtful = mixed & has[mark] & cells.shaped(cells.text.str.ends_with("0"))
    elif not unclear.any():
        return None
    elif separator == ",":
        return "."
    else:
        mark = "," if separator == ";" else "."
        doubtful = unclear & (mixed | ~has[mark])
    if doubtful.any():
        raise _ambiguous(cells, doubtful, locate)
    return mark


def check_split_decimals(sample: Cells, start: int) -> None:
    """Refuse `a,b` over `1,5,2,5`, which would pass for a title over four whole numbers."""
    if not start or sample.lines[start - 1] + 1 != sample.lines[start]:
        return
    names, fields = int(sample.filled()[start - 1].sum()), int(sample.lengths[start])
    is_short = sample.lengths[start - 1] < fields <= 2 * names
    has_points = sample.between(start).text.str.contains(r"^-?[0-9]*\.[0-9]+$").any()
    if is_short and not has_points and not sample.row(start - 1)[0].startswith("#"):
        raise DataError(
            f"Line {sample.lines[start]} has {fields} fields, more than the line above names. If "
            "commas are also the decimal marks, save the table with semicolons between columns. "
            "If the line above is a title, pass --no-header."
        )


def _ambiguous(cells: Cells, doubtful: Array, locate: Locator) -> DataError:
    row, column = np.argwhere(doubtful)[0]
    text = cells.row(row)[column]
    mark, other = (",", ".") if "," in text else (".", ",")
    return DataError(
        f"{locate(row, column)}: the {mark!r} in {quoted(text)} could be a decimal mark or a "
        f"thousands separator. Pass --decimal {mark!r} if it is the decimal mark, "
        f"or --decimal {other!r} if it separates thousands."
    )
