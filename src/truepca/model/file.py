"""The model file: a NumPy `.npz` of arrays and one JSON text. It holds no pickle."""

import json
import os
import zipfile
from dataclasses import asdict
from math import isfinite, prod
from pathlib import Path
from typing import IO, Any

import numpy as np

from truepca.arrays import Array
from truepca.atomic import atomic_path
from truepca.contract import PRECISIONS, Precision
from truepca.errors import LimitError, ModelFileError
from truepca.memory import require_memory
from truepca.model.limits import Limits
from truepca.model.model import Model
from truepca.options import Options
from truepca.version import __version__

FORMAT = "truepca-model"
FORMAT_VERSION = 1

_ARRAYS = "mean", "variances", "eigenvalues", "components"
_AMOUNTS = "total_variance", "discarded_variance", "solver_error", "total_weight", "missing_error"


def save(model: Model, path: str | os.PathLike[str]) -> None:
    metadata = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": f"truepca {__version__}",
        "options": asdict(model.options),
        "precision": model.precision.name,
        "spacing": model.precision.spacing,
        "solver": model.solver,
        "n_rows": model.n_rows,
        "columns": model.columns,
        "limits": model.limits and asdict(model.limits),
    } | {name: getattr(model, name) for name in _AMOUNTS}
    # The last two follow from the rest. They are there for readers that have only NumPy.
    arrays = {
        name: getattr(model, name) for name in (*_ARRAYS, "scale", "explained_variance_ratio")
    }
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, metadata=json.dumps(metadata), format_version=FORMAT_VERSION, **arrays)


def load(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` wrote, in this release or an earlier one."""
    with Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            raise _foreign(path)
        try:
            return _read(file, path)
        except (ModelFileError, LimitError):
            raise
        except Exception as error:  # zipfile, zlib, NumPy and json each have errors of their own
            raise ModelFileError(
                f"{path} is damaged ({error}). Restore it from a copy, or fit the model again."
            ) from error


def _foreign(path: object) -> ModelFileError:
    return ModelFileError(
        f"{path} is not a truepca model. Models come from `truepca fit -o` or `Model.save`."
    )


def _read(file: IO[bytes], path: object) -> Model:
    with zipfile.ZipFile(file) as archive:
        if not {"metadata.npy", "format_version.npy"} <= set(archive.namelist()):
            raise _foreign(path)
        metadata = json.loads(str(_array(archive, "metadata")))
        if not isinstance(metadata, dict) or metadata.get("format") != FORMAT:
            raise _foreign(path)
        version = max(metadata["format_version"], int(_array(archive, "format_version")))
        if version > FORMAT_VERSION:
            raise ModelFileError(
                f"{path} has format version {version}, which is newer than this release of truepca "
                f"reads (up to {FORMAT_VERSION}). Upgrade truepca."
            )
        _require(version >= 1, "its format version is impossible")
        return _model(metadata, {name: _array(archive, name) for name in _ARRAYS})


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    entry = archive.getinfo(f"{name}.npy")
    require_memory("This model", entry.file_size, "It may be damaged.")
    with archive.open(entry) as member:
        # NumPy sets aside whatever the header claims before it reads a byte, so check the claim.
        _require(np.lib.format.read_magic(member) == (1, 0), f"{name} has an unknown header")
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        size = member.tell() + prod(shape) * dtype.itemsize
        _require(size == entry.file_size, f"{name} is not the size that it claims")
        member.seek(0)
        return np.lib.format.read_array(member, allow_pickle=False)


def _model(metadata: dict[str, Any], arrays: dict[str, Array]) -> Model:
    count, width = arrays["components"].shape
    shapes = {"mean": (width,), "variances": (width,), "eigenvalues": (count,)}
    for name, array in arrays.items():
        _require(array.shape == shapes.get(name, array.shape), f"{name} has the wrong shape")
        _require(array.dtype.kind == "f" and np.isfinite(array).all(), f"{name} is not finite")
    _require(count <= width > 0, "it has more components than columns")
    _require(
        (arrays["variances"] >= 0).all() and (arrays["eigenvalues"] >= 0).all(),
        "a variance is negative",
    )
    amounts = {name: float(metadata[name]) for name in _AMOUNTS}
    _require(all(isfinite(x) and x >= 0 for x in amounts.values()), "a total is impossible")
    _require(metadata["n_rows"] >= 1, "it was fitted on no rows")
    columns = metadata["columns"]
    if columns is not None:
        are_names = isinstance(columns, list) and all(
            isinstance(name, str | int) for name in columns
        )
        _require(are_names and len(columns) == width, "its column names do not fit its arrays")
    fields: dict[str, Any] = {name: np.asarray(array, np.float64) for name, array in arrays.items()}
    fields |= amounts
    return Model(
        **fields,
        n_rows=int(metadata["n_rows"]),
        options=Options(**metadata["options"]),
        precision=_precision(metadata["precision"], metadata["spacing"], width),
        solver=str(metadata["solver"]),
        columns=None if columns is None else tuple(columns),
        limits=_limits(metadata["limits"]),
    )


def _precision(name: str, spacing: Any, width: int) -> Precision:
    values = np.asarray(spacing, np.float64)
    _require(
        values.shape in ((), (width,)) and (abs(values) < 1).all(), "its spacing is impossible"
    )
    return PRECISIONS[name]._replace(
        spacing=tuple(values.tolist()) if values.ndim else float(values)
    )


def _limits(fields: dict[str, Any] | None) -> Limits | None:
    if fields is None:
        return None
    are_numbers = all(value is None or isfinite(value) for value in fields.values())
    _require(are_numbers, "a limit is not a number")
    return Limits(**fields)


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
