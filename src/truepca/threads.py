"""Share blocks of work among threads, with BLAS held to one thread in each."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache, partial
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def _blas() -> Any:
    return _libraries("scipy.linalg" in sys.modules)


@cache
def _libraries(has_scipy: bool) -> Any:
    """The search is slow, so it is repeated only once SciPy has brought a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _allowed_threads() -> int:
    """BLAS's own count, which reflects OMP_NUM_THREADS, joblib and `threadpool_limits`."""
    counts = [library.num_threads for library in _blas().lib_controllers]
    if counts:
        return max(1, int(min(counts)))
    setting = os.environ.get("OMP_NUM_THREADS", "")  # Apple's Accelerate cannot be asked
    return max(1, int(setting)) if setting.isdigit() else os.cpu_count() or 1


class _BlasLimit:
    """The limit is process-wide, so the first holder sets it and the last one restores it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders: list[int] = []
        self._limiter: Any = None
        self._threads = 1

    @contextmanager
    def hold(self) -> Iterator[int]:
        """Hold BLAS to one thread, and yield the number that it had."""
        with self._lock:
            if not self._holders:
                self._threads = _allowed_threads()
                self._limiter = _blas().limit(limits=1)
            self._holders.append(threading.get_ident())
        try:
            yield self._threads
        finally:
            with self._lock:
                self._holders.remove(threading.get_ident())
                self._restore_if_free()

    def _restore_if_free(self) -> None:
        if self._limiter is not None and not self._holders:
            self._limiter.restore_original_limits()
            self._limiter = None

    def forget_other_threads(self) -> None:
        """Only the forking thread lives on in a child, so only its holds count there."""
        self._lock = threading.Lock()
        self._holders = [holder for holder in self._holders if holder == threading.get_ident()]
        self._restore_if_free()


_idle_pool: deque[tuple[int, ThreadPoolExecutor]] = deque(maxlen=1)


@contextmanager
def _workers(count: int) -> Iterator[ThreadPoolExecutor]:
    """A pool for the caller alone. It is kept, since new threads cost a millisecond a pass."""
    try:
        size, pool = _idle_pool.pop()
    except IndexError:
        size = 0
    if size < count:
        size, pool = count, ThreadPoolExecutor(count, thread_name_prefix="truepca")
    try:
        yield pool
    except BaseException:
        pool.shutdown()  # waits, so that no work outlives the error
        raise
    _idle_pool.append((size, pool))


def _end_idle_workers() -> None:
    """Python warns of a fork in a process that has other threads."""
    with suppress(IndexError):
        _idle_pool.pop()[1].shutdown()


_limit = _BlasLimit()
single_threaded_blas = _limit.hold
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.forget_other_threads)
    os.register_at_fork(before=_end_idle_workers, after_in_child=_idle_pool.clear)


def share(
    work: Callable[[Iterator[Task]], Result],
    tasks: Sequence[Task],
    most_threads: int,
    report: Callable[[float], object] | None = None,
) -> list[Result]:
    """Run `work` once a thread, each on a run of consecutive tasks; return the results in order.

    The split depends only on the number of threads, so sums come out the same each time.
    `report` gets the share of the work that is done, always on the calling thread.
    """
    stop = threading.Event()

    def feed(run: Sequence[Task], is_caller: bool) -> Iterator[Task]:
        for done, task in enumerate(run, 1):
            if stop.is_set():
                return
            yield task
            if is_caller and report:
                report(done / len(run))

    if min(most_threads, len(tasks)) <= 1:
        return [work(feed(tasks, True))]
    with single_threaded_blas() as allowed:
        count = min(allowed, most_threads, len(tasks))
        runs = [
            tasks[i * len(tasks) // count : (i + 1) * len(tasks) // count] for i in range(count)
        ]
        with _workers(max(1, count - 1)) as pool:
            try:
                others = [_started(pool, partial(work, feed(run, False))) for run in runs[1:]]
                return [work(feed(runs[0], True)), *(result() for result in others)]
            finally:
                stop.set()  # after Ctrl-C or an error, the others end at their next block


def _started(pool: ThreadPoolExecutor, job: Callable[[], Result]) -> Callable[[], Result]:
    """Start a job, and return a function that waits for its result."""
    try:
        return pool.submit(copy_context().run, job).result  # with NumPy's error state
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
        return job  # pools close when the main thread ends, though other threads may go on
