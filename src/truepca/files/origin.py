"""Where a table comes from: a file, a folder, a pattern, standard input, or memory."""

import difflib
import glob
import os
import re
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from truepca.errors import DataError, LimitError


class Origin:
    def __init__(self, name: str = "", paths: tuple[Path, ...] = ()) -> None:
        self.name = name
        self.paths = paths

    @classmethod
    def of(cls, source: str | os.PathLike[str]) -> "Origin":
        name = os.fspath(source)
        if name == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise DataError("'-' stands for standard input, but nothing is piped to it.")
            return cls._spooled("standard input", sys.stdin.buffer)
        path = Path(name).expanduser()
        if not name or not path.exists():
            return cls(name, _matching(path, name))
        if path.is_file() or path.is_dir():
            return cls(name, (path,))
        with path.open("rb") as pipe:
            return cls._spooled(name, pipe)

    @classmethod
    def _spooled(cls, name: str, stream: IO[bytes]) -> "Origin":
        """Copy what can be read only once to a file that lasts as long as the origin."""
        handle, scratch = tempfile.mkstemp(prefix="truepca-")
        origin = cls(name, (Path(scratch),))
        weakref.finalize(origin, Path(scratch).unlink, missing_ok=True)
        try:
            with os.fdopen(handle, "wb") as spool:
                shutil.copyfileobj(stream, spool, 2**20)
        except OSError as error:
            raise LimitError(
                f"{name} cannot be copied to {Path(scratch).parent} ({error.strerror}). "
                "Set TMPDIR to a folder with more room, or give the path of a file."
            ) from None
        return origin

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        """Start each message about the data with the name of its file."""
        try:
            yield
        except (DataError, LimitError) as error:
            if self.name:
                error.args = (f"{self.name}: {error}",)
            raise


def in_natural_order(paths: Iterator[Path]) -> tuple[Path, ...]:
    """Sort so that part-2 comes before part-10."""
    return tuple(sorted(paths, key=lambda p: re.sub(r"\d+", lambda m: m[0].zfill(20), str(p))))


def _matching(path: Path, name: str) -> tuple[Path, ...]:
    if re.match(r"\w{2,}://", name):
        raise DataError(f"{name} is an address. Download the file, then give its path.")
    found = in_natural_order(map(Path, glob.iglob(str(path), recursive=True)))  # noqa: PTH207
    if name and found:
        return found
    siblings = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    close = difflib.get_close_matches(path.name, siblings, n=1, cutoff=0.75)
    advice = f" Did you mean {path.with_name(close[0])}?" if close else ""
    raise DataError(f"There is no file {name!r}.{advice}")
