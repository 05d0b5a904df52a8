"""The `truepca` program. A new command is one module and one entry in `COMMANDS`."""

import io
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from truepca.cli.analyze import analyze
from truepca.cli.failures import reported
from truepca.cli.fit import fit
from truepca.cli.flags import with_flags
from truepca.cli.outliers import outliers
from truepca.cli.reconstruct import reconstruct
from truepca.cli.transform import transform
from truepca.cli.verify import verify
from truepca.version import __version__

COMMANDS: list[Callable[..., None]] = [
    analyze,
    fit,
    transform,
    reconstruct,
    outliers,
    verify,
]

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"truepca {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Principal component analysis that is exact, checks its own answer, and is fast.

    \b
    Examples:
      truepca analyze iris.csv
      truepca fit iris.csv -k 2 --scale -o model.npz
      truepca transform model.npz iris.csv -o scores.csv
      truepca verify model.npz iris.csv
    """


for _command in COMMANDS:
    app.command()(with_flags(reported(_command)))


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name that the terminal cannot show
    if arguments is None:
        # Unwind on `kill` as on Ctrl-C, so that no scratch file is left behind.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    app(arguments, prog_name="truepca")
