"""The result of a fit, its check and its file."""

from truepca.model.file import load
from truepca.model.model import Model
from truepca.model.verification import Verification

__all__ = ["Model", "Verification", "load"]
