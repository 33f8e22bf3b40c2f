"""`gsib.resample` against the faster of two NumPy baselines, on one core.

    python benchmarks/resample.py

All start from the same table and encoders, so gsib's time includes validation and alias tables.
The typical cases come from a seed on which the code was not tuned; the others are extremes.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.stats import gmean

import gsib
import resample_numpy
from gsib.distributions.checks import validate_count_matrix
from timing import measure_min_cpu_time

ALPHA = 0.5
BETA = 3.0
REPLICATE_COUNT = 1000
SEED = 14142
TYPICAL_CASE_COUNT = 16


class Case(NamedTuple):
    row_count: int
    column_count: int
    cell_count: int  # non-zero
    cluster_count: int
    n: int


EXTREME_CASES = [
    Case(16, 16, 256, 4, 1_000),
    Case(64, 48, 3072, 3, 100),
    Case(256, 256, 65_536, 8, 10_000),
    Case(1024, 1024, 2**20, 8, 10_000),
    Case(20_000, 5_000, 200_000, 8, 10_000),
    Case(200_000, 200_000, 10**6, 4, 1_000),
    Case(300, 200, 60_000, 6, 100_000),
    Case(32, 32, 1024, 4, 1_000_000),
]


def generate_typical_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Draw dense tables: 20 to 500 symbols a side, 3 to 6 clusters, N from 200 to 300,000."""
    for n in np.geomspace(200, 300_000, TYPICAL_CASE_COUNT):
        rows, columns = (round(20 * 25 ** rng.random()) for _ in range(2))
        yield Case(rows, columns, rows * columns, int(rng.integers(3, 7)), round(n))


def resample_with_gsib(table: sp.csr_array, q: np.ndarray, r: np.ndarray, n: int) -> np.ndarray:
    losses = [gsib.gsib_loss(ALPHA, BETA), gsib.two_gib_loss(ALPHA, BETA)]
    return gsib.resample(losses, gsib.Compression(table, q, r), n, REPLICATE_COUNT)


def time_baseline(table: sp.csr_array, q: np.ndarray, r: np.ndarray, n: int) -> float:
    """Return the faster baseline's time for all replicates, extrapolated from a 0.1 s run."""
    times = []
    for method in ("cells", "draws"):
        run = partial(
            resample_numpy.resample_losses, table, q, r, ALPHA, BETA, n, seed=0, method=method
        )
        setup_seconds, _ = measure_min_cpu_time(partial(run, 0))
        single_seconds, _ = measure_min_cpu_time(partial(run, 1), 1)
        replicate_count = int(np.clip(0.1 / single_seconds, 5, REPLICATE_COUNT))
        seconds, _ = measure_min_cpu_time(partial(run, replicate_count))
        times.append(setup_seconds + (seconds - setup_seconds) * REPLICATE_COUNT / replicate_count)
    return min(times)


def measure_speedups(case: Case, rng: np.random.Generator) -> dict[str, float]:
    shape = case.row_count, case.column_count
    coordinates = np.divmod(
        rng.choice(case.row_count * case.column_count, case.cell_count, replace=False),
        case.column_count,
    )
    table = validate_count_matrix(
        sp.coo_array((rng.gamma(0.5, size=case.cell_count), coordinates), shape)
    )
    soft_encoders = [rng.dirichlet(np.ones(case.cluster_count), size) for size in shape]
    hard_encoders = [
        np.eye(case.cluster_count)[encoder.argmax(axis=1)] for encoder in soft_encoders
    ]
    ratios = {}
    for kind, (q, r) in (("hard", hard_encoders), ("soft", soft_encoders)):
        seconds, _ = measure_min_cpu_time(partial(resample_with_gsib, table, q, r, case.n), 2)
        ratios[kind] = time_baseline(table, q, r, case.n) / seconds
    return ratios


def report_speedups() -> None:
    rng = np.random.default_rng(SEED)
    for name, cases in (("Typical", list(generate_typical_cases(rng))), ("Extreme", EXTREME_CASES)):
        ratios = pd.DataFrame([measure_speedups(case, rng) for case in cases])
        print(f"{name} cases: the speed-up over NumPy, for {REPLICATE_COUNT} replicates")
        print(pd.DataFrame(cases).join(ratios.round(1)).to_string(index=False))
        print(f"geometric mean: hard {gmean(ratios.hard):.1f}, soft {gmean(ratios.soft):.1f}\n")


def report_growth() -> None:
    print("Seconds for 20 replicates with their control variates, on 5,000 × 3,000 symbols at")
    print("N = 100,000, and on ten times as many of each")
    rows = []
    loss = gsib.two_gib_loss(ALPHA, BETA)
    for scale in (1, 10):
        source = gsib.families.planted((5000 * scale, 3000 * scale), seed=SEED)
        n = 100_000 * scale
        hard_encoders = source.labels(4)
        soft_encoders = [gsib.encoders.softened(labels, 0.3) for labels in hard_encoders]
        for form, joint in (("mixture", source.joint), ("table", gsib.sample(source.joint, n))):
            for kind, encoders in (("hard", hard_encoders), ("soft", soft_encoders)):
                compression = gsib.Compression(joint, *encoders)
                seconds, _ = measure_min_cpu_time(
                    partial(gsib.resample_errors, loss, compression, n, 20)
                )
                rows.append((form, kind, scale, seconds))
    times = pd.DataFrame(rows, columns=["joint", "encoders", "scale", "seconds"])
    times = times.pivot_table("seconds", ["joint", "encoders"], "scale")
    print(times.assign(growth=times[10] / times[1]).round(3).to_string())


if __name__ == "__main__":
    report_speedups()
    report_growth()
