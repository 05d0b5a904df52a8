"""A table of results with named rows and columns."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from truepca.arrays import Array

if TYPE_CHECKING:
    import polars as pl

_SHOWN_ROWS, _SHOWN_COLUMNS = 20, 10
_GAP = "…"


class Labelled:
    """`table["PC1"]` is a column as an array, and `table["alcohol", "PC1"]` is a cell.

    `np.asarray(table)`, `to_pandas()` and `to_polars()` convert it.
    """

    def __init__(self, index: str, rows: Any, columns: Mapping[str, Any]) -> None:
        """`rows` names the rows: a sequence, or a Polars series, which is cheap when long."""
        self.index = index
        """What a row is, such as "variable": the heading of the column of names."""
        self._rows = rows
        self._columns = {name: _read_only(values) for name, values in columns.items()}

    @staticmethod
    def of_matrix(index: str, rows: Any, columns: Sequence[str], values: Array) -> "Labelled":
        return Labelled(index, rows, dict(zip(columns, values.T, strict=True)))

    @property
    def rows(self) -> list[Any]:
        """The names of the rows."""
        return self._rows.to_list() if hasattr(self._rows, "to_list") else list(self._rows)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._columns)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self._columns)

    @property
    def values(self) -> Array:
        """The cells as a matrix: of numbers, or of objects if a column holds text."""
        if not self._columns:
            return np.empty(self.shape)
        return np.stack(list(self._columns.values())).T

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.values, dtype)

    def __getitem__(self, key: str | tuple[Any, str]) -> Any:
        if isinstance(key, tuple):
            return self[key[1]].item(self._position(key[0]))
        if key not in self._columns:
            raise _absent("column", key, self.columns)
        return self._columns[key]

    def row(self, name: Any) -> dict[str, Any]:
        """The first row of that name."""
        position = self._position(name)
        return {column: values.item(position) for column, values in self._columns.items()}

    def take(self, positions: Any) -> "Labelled":
        """The rows given by positions, a mask or a slice."""
        chosen = np.arange(len(self))[positions]
        if hasattr(self._rows, "gather"):
            names = self._rows.gather(chosen)
        else:
            names = [self._rows[position] for position in chosen.tolist()]
        return Labelled(self.index, names, {n: v[chosen] for n, v in self._columns.items()})

    def top(self, column: str, count: int = 10) -> "Labelled":
        """The rows with the largest values in a column, largest first."""
        return self.take(largest(self[column], count))

    def to_dict(self) -> dict[str, list[Any]]:
        """Plain lists by column, with the names of the rows first."""
        return {self._heading: self.rows} | {n: v.tolist() for n, v in self._columns.items()}

    def to_pandas(self) -> Any:
        """A frame with the names of the rows as its index."""
        import pandas as pd

        return pd.DataFrame(self._columns, index=pd.Index(self.rows, name=self.index))

    def to_polars(self) -> "pl.DataFrame":
        """A frame with the names of the rows as its first column."""
        import polars as pl

        columns = {n: v.tolist() if v.dtype == object else v for n, v in self._columns.items()}
        return pl.DataFrame({self._heading: self._rows} | columns)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_polars().__arrow_c_stream__(requested_schema)

    @property
    def _heading(self) -> str:
        return f"{self.index}_" if self.index in self._columns else self.index

    def _position(self, name: Any) -> int:
        names = self.rows
        if name not in names:
            raise _absent("row", name, names)
        return names.index(name)

    def _cells(self) -> list[list[str]]:
        """The text of the heading and of the rows and columns at both ends."""
        rows = _ends(len(self), _SHOWN_ROWS)
        shown = [[self.index, *(_GAP if row is None else _text(self._rows[row]) for row in rows)]]
        for place in _ends(len(self._columns), _SHOWN_COLUMNS):
            if place is None:
                shown.append([_GAP] * (len(rows) + 1))
                continue
            name = self.columns[place]
            cells = (_GAP if row is None else _text(self[name].item(row)) for row in rows)
            shown.append([_text(name), *cells])
        return [list(line) for line in zip(*shown, strict=True)]

    def __repr__(self) -> str:
        lines = self._cells()
        widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
        shown = (self.columns[place or 0] for place in _ends(len(self._columns), _SHOWN_COLUMNS))
        is_text = [True, *(self[name].dtype == object for name in shown)]
        for line in lines:
            for place, cell in enumerate(line):
                pad = " " * (widths[place] - _width(cell))
                line[place] = cell + pad if is_text[place] else pad + cell
        is_cut = len(self) > _SHOWN_ROWS or len(self._columns) > _SHOWN_COLUMNS
        size = [f"[{len(self):,} rows × {len(self._columns):,} columns]"] * is_cut
        return "\n".join([*("  ".join(line).rstrip() for line in lines), *size])

    def _repr_html_(self) -> str:
        head, *body = ([escape(cell) for cell in line] for line in self._cells())
        heading = "".join(f"<th>{cell}</th>" for cell in head)
        rows = "".join(
            f"<tr><th>{name}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
            for name, *cells in body
        )
        return (
            f'<table class="dataframe tex2jax_ignore mathjax_ignore"><thead><tr>{heading}</tr>'
            f"</thead><tbody>{rows}</tbody></table>"
        )


def component_names(count: int, prefix: str = "PC") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def largest(values: Array, count: int) -> Array:
    """The positions of the largest values, in falling order, with NaN last."""
    keys = np.nan_to_num(-values.astype(np.float64), nan=np.inf)
    if not 0 < count < len(keys):
        return np.argsort(keys, kind="stable")[: max(count, 0)]
    candidates = np.flatnonzero(keys <= np.partition(keys, count - 1)[count - 1])
    return candidates[np.argsort(keys[candidates], kind="stable")[:count]]


def _read_only(values: Any) -> Array:
    array = np.asarray(values)
    array = array.astype(object) if array.dtype.kind == "U" else array.view()
    array.setflags(write=False)
    return array


def _absent(kind: str, name: object, names: Sequence[Any]) -> KeyError:
    near = get_close_matches(str(name), [str(other) for other in names[:10_000]], 1)
    return KeyError(f"There is no {kind} {name!r}." + "".join(f" Try {n!r}." for n in near))


def _ends(length: int, most: int) -> list[int | None]:
    if length <= most:
        return [*range(length)]
    return [*range(most // 2), None, *range(length - most // 2, length)]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4f}" if cell == 0 or 1e-3 <= abs(cell) < 1e7 else f"{cell:.2e}"
    text = "" if cell is None else str(cell)
    return text if text.isprintable() else repr(text)[1:-1]


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
