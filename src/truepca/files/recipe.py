"""What a model file remembers of how its table was read, so that no option is typed twice."""

import json
import zipfile
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from truepca.atomic import atomic_path
from truepca.errors import ModelFileError
from truepca.files.options import ReadOptions
from truepca.files.table import Table
from truepca.model import Model, load

_ENTRY = "reading"
_OF_ONE_FILE = ("sheet", "encoding", "separator", "decimal", "header", "skip")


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
            with zipfile.ZipFile(scratch, "a") as file, file.open(f"{_ENTRY}.npy", "w") as entry:
                np.save(entry, np.array(json.dumps(asdict(Recipe.of(table))).encode()))


def load_model(path: Path) -> tuple[Model, Recipe]:
    model = load(path)
    try:
        with np.load(path, allow_pickle=False) as archive:
            stored = json.loads(archive[_ENTRY].item()) if _ENTRY in archive else {}
        return model, Recipe(**{key: stored[key] for key in asdict(Recipe()) if key in stored})
    except (ValueError, TypeError, zipfile.BadZipFile) as error:
        raise ModelFileError(f"{path} is damaged ({error}). Fit the model again.") from None
