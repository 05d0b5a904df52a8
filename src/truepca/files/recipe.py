"""What a model file remembers of how its table was read, so that no option is typed twice."""

import json
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from truepca.atomic import atomic_path
from truepca.errors import ModelFileError
from truepca.files.options import ReadOptions
from truepca.files.table import Table
from truepca.memory import require_memory
from truepca.model import Model, load

_ENTRY = "reading.npy"
_OF_ONE_FILE: dict[str, Any] = dict.fromkeys(("encoding", "separator", "decimal"), str | None)
_OF_ONE_FILE |= {"sheet": str | int | None, "header": bool | None, "skip": int}


@dataclass(frozen=True)
class Recipe:
    """The default is that of a model saved from Python: nothing is known."""

    columns: list[str] = field(default_factory=list)  # all of the table's, whatever their role
    has_header: bool | None = None
    ids: list[str] = field(default_factory=list)
    groups: list[str] = field(default_factory=list)
    weights: str | None = None
    na: list[str] = field(default_factory=list)
    transpose: bool = False
    source: list[str] = field(default_factory=list)  # see `fingerprint`
    format: dict[str, Any] = field(default_factory=dict)  # options that held for that file alone

    @classmethod
    def of(cls, table: Table) -> "Recipe":
        options = table.options
        return cls(
            columns=list(table.columns),
            has_header=table.has_header,
            ids=list(table.ids),
            groups=list(table.groups),
            weights=table.weights,
            na=list(options.missing_codes),
            transpose=options.transpose,
            source=fingerprint(table.paths),
            format={name: getattr(options, name) for name in _OF_ONE_FILE},
        )

    def unweighted(self) -> "Recipe":
        """For work on single rows, to which weights mean nothing."""
        return replace(self, weights=None)

    def is_of(self, paths: tuple[Path, ...]) -> bool:
        return bool(paths) and fingerprint(paths) == self.source

    def completing(self, options: ReadOptions, paths: tuple[Path, ...]) -> ReadOptions:
        """The user's options, with what the model remembers where they say nothing."""
        unset, known = ReadOptions(), self.format if self.is_of(paths) else {}
        remembered = {
            name: known[name]
            for name in _OF_ONE_FILE
            if name in known and getattr(options, name) == getattr(unset, name)
        }
        return replace(options, na=(*self.na, *options.missing_codes), **remembered)


def fingerprint(paths: tuple[Path, ...]) -> list[str]:
    """Enough to tell the file that was fitted from another: its name and its size."""
    return [f"{path.name}:{path.stat().st_size}" for path in paths[:1]]


def save_model(model: Model, table: Table, path: Path) -> None:
    """Save a model together with the recipe of the table that it was fitted on."""
    with atomic_path(path) as scratch:
        model.save(scratch)
        if scratch.is_file():
            with zipfile.ZipFile(scratch, "a") as file, file.open(_ENTRY, "w") as entry:
                np.save(entry, np.array(json.dumps(vars(Recipe.of(table))).encode()))


def load_model(path: Path) -> tuple[Model, Recipe]:
    model = load(path)
    try:
        with zipfile.ZipFile(path) as archive:
            return model, _checked(_stored(archive)) if _ENTRY in archive.namelist() else Recipe()
    except Exception as error:  # zipfile, zlib, NumPy and json each have errors of their own
        raise ModelFileError(f"{path} is damaged ({error}). Fit the model again.") from None


def _stored(archive: zipfile.ZipFile) -> Any:
    """The JSON after the entry's header. `np.load` would set aside whatever the header claims."""
    require_memory("This model", archive.getinfo(_ENTRY).file_size, "It may be damaged.")
    with archive.open(_ENTRY) as entry:
        np.lib.format.read_magic(entry)
        np.lib.format.read_array_header_1_0(entry)
        return json.load(entry)


def _checked(stored: dict[str, Any]) -> Recipe:
    """Fields that a later release adds are passed over."""
    recipe = Recipe(**{key: value for key, value in stored.items() if key in vars(Recipe())})
    lists = recipe.columns, recipe.ids, recipe.groups, recipe.na, recipe.source
    if not (
        all(isinstance(texts, list) and all(isinstance(x, str) for x in texts) for texts in lists)
        and isinstance(recipe.weights, str | None)
        and all(isinstance(recipe.format[key], kind) for key, kind in _OF_ONE_FILE.items())
    ):
        raise ValueError("its reading options are of the wrong kind")
    ReadOptions(**{key: recipe.format[key] for key in _OF_ONE_FILE})
    return recipe
