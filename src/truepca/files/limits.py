"""The stated limits on tables. Each is far above real use."""

from truepca.errors import LimitError

COLUMNS = 2_000_000
LINE_BYTES = 64 * 2**20
WORKBOOK_BYTES = 2**30
WORKBOOK_CELLS = 50_000_000
TRANSPOSED_CELLS = 50_000_000

# Excel's own limits.
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384


def check(amount: int, limit: int, what: str, advice: str) -> None:
    """Refuse an amount that is past its limit. `what` has a {} for the limit."""
    if amount > limit:
        raise LimitError(f"{what.format(f'{limit:,}')}, which is the limit. {advice}")


def check_columns(count: int) -> None:
    advice = "Save the numbers as .npy or as a sparse .npz."
    check(count, COLUMNS, "The table has more than {} columns", advice)
