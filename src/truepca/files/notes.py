"""How a table was read, as values that a report can put into any language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

REASONS = {
    "id": "names the rows",
    "numeric_id": "a numeric identifier; names the rows",
    "date": "dates or times; names the rows",
    "group": "groups the rows",
    "text": "text",
    "empty": "empty",
    "annotation": "describes the rows; not part of the matrix",
    "dropped": "dropped on request",
    "not_chosen": "not among the chosen columns",
    "not_in_model": "not in the model",
    "weights": "weights the rows",
    "supplementary": "supplementary; not fitted",
}

FACTS = {
    "encoding": "The text was decoded as {encoding}; if names look wrong, set --encoding.",
    "decimal_comma": "The decimal mark is a comma.",
    "thousands_comma": "A comma in a number such as {example} separates thousands.",
    "percent": "Percentages were read as fractions (50% is 0.5) in {columns}.",
    "units": "The unit after each number was ignored in {columns}.",
    "sheet": "Sheet {sheet} was read.",
    "other_sheets": "Sheet {sheet} was read; --sheet chooses among the others: {others}.",
    "no_header": "There is no header, so columns are named by position: V1, V2, ...",
    "numeric_header": "The numbers on line {line} were read as column names.",
    "short_header": "The header is one field short, so the first column names the rows.",
    "skipped_lines": "Lines that hold titles, units or remarks were left out: {lines}.",
    "summary_rows": "Lines that sum up the rows above were left out: {lines}.",
    "renamed": "Repeated column names were numbered: {columns}.",
    "transposed": "The table was transposed: its columns are the rows analysed.",
    "part_of_10x": "This file alone has genes as rows. To have cells as rows, give its folder.",
    "by_position": "The columns were matched to the model's by position, for want of names.",
    "empty_rows": "Rows with no measurement were left out: {count}.",
    "missing_cells": "Missing cells: {count} ({share:.1%}).",
}

HINTS = {
    "missing_code": (
        "{value} stands far from the other values of {columns}. "
        "If it means 'missing', pass --na={value}."
    ),
    "maybe_transposed": (
        "The table may be transposed: its rows differ in size far more than its columns. "
        "If the columns are the samples, pass --transpose."
    ),
    "maybe_group": (
        "{column} holds only {levels} different whole numbers. "
        "If it is a class and not a measurement, pass --group {argument}."
    ),
    "maybe_id": "{column} counts the rows. If it is not a measurement, pass --id {argument}.",
    "maybe_summary": "Line {line} is named {name}. If it sums up other rows, remove it.",
    "dominant_column": (
        "{column} holds {share:.1%} of the total variance, so it dominates the first component. "
        "If the columns have different units, pass --scale."
    ),
}

ENGLISH = REASONS | FACTS | HINTS


@dataclass(frozen=True)
class Note:
    """One statement: a key of `ENGLISH`, and the values that fill its template."""

    code: str
    params: Mapping[str, Any] = field(default_factory=dict)

    def render(self, templates: Mapping[str, str]) -> str:
        """Fill this note's template. A list is shortened to its first few items."""
        return templates[self.code].format_map(
            {
                key: few(item) if isinstance(item, list) else item
                for key, item in self.params.items()
            }
        )

    def __str__(self) -> str:
        return self.render(ENGLISH)


@dataclass(frozen=True)
class Reading:
    """What one pass over a table found."""

    rows: int
    variables: tuple[str, ...]
    set_aside: Mapping[str, Note]  # codes of REASONS, by column
    empty_rows: int
    missing_cells: int
    notes: tuple[Note, ...]  # what was done; codes of FACTS
    hints: tuple[Note, ...]  # what the user may want to change; codes of HINTS


def few(items: Sequence[object], most: int = 6) -> str:
    """The first items of a list, and how many more there are."""
    shown = ", ".join(str(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown}, ... (+{len(items) - most:,})"


def quoted(text: str) -> str:
    """A cell or a name for a message: short, and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
