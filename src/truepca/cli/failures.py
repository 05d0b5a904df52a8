"""How a command ends when it cannot go on: one plain message, and a status that says why."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn

import typer

from truepca.cli.terminal import tell
from truepca.errors import TruePCAError

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def reported(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
            sys.stdout.flush()
        except TruePCAError as error:
            _fail(str(error))
        except BrokenPipeError:
            # Python flushes standard output once more as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(PIPE_CLOSED) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            _fail(f"{place}{error.strerror or error}.")
        except MemoryError:
            _fail("There is not enough memory. Ask for fewer components or fewer columns.")
        except KeyboardInterrupt:
            _fail("Interrupted. No file was left half written.", INTERRUPTED)

    return run


def _fail(message: str, status: int = BAD_INPUT) -> NoReturn:
    tell(f"truepca: {message}")
    raise typer.Exit(status)
