"""What the user can say about a table that the table cannot say itself."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from truepca.errors import OptionError

Selector: TypeAlias = str | int
Selectors: TypeAlias = Selector | Sequence[Selector]

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_DECIMALS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. What is left unset is worked out from the table.

    Columns are given by name, by 1-based position, or as a range such as `"2-14"`.
    """

    id: Selectors = ()
    group: Selectors = ()
    drop: Selectors = ()
    columns: Selectors = ()
    supplementary: Selectors = ()
    weights: Selector | None = None
    transpose: bool = False
    na: str | float | Sequence[str | float] = ()
    sheet: Selector | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    skip: int = 0

    def __post_init__(self) -> None:
        if self.separator is not None:
            object.__setattr__(self, "separator", _separator(self.separator))
        if self.decimal is not None:
            if self.decimal not in _DECIMALS:
                raise OptionError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
            object.__setattr__(self, "decimal", _DECIMALS[self.decimal])
        if self.encoding is not None:
            _check_encoding(self.encoding)
        if self.skip < 0:
            raise OptionError(f"--skip counts lines, so it cannot be {self.skip}.")

    @property
    def missing_codes(self) -> tuple[str, ...]:
        """The values of `na`, as text."""
        return tuple(str(code).strip() for code in listed(self.na))


def listed(value: object) -> list[Selector]:
    """One value, several or none, as a list."""
    if value is None:
        return []
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        value = [value]
    return [item if isinstance(item, int) else str(item) for item in value]


def _separator(given: str) -> str:
    separator = _SEPARATORS.get(given.lower(), given)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise OptionError(f"--separator must be one character, 'tab' or 'space', not {given!r}.")
    return separator


def _check_encoding(name: str) -> None:
    try:
        "a".encode(codecs.lookup(name).name)
    except LookupError:
        raise OptionError(
            f"--encoding {name!r} is unknown. Common ones are utf-8, utf-16, gbk and cp1252."
        ) from None
