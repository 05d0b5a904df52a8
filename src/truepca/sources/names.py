"""Column names, and matching by them."""

from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any

from truepca.errors import DataError
from truepca.sources.base import Label


def as_labels(names: Iterable[Any]) -> tuple[Label, ...]:
    """Column names as JSON can hold them."""
    return tuple(
        name if type(name) is str else int(name) if isinstance(name, Integral) else str(name)
        for name in names
    )


def match_columns(found: tuple[Label, ...], wanted: tuple[Label, ...]) -> list[int]:
    """The position in `found` of each wanted name."""
    counts, positions = Counter(found), {name: place for place, name in enumerate(found)}
    absent = [name for name in wanted if name not in counts]
    if absent:
        more = f" and {len(absent) - 10} more" if len(absent) > 10 else ""
        raise DataError(
            f"The data lacks the column(s) {', '.join(map(repr, absent[:10]))}{more}. Columns are "
            "matched by name; pass a plain array to match them by position."
        )
    repeats = Counter(wanted)
    for name in wanted:
        if counts[name] > 1 or repeats[name] > 1:
            raise DataError(f"Several columns are named {name!r}. Rename them, to match by name.")
    return [positions[name] for name in wanted]
