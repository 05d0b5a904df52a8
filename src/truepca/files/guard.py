"""Never overwrite an input, nor somebody else's file that the user did not name."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from truepca.errors import OptionError

MANIFEST = ".truepca.json"  # the digest of each file that truepca wrote into a folder


def check_output(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before any work is done, a file that the user named but must not be written."""
    if path.is_dir():
        raise OptionError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise OptionError(f"{path} cannot be written: there is no folder {path.parent}.")
    _check_not_input(path, inputs)
    if path.is_file() and not os.access(path, os.W_OK):
        raise OptionError(f"{path} is read-only. Choose another name.")


def _check_not_input(path: Path, inputs: Sequence[Path]) -> None:
    if path.is_file() and (_is_redirected(path) or any(_holds(source, path) for source in inputs)):
        raise OptionError(f"{path} is an input, and is never overwritten. Choose another name.")


def _holds(source: Path, path: Path) -> bool:
    inside = source.is_dir() and source.resolve() in path.resolve().parents
    return (inside and _is_table_part(path)) or (source.exists() and path.samefile(source))


def _is_redirected(path: Path) -> bool:
    """Whether standard input comes from this file, as after `< table.csv`."""
    try:
        return os.path.samestat(path.stat(), os.fstat(0))
    except OSError:  # standard input is closed
        return False


def _is_table_part(path: Path) -> bool:
    return bool(
        {".parquet", ".pq", ".parq", ".mtx", ".tsv"} & set(Path(path.name.lower()).suffixes)
    )


def default_folder(source: str | os.PathLike[str]) -> Path:
    """`<stem>_pca` in the current folder."""
    path = Path(source)
    if str(path) == "-":
        return Path("stdin_pca")
    name = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.absolute().name, flags=re.IGNORECASE))
    stem = name.name if path.is_dir() else name.stem
    return Path(f"{re.sub(r'[*?]', '', stem).strip('.-_') or 'table'}_pca")


def check_folder(folder: Path, names: Iterable[str], inputs: Sequence[Path]) -> None:
    """Refuse to replace any of `names` that truepca did not write, or that was edited since."""
    if folder.exists() and not folder.is_dir():
        raise OptionError(f"{folder} is a file. Choose a folder with --out.")
    written = _manifest(folder)
    for name in names:
        path = folder / name
        _check_not_input(path, inputs)
        if os.path.lexists(path) and not (path.is_file() and written.get(name) == _digest(path)):
            why = "was changed after truepca wrote it" if name in written else "is not truepca's"
            raise OptionError(
                f"{path} {why}, so it is not overwritten. Move it, or choose a folder with --out."
            )


@contextmanager
def output_folder(folder: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """Yield a scratch folder. Its files move into `folder` once all of them are written."""
    check_folder(folder, (), inputs)
    folder.mkdir(parents=True, exist_ok=(existed := folder.is_dir()))
    try:
        with tempfile.TemporaryDirectory(prefix=".truepca-", dir=folder) as name:
            scratch = Path(name)
            yield scratch
            _publish(scratch, folder, inputs)
    except BaseException:
        if not existed:
            with suppress(OSError):
                folder.rmdir()
        raise


def _publish(scratch: Path, folder: Path, inputs: Sequence[Path]) -> None:
    files = sorted(path for path in scratch.rglob("*") if path.is_file())
    digests = {path.relative_to(scratch).as_posix(): _digest(path) for path in files}
    check_folder(folder, digests, inputs)
    (scratch / MANIFEST).write_text(json.dumps(_manifest(folder) | digests, indent=1))
    for name in [*digests, MANIFEST]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / name).replace(folder / name)


def _manifest(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
