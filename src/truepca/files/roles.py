"""Give each column its role: a variable, a name, a group, or set aside for a stated reason."""

from collections.abc import Sequence
from dataclasses import dataclass

from truepca.errors import DataError, OptionError
from truepca.files.grid import Grid
from truepca.files.names import Lookup, suggests_date, suggests_id
from truepca.files.notes import few, quoted
from truepca.files.options import ReadOptions

_NAMING = ("id", "numeric_id", "date")
_REASON_OF_OPTION = {"id": "id", "group": "group", "weights": "weights"}
_REASON_OF_OPTION |= {"supplementary": "supplementary", "drop": "dropped"}


class MismatchError(DataError):
    """The table lacks a model's variables."""


@dataclass(frozen=True)
class Roles:
    """Columns, by index."""

    variables: list[int]
    ids: list[int]
    groups: list[int]
    labels: list[int]  # every column that is carried along as text
    supplementary: list[int]
    weights: list[int]  # one or none
    reasons: dict[int, str]  # for each column that is not a variable
    guessed_text: list[int]  # taken for text on the evidence of the first rows


def assign_roles(grid: Grid, options: ReadOptions, wanted: Sequence[str] | None) -> Roles:
    """Follow the options, then the columns' content. `wanted` names a model's variables."""
    lookup = Lookup(grid.names)
    asked = _asked(lookup, options)
    chosen = [i for i in lookup.select(options.columns, "--columns") if i not in asked]
    if wanted is not None:
        chosen = _match(lookup, wanted)
        matched = set(chosen)
        asked = {index: reason for index, reason in asked.items() if index not in matched}
    guessed = _guess(grid, asked, set(chosen))
    unused = "not_chosen" if wanted is None else "not_in_model"
    reasons = asked | {i: why or unused for i, why in guessed.items() if why or chosen}
    variables = chosen or [index for index, why in guessed.items() if why is None]
    if not variables:
        raise DataError(_no_variables(grid))

    def having(*codes: str) -> list[int]:
        return [index for index, reason in reasons.items() if reason in codes]

    return Roles(
        variables=variables,
        ids=[index for index, reason in asked.items() if reason == "id"] or having(*_NAMING),
        groups=having("group"),
        labels=sorted(having(*_NAMING, "group", "text")),
        supplementary=having("supplementary"),
        weights=having("weights"),
        reasons=dict(sorted(reasons.items())),
        guessed_text=[
            index
            for index, why in guessed.items()
            if why in ("text", "group", "id") and not chosen and not is_identifier(grid, index)
        ],
    )


def _asked(lookup: Lookup, options: ReadOptions) -> dict[int, str]:
    given_by: dict[int, str] = {}
    for option in _REASON_OF_OPTION:
        indices = lookup.select(getattr(options, option), f"--{option}")
        if option == "weights" and len(indices) > 1:
            raise OptionError("--weights takes one column.")
        for index in indices:
            if given_by.setdefault(index, option) != option:
                raise OptionError(
                    f"Column {quoted(lookup.names[index])} is given to both --{given_by[index]} "
                    f"and --{option}. Choose one."
                )
    return {index: _REASON_OF_OPTION[option] for index, option in given_by.items()}


def _match(lookup: Lookup, wanted: Sequence[str]) -> list[int]:
    found = [lookup.find(name) for name in wanted]
    first = dict(zip(found[::-1], wanted[::-1], strict=True))
    absent = [n for n, i in zip(wanted, found, strict=True) if i is None or first[i] != n]
    if absent:
        spare = [name for index, name in enumerate(lookup.names) if index not in first]
        others = f" Its other columns are {few([quoted(name) for name in spare])}." if spare else ""
        raise MismatchError(
            f"The table lacks {len(absent):,} of the model's {len(wanted):,} variables: "
            f"{few([quoted(name) for name in absent], 12)}.{others}"
        )
    return [index for index in found if index is not None]


def _guess(grid: Grid, asked: dict[int, str], chosen: set[int]) -> dict[int, str | None]:
    """Why each remaining column is not a variable; None where it can be one."""
    guessed: dict[int, str | None] = {}
    named = "id" in asked.values()
    for index, profile in enumerate(grid.profiles):
        if index in asked or index in chosen:
            continue
        reason: str | None
        if profile.kind in ("empty", "date", "annotation"):
            reason = profile.kind
        elif profile.kind == "number":
            reason = "numeric_id" if is_identifier(grid, index) else None
            if profile.calendar and suggests_date(grid.names[index]):
                reason = "date"
        elif not named and (profile.distinct or is_identifier(grid, index)):
            reason = "id"
        else:
            reason = "text" if profile.distinct else "group"
        named = named or reason in ("id", "numeric_id")
        guessed[index] = reason
    return guessed


def is_identifier(grid: Grid, index: int) -> bool:
    if grid.header is None:
        return False
    profile = grid.profiles[index]
    if not grid.header[index]:
        is_first = all(before.kind == "empty" for before in grid.profiles[:index])
        return is_first or (profile.whole and profile.distinct and index == len(grid.header) - 1)
    countable = profile.whole or profile.kind == "text"
    return countable and suggests_id(grid.header[index], distinct=profile.distinct)


def _no_variables(grid: Grid) -> str:
    return (
        f"No column of numbers is left to analyse among {few([quoted(n) for n in grid.names])}. "
        "Check --separator and --decimal, name the variables with --columns, "
        "or pass --transpose if they are in rows."
    )
