"""The control limits that a model may carry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Rows beyond these values of T² or Q are flagged. Every field is a number or None."""

    confidence: float
    t2: float
    q: float | None
