"""What the page adds to an analysis, beside the time that importing pyplot takes.

Each time is from a fresh process, and the page's includes importing Matplotlib and Jinja2. The
summary is made first, as `truepca analyze` does, so the statistics are not counted twice.

    python -m benchmarks.report [NAME ...]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import duration, print_row

TARGET_RATIO, TARGET_MEGABYTES = 5, 5
REPEATS = 3
# Rows, variables, components and groups. The page has the most figures from four components up,
# and the most points just before they become a density.
SHAPES = {
    "small": (150, 4, 2, 3),
    "every-pair": (700, 60, 8, 10),
    "most-points": (5000, 600, 8, 4),
    "tall": (1_000_000, 20, 8, 3),
    "wide": (100, 20_000, 8, 2),
}
_PYPLOT = (
    "import time; start = time.perf_counter(); import matplotlib.pyplot; "
    "print(time.perf_counter() - start)"
)


def table(rows: int, variables: int, components: int, groups: int) -> object:
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    codes = rng.integers(groups, size=rows)
    latent = rng.normal(size=(rows, components)) + rng.normal(size=(groups, components))[codes]
    values = latent @ rng.normal(size=(components, variables)) + rng.normal(size=(rows, variables))
    return pl.DataFrame(values).with_columns(kind="group " + pl.Series(codes).cast(pl.String))


def measure(name: str) -> dict[str, float]:
    from truepca import analyze
    from truepca.report.language import Language
    from truepca.report.summary import summary_text

    analysis = analyze(table(*SHAPES[name]), SHAPES[name][2])
    summary_text(analysis)
    start = time.perf_counter()
    from truepca.report.page import page_html

    page = page_html(analysis, Language("en"), "").encode()
    middle = time.perf_counter()
    from truepca.report.workbook import write_workbook

    with tempfile.TemporaryDirectory() as folder:
        write_workbook(analysis, Language("en"), "", Path(folder, "results.xlsx"))
    return {"page": middle - start, "workbook": time.perf_counter() - middle, "bytes": len(page)}


def in_new_process(*arguments: str) -> object:
    return json.loads(subprocess.check_output([sys.executable, *arguments]))


def main(names: list[str]) -> None:
    ratio = f"ratio (at most {TARGET_RATIO})"
    size = f"MB (under {TARGET_MEGABYTES})"
    print_row(["input", "shape, k", "import pyplot", "page", ratio, size, "workbook"], True)
    for name in names or SHAPES:
        imports, runs = [], []
        for _ in range(REPEATS):
            imports.append(in_new_process("-c", _PYPLOT))
            runs.append(in_new_process("-m", "benchmarks.report", "--child", name))
        best = {key: min(run[key] for run in runs) for key in runs[0]}
        rows, variables, components, _ = SHAPES[name]
        cells = [name, f"{rows:,}×{variables:,}, {components}", duration(min(imports))]
        cells += [duration(best["page"]), f"{best['page'] / min(imports):.1f}×"]
        print_row([*cells, f"{best['bytes'] / 1e6:.2f}", duration(best["workbook"])])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        print(json.dumps(measure(sys.argv[2])))
    else:
        main(sys.argv[1:])
