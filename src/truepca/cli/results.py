"""A fit as JSON or as a few lines of text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from truepca.files import Note, Reading
    from truepca.model import Model

_LISTED = 10  # components, or columns set aside for one reason


def hints(reading: "Reading", model: "Model") -> list["Note"]:
    from truepca.files import dominant_column

    dominant = [] if model.options.scale else dominant_column(reading.variables, model.variances)
    return [*reading.hints, *dominant]


def fit_json(reading: "Reading", model: "Model") -> dict[str, Any]:
    """The object that `--json` prints."""
    return {
        "rows": reading.rows,
        "variables": list(reading.variables),
        "set_aside": {name: str(reason) for name, reason in reading.set_aside.items()},
        "empty_rows": reading.empty_rows,
        "missing_cells": reading.missing_cells,
        "scaled": model.options.scale,
        "n_components": model.n_components,
        "eigenvalues": model.eigenvalues.tolist(),
        "explained_variance_ratio": model.explained_variance_ratio.tolist(),
        "components": model.components.tolist(),
        "solver": model.solver,
        "notes": [str(note) for note in reading.notes],
        "hints": [str(hint) for hint in hints(reading, model)],
    }


def fit_lines(name: str, reading: "Reading", model: "Model") -> Iterator[str]:
    from truepca.files.notes import few

    centring = "centred" if model.options.center else "not centred"
    scaling = "scaled to unit variance" if model.options.scale else "not scaled"
    size = f"{counted(reading.rows, 'row')}, {counted(len(reading.variables), 'variable')}"
    yield f"{name}: {size}; {centring}, {scaling}."
    yield f"Variables: {few(reading.variables, _LISTED)}"
    by_reason: dict[str, list[str]] = {}
    for column, reason in reading.set_aside.items():
        by_reason.setdefault(str(reason), []).append(column)
    for why, columns in by_reason.items():
        yield f"Set aside: {few(columns, _LISTED)} ({why})"
    yield from map(str, reading.notes)
    yield from (f"Note: {hint}" for hint in hints(reading, model))
    yield ""
    yield from _spectrum(model)


def _spectrum(model: "Model") -> Iterator[str]:
    shares, count = model.explained_variance_ratio, model.n_components
    reached = shares.cumsum()
    yield f"{'':<8}{'eigenvalue':>14}{'share':>9}{'cumulative':>12}"
    for index in sorted({*range(min(count, _LISTED)), count - 1} - {-1}):
        if index > _LISTED:
            yield "..."
        value = model.eigenvalues[index]
        yield f"PC{index + 1:<6}{value:>14.6g}{shares[index]:>9.1%}{reached[index]:>12.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
