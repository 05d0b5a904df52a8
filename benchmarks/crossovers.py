"""Sweep shape and k across the plan's crossovers, and time its choice beside each solver.

python -m benchmarks.crossovers [small] [dense] [sparse]
"""

import sys
from functools import partial

from benchmarks.timing import best_of_each, duration, print_row
from benchmarks.workloads import counts, dense
from truepca import engine
from truepca.options import Options
from truepca.plan import Plan

SMALL = [
    (60, 30),
    (300, 10),
    (1500, 3),
    (1000, 8),
    (120, 50),
    (400, 30),
    (5000, 5),
    (12, 400),
    (30, 900),
]
DENSE = [(1000, 1000), (3000, 1500), (1200, 4000), (12_000, 2500), (4000, 3000), (1800, 25_000)]
SPARSE = [
    (40_000, 300, 12),
    (20_000, 1000, 20),
    (30_000, 1500, 100),
    (10_000, 3000, 40),
    (1500, 9000, 60),
    (700, 30_000, 250),
    (3000, 60_000, 120),
    (2000, 25_000, 1500),
]
SWEEPS = {
    "small": [(partial(dense, *shape), (2, min(shape))) for shape in SMALL],
    "dense": [
        (partial(dense, *shape, dtype), (3, 30, 100)) for shape in DENSE for dtype in ("f8", "f4")
    ],
    "sparse": [(partial(counts, *shape), (3, 40)) for shape in SPARSE],
}


def rivals(sweep, shape):
    direct = "covariance" if shape[0] >= shape[1] else "gram"
    return [direct, "svd" if sweep == "small" else "krylov"]


def main():
    print_row(["shape", "k", "plan", "each solver", "plan / best"], is_header=True)
    worst = 0
    for sweep in sys.argv[1:] or SWEEPS:
        for make, ks in SWEEPS[sweep]:
            data = make()
            for k in ks:
                fit = partial(engine.fit, data, Options(k))
                solvers = rivals(sweep, data.shape)
                runs = [partial(fit, route=Plan(solver, None, 10**6, 10**6)) for solver in solvers]
                times = dict(zip(solvers, best_of_each(runs, 2), strict=True))
                chosen = fit().solver
                ratio = times[chosen] / min(times.values())
                worst = max(worst, ratio)
                each = ", ".join(f"{solver} {duration(time)}" for solver, time in times.items())
                print_row([f"{data.shape} {data.dtype}", k, chosen, each, f"{ratio:.2f}"])
    print(f"\nAt worst the plan's choice took {worst:.2f}× the best solver's time.")


if __name__ == "__main__":
    main()
