"""The command line. Its modules import the numerical libraries only inside a running command."""

from truepca.cli.app import main

__all__ = ["main"]
