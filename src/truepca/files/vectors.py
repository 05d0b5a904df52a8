"""Columns of vectors, such as embeddings, whose entries are variables."""

from collections.abc import Sequence
from typing import Any

import polars as pl


def vector_sizes(frame: Any) -> dict[str, int]:
    return {
        name: kind.size if isinstance(kind, pl.Array) else _longest(frame, index)
        for index, (name, kind) in enumerate(frame.collect_schema().items())
        if isinstance(kind, pl.List | pl.Array) and kind.inner.is_numeric()
    }


def _longest(frame: Any, index: int) -> int:
    longest = frame.lazy().head(1000).select(pl.nth(index).list.len().max()).collect().item()
    return int(longest or 1)


def unnested(frame: Any, sizes: dict[str, int]) -> Any:
    """Give each entry of a vector a column of its own."""
    if not sizes:
        return frame
    return frame.select(
        _array(frame, name, sizes[name]).arr.to_struct(_entries(name, sizes[name])).struct.unnest()
        if name in sizes
        else pl.nth(index)
        for index, name in enumerate(frame.collect_schema())
    )


def one_vector(
    frame: Any, sizes: dict[str, int], numeric: Sequence[str], labels: Sequence[str]
) -> Any:
    """The labels and then the vector, if the numbers wanted are just its entries; else None.

    A vector is a row of the matrix as it stands, and taking it apart costs more than reading it.
    """
    if not sizes:
        return None
    schema = frame.collect_schema()
    for name, size in sizes.items():
        is_float = schema[name].inner in (pl.Float32, pl.Float64)
        if is_float and list(numeric) == _entries(name, size) and set(labels) <= set(schema):
            return frame.select(*map(pl.selectors.by_name, labels), _array(frame, name, size))
    return None


def _array(frame: Any, name: str, size: int) -> pl.Expr:
    schema = frame.collect_schema()
    column = pl.nth(schema.names().index(name))
    return column.list.to_array(size) if isinstance(schema[name], pl.List) else column


def _entries(name: str, size: int) -> list[str]:
    return [f"{name}_{number + 1}" for number in range(size)]
