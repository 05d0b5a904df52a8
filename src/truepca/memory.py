"""How much memory a job may use, and the refusal of one that needs more."""

from functools import cache
from pathlib import Path

from truepca.errors import LimitError

ALWAYS_AVAILABLE = 2**28
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_USABLE_SHARE = 0.8


@cache
def usable_memory() -> int:
    """A share of installed memory, not of free memory: the same job always gets the same plan."""
    import psutil

    installed = int(psutil.virtual_memory().total)
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        installed = min(installed, int(limit))
    return int(_USABLE_SHARE * installed)


def refusal(job: str, needed: float, usable: float, advice: str) -> LimitError:
    return LimitError(
        f"{job} needs about {needed / 1e9:,.1f} GB of memory, and {usable / 1e9:,.1f} GB "
        f"can be used here. {advice}"
    )


def require_memory(job: str, needed: float, advice: str) -> None:
    if needed > ALWAYS_AVAILABLE and needed > usable_memory():
        raise refusal(job, needed, usable_memory(), advice)
