"""The options of a fit, and its progress reports. Imports no numerical library."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import NamedTuple, TypeAlias

from truepca.errors import OptionError

RULES = ("auto", "kaiser", "mle")
ComponentChoice: TypeAlias = int | float | str | None


class Progress(NamedTuple):
    """How far one pass over the data has come. `total` is None where it is unknown."""

    stage: str
    done: int
    total: int | None


ProgressCallback: TypeAlias = Callable[[Progress], object]


@dataclass(frozen=True)
class Options:
    """What to compute. See `truepca.fit` for the meaning of each field."""

    n_components: ComponentChoice = None
    center: bool = True
    scale: bool = False
    whiten: bool = False
    ddof: float = 1
    missing: str = "raise"

    def __post_init__(self) -> None:
        # NumPy's scalars become Python's, so that options compare and save alike.
        fields = vars(self)
        fields["n_components"] = _component_choice(self.n_components)
        fields["ddof"] = _ddof(self.ddof)
        for name in ("center", "scale", "whiten"):
            fields[name] = _switch(name, fields[name])
        if self.missing not in ("raise", "impute"):
            raise OptionError(f"missing must be 'raise' or 'impute', not {self.missing!r}.")


def _component_choice(choice: object) -> ComponentChoice:
    if choice is None or (isinstance(choice, str) and choice in RULES):
        return choice
    if isinstance(choice, Integral):
        if int(choice) >= 1 and not isinstance(choice, bool):
            return int(choice)
    elif isinstance(choice, Real) and 0 < float(choice) <= 1:
        return float(choice)
    raise OptionError(
        "n_components must be a whole number from 1 up, a fraction of the variance in (0, 1], "
        f"'auto', 'kaiser', 'mle' or None, not {choice!r}."
    )


def _ddof(ddof: object) -> float:
    if isinstance(ddof, Real) and 0 <= float(ddof) < inf:
        return int(float(ddof)) if float(ddof).is_integer() else float(ddof)
    raise OptionError(f"ddof must be a number from 0 up, usually 0 or 1, not {ddof!r}.")


def _switch(name: str, value: object) -> bool:
    if getattr(value, "ndim", 0) or value not in (True, False):
        raise OptionError(f"{name} must be True or False, not {value!r}.")
    return bool(value)
