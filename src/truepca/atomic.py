"""Write a file so that it appears whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write to. It replaces `path` only if the block succeeds."""
    target = Path(path)
    if target.exists() and not target.is_file():
        yield target  # a device or a pipe can be written to, but must never be replaced
        return
    target = target.resolve()  # a link keeps pointing at its file
    scratch = target.with_name(f".truepca-{uuid.uuid4().hex[:12]}{target.suffix}")
    try:
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        if error.filename == str(scratch):
            error.filename = os.fspath(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)
