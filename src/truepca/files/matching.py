"""Find a model's variables in a table: by name, or by position where there are no names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truepca.files.formats import open_grid, origin_of
from truepca.files.grid import Grid
from truepca.files.names import Lookup, positional
from truepca.files.notes import Note
from truepca.files.options import ReadOptions, listed
from truepca.files.origin import Origin
from truepca.files.recipe import Recipe
from truepca.files.roles import MismatchError
from truepca.files.table import Table
from truepca.model import Model


def variable_names(model: Model) -> list[str]:
    return positional(model.n_columns) if model.columns is None else list(map(str, model.columns))


def score_names(model: Model) -> list[str]:
    return [f"PC{number}" for number in range(1, model.n_components + 1)]


def open_for_model(source: Any, model: Model, recipe: Recipe, options: ReadOptions) -> Table:
    """Open a table so that its variables are the model's, in the model's order."""
    origin = origin_of(source)
    with origin.named_errors():
        return _variables(source, origin, model, recipe, options)


def open_scores_or_variables(
    source: Any, model: Model, recipe: Recipe, options: ReadOptions, scores: bool | None = None
) -> tuple[Table, bool]:
    """Open a table of either kind, and say whether it holds scores. Scores are tried first."""
    origin = origin_of(source)
    with origin.named_errors():
        is_fitted_file = scores is None and recipe.is_of(origin.paths)
        if scores is not False and not is_fitted_file:
            grid, left = open_grid(source, origin, options)
            try:
                return _scores(origin, grid, left, score_names(model), variable_names(model)), True
            except MismatchError:
                if scores or "PC1" in set(grid.names) - set(variable_names(model)):
                    raise
        return _variables(source, origin, model, recipe, options), False


def _scores(
    origin: Origin, grid: Grid, options: ReadOptions, names: list[str], variables: list[str]
) -> Table:
    if grid.header is None:
        return _in_order(origin, grid, options, len(names), "components")
    # Whatever stands beside the scores was carried along by `transform`.
    lookup = Lookup(grid.names)
    given = [
        index
        for option in ("id", "drop")
        for index in lookup.select(getattr(options, option), f"--{option}")
    ]
    carried = [
        index + 1
        for index, name in enumerate(grid.names)
        if grid.profiles[index].kind == "number"
        and index not in given
        and name not in variables
        and not re.fullmatch(r"PC\d+", name)
    ]
    return Table(origin, grid, replace(options, group=[*listed(options.group), *carried]), names)


def _variables(
    source: Any, origin: Origin, model: Model, recipe: Recipe, options: ReadOptions
) -> Table:
    options = recipe.completing(options, origin.paths)
    if recipe.transpose and not options.transpose:
        # New rows may come stored like the fitted table, or the usual way up.
        grid, left = open_grid(source, origin, options)
        lookup, names = Lookup(grid.names), variable_names(model)
        upright = grid.header is not None and lookup.find(names[0]) is not None
        if upright or (len(grid.names) == len(recipe.columns) != grid.estimated_rows):
            return _matched(origin, grid, left, model, recipe)
        options = replace(options, transpose=True)
    return _matched(origin, *open_grid(source, origin, options), model, recipe)


def _matched(
    origin: Origin, grid: Grid, options: ReadOptions, model: Model, recipe: Recipe
) -> Table:
    names = variable_names(model)
    unnamed = not recipe.has_header and all(re.fullmatch(r"V\d+", name) for name in names)
    if grid.header is not None and not (unnamed and set(names).isdisjoint(grid.header)):
        return Table(origin, grid, _with_roles(options, recipe, grid.names), names)
    same_shape = len(grid.names) == len(recipe.columns) and set(names) <= set(recipe.columns)
    if same_shape and not (listed(options.columns) or listed(options.drop)):
        place = {name: index for index, name in enumerate(recipe.columns)}
        if all(grid.profiles[place[name]].kind in ("number", "empty") for name in names):
            _note_position(grid, unnamed)
            wanted = [grid.names[place[name]] for name in names]
            return Table(origin, grid, _with_roles(options, recipe, recipe.columns), wanted)
    _note_position(grid, unnamed)
    return _in_order(origin, grid, options, len(names), "variables")


def _note_position(grid: Grid, model_is_unnamed: bool) -> None:
    if grid.header is not None or not model_is_unnamed:
        grid.notes.append(Note("by_position"))


def _in_order(origin: Origin, grid: Grid, options: ReadOptions, count: int, what: str) -> Table:
    table = Table(origin, grid, options)
    if len(table.variables) != count:
        raise MismatchError(
            f"The table has {len(table.variables):,} columns of numbers and the model has "
            f"{count:,} {what}, and there are no names to match them by. Choose the columns with "
            "--columns or --drop."
        )
    return table


def _with_roles(options: ReadOptions, recipe: Recipe, names: Sequence[str]) -> ReadOptions:
    """Give the columns that named, grouped or weighted the fitted rows those roles again."""
    lookup = Lookup(names)
    given = (options.id, options.group, options.drop, options.weights, options.supplementary)
    taken = {index for items in given for item in listed(items) for index in lookup.matches(item)}

    def present(wanted: Sequence[str]) -> list[int]:
        found = (lookup.find(name) for name in wanted)
        return [index + 1 for index in found if index is not None and index not in taken]

    weights = present([recipe.weights] if recipe.weights else [])
    return replace(
        options,
        id=listed(options.id) or present(recipe.ids),
        group=[*listed(options.group), *present(recipe.groups)],
        weights=next(iter([*listed(options.weights), *weights]), None),
    )
