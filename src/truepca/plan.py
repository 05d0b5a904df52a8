"""The choice of solver: a pure function of shape, storage, count and memory.

Costs are rough seconds on two cores. Only their ratios matter; `benchmarks/crossovers.py` checks
them against the solvers.
"""

from typing import Literal, NamedTuple

from truepca.memory import refusal
from truepca.solvers.krylov import BLOCK, FIRST_COUNT, block_size, iterates_on_rows
from truepca.solvers.lanczos import basis_size
from truepca.sources.kernels import SPARSE_PRODUCT_DENSITY

Solver = Literal["svd", "covariance", "gram", "krylov"]

_SQUARE = 5e-12  # a term of a symmetric product in float64
_THIN = 1e-11  # a term of a float32 product with a block of vectors, there and back
_READ = 5e-10  # a stored number, read and centred
_SPARSE_THIN = 3e-10
_SPARSE_SQUARE = 2e-9
_SWEEP = 1e-8  # an entry of the square matrix: summed, mirrored, centred and scaled
_EIGH = 4.5e-11  # times size³
_SCHEDULE = 0.05  # a pass over data in parts, before any arithmetic
_PATIENCE = 200  # how many times its usual work Krylov gets when there is nothing else


class Job(NamedTuple):
    n_rows: int
    n_columns: int
    k: int | None
    """The pairs wanted; None where a rule decides."""
    sparse_entries: int | None = None
    single: bool = False
    """Whether the products can be in float32."""
    in_parts: bool = False

    @property
    def iterated_size(self) -> int:
        """The length of the vectors in Krylov's basis."""
        on_rows = iterates_on_rows(self.n_rows, self.n_columns, self.sparse_entries is not None)
        return self.n_rows if on_rows and not self.in_parts else self.n_columns


class Plan(NamedTuple):
    solver: Solver
    fallback: Solver | None = None
    """What to run if Krylov gives up."""
    most_products: int = 0
    most_pairs: int = 0


def is_small(n_rows: int, n_columns: int) -> bool:
    """Whether an SVD ends before the other solvers have set themselves up."""
    limit = 300_000 if n_rows >= n_columns else 500_000  # Gram takes three passes, not one
    return n_rows * n_columns * (min(n_rows, n_columns) + 24) <= limit


def plan(job: Job, memory: int) -> Plan:
    """Raises `LimitError` if no solver fits in `memory` bytes."""
    if not job.in_parts and is_small(job.n_rows, job.n_columns):
        return Plan("svd")
    direct: Solver = "covariance" if job.n_rows >= job.n_columns else "gram"
    fits = _direct_memory(job) <= memory
    most_pairs = _most_krylov_pairs(job, memory)
    count = job.k or FIRST_COUNT
    if count > most_pairs:
        if fits:
            return Plan(direct)
        raise _too_large(job, memory, most_pairs)
    usual = usual_products(count, job.sparse_entries is not None)
    if not fits:
        return Plan("krylov", None, _PATIENCE * usual_products(job.k or most_pairs), most_pairs)
    affordable = int(_direct_seconds(job) / _product_seconds(job, count))
    # A rule may want any number of pairs, so Krylov gets only a small stake in that bet.
    if affordable < (usual if job.k else 10 * usual):
        return Plan(direct)
    return Plan(
        "krylov", direct, max(2 * usual, affordable) if job.k else affordable // 2, most_pairs
    )


def usual_products(count: int, is_sparse: bool = False) -> int:
    """What Krylov takes on a spectrum that falls like 1/i."""
    return 8 * block_size(count, is_sparse) + 5 * count


def _direct_seconds(job: Job) -> float:
    size = min(job.n_rows, job.n_columns)
    cells = job.n_rows * job.n_columns
    forming = cells * (size * _SQUARE * (0.5 if job.single else 1) + _READ)
    if job.sparse_entries is not None and size == job.n_columns:
        pairs = job.sparse_entries**2 / job.n_rows
        forming = min(forming, pairs * _SPARSE_SQUARE + 4 * size**2 * _READ)
    elif job.sparse_entries is not None and job.sparse_entries < SPARSE_PRODUCT_DENSITY * cells:
        pairs = 30 * job.sparse_entries**2 / job.n_columns  # common columns hold most of them
        forming = min(forming, pairs * _SPARSE_SQUARE + 4 * size**2 * _READ)
    share = 1.0 if job.k is None or job.k > size // 6 else 0.4 if job.k > size // 25 else 0.1
    return forming + size**2 * _SWEEP + share * size**3 * _EIGH + job.in_parts * _SCHEDULE


def _product_seconds(job: Job, count: int) -> float:
    """One vector's share of a Krylov step."""
    if job.sparse_entries is None:
        product = job.n_rows * job.n_columns * (_THIN + _READ / BLOCK / (5 if job.single else 2))
    else:
        work = job.sparse_entries + 20 * (job.n_rows + job.n_columns)
        product = work * _SPARSE_THIN * (BLOCK / block_size(count, True)) ** 0.6
    held = basis_size(count, BLOCK)
    upkeep = job.iterated_size * held * 5 * _THIN + held**3 * _EIGH / BLOCK / 8 + 2e-5
    return product * (2 if job.in_parts else 1) + upkeep + job.in_parts * _SCHEDULE / BLOCK


def _direct_memory(job: Job) -> int:
    size = min(job.n_rows, job.n_columns)
    kept = min(size, job.k or size // 4)
    summary = min(job.n_rows, 2 * job.n_columns) if job.in_parts else 0
    return 8 * (5 * size**2 + 3 * (kept + summary) * job.n_columns)


def _krylov_memory(job: Job, count: int) -> int:
    held = basis_size(count, BLOCK) + 8 * count  # the closing step works on all pairs at once
    numbers = max(2 * held * job.iterated_size, 3 * count * job.n_columns) + 3 * held**2
    return 8 * numbers + 28 * (job.sparse_entries or 0)


def _most_krylov_pairs(job: Job, memory: int) -> int:
    count = min(job.n_rows, job.n_columns) // 4
    while count and _krylov_memory(job, count) > memory:
        count = count * 9 // 10
    return count


def _too_large(job: Job, memory: int, most_pairs: int) -> Exception:
    needed = min(_direct_memory(job), _krylov_memory(job, job.k or FIRST_COUNT))
    what = f"{job.k:,} components" if job.k else "components"
    advice = f"Set n_components to {most_pairs:,} or fewer." if most_pairs else "Use fewer columns."
    return refusal(
        f"Finding {what} of {job.n_rows:,}×{job.n_columns:,} data", needed, memory, advice
    )
