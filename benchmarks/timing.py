"""Measure time and memory, and print the results."""

import math
import time
import tracemalloc
from collections.abc import Callable, Iterable, Sequence

_SETTLE_SECONDS = 0.15  # BLAS's threads spin for a while after a call, and would slow the next
_SHORT_SECONDS = 0.02


def best_seconds(run: Callable[[], object], repeats: int = 3) -> float:
    """The fastest of some runs. A short call is timed in loops."""
    best = math.inf
    for _ in range(repeats):
        time.sleep(_SETTLE_SECONDS)
        best = min(best, _mean_seconds(run, 1))
    if best < _SHORT_SECONDS:
        loops = math.ceil(_SHORT_SECONDS / best)
        best = min(best, *(_mean_seconds(run, loops) for _ in range(5)))
    return best


def best_of_each(runs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Runs take turns, so that a slow spell of the machine falls on all of them."""
    times = [[best_seconds(run, 1) for run in runs] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def _mean_seconds(run: Callable[[], object], loops: int) -> float:
    start = time.perf_counter()
    for _ in range(loops):
        run()
    return (time.perf_counter() - start) / loops


def peak_bytes(run: Callable[[], object]) -> tuple[int, object]:
    """The most that Python and NumPy held at once beyond what they held before, and the result."""
    tracemalloc.start()
    try:
        result = run()
        return tracemalloc.get_traced_memory()[1], result
    finally:
        tracemalloc.stop()


def geometric_mean(values: Iterable[float]) -> float:
    logs = [math.log(value) for value in values]
    return math.exp(sum(logs) / len(logs))


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.1f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 0.1 else f"{seconds:.3f} s"


def print_row(cells: Sequence[object], is_header: bool = False) -> None:
    """One row of a Markdown table, as soon as it is known."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if is_header:
        print("|" + "---|" * len(cells))
