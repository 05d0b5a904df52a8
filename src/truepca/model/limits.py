"""The control limits that a model may carry."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Rows beyond these values of T² or Q are flagged. Every field is a number or None."""

    confidence: float
    t2: float
    q: float | None
    """None if the components span every column, so that no row has a residual."""
    fitted_t2: float | None = None
    """For the rows of the fit itself, which have drawn the components towards them."""
    fitted_q: float | None = None
    t2_rate: float | None = None
    """The share of left-out rows that were beyond a limit set without them."""
    q_rate: float | None = None
    rows: int | None = None
    """How many left-out rows the limits and rates rest on."""
    folds: int | None = None
    """How many fits left them out. 0 if each row's influence was taken out by formula."""
