"""Results go to standard output, and messages to standard error."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from truepca.options import Progress

if TYPE_CHECKING:
    from truepca.files import Table

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def show(text: str) -> None:
    print(printable(text))


def tell(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps(fields, allow_nan=False))


@contextmanager
def progress_bar(table: "Table") -> Iterator[Callable[[Progress], None] | None]:
    """On a terminal, show the passes over a table. Yields the engine's `progress` callback."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        *progress.Progress.get_default_columns(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("reading", total=1)

        def advance(step: Progress) -> None:
            if step.total:
                bar.update(task, description=step.stage, completed=step.done / step.total)

        table.on_progress = lambda share: bar.update(task, description="reading", completed=share)
        try:
            yield advance
        finally:
            table.on_progress = None
