"""Information curves beside embo's, and on tables of ten times the size.

    python benchmarks/curves.py

The solvers were not tuned on these tables.
"""

import multiprocessing
from collections.abc import Iterator
from functools import partial

import embo
import numpy as np
from scipy.stats import gmean

import gsib
from timing import measure_min_cpu_time

BETAS = np.linspace(1, 50, 30)
SEED = 16180
TABLE_COUNT = 12


def generate_tables() -> Iterator[tuple[str, np.ndarray]]:
    """Yield random tables and samples of three families: 20 to 160 rows and 8 to 64 columns."""
    rng = np.random.default_rng(SEED)
    for index in range(TABLE_COUNT):
        rows, columns = (round(min_size * 8 ** rng.random()) for min_size in (20, 8))
        kind = ("gamma", "planted", "zipf", "smooth")[index % 4]
        if kind == "gamma":
            table = rng.gamma(rng.uniform(0.3, 1.5), size=(rows, columns))
        else:
            source = gsib.families.FAMILIES[kind]((rows, columns), seed=rng)
            table = gsib.sample(source.joint, 10 * rows * columns, rng).toarray()
        yield f"{kind} {rows} × {columns}", table / table.sum()


def compute_embo_losses(p: np.ndarray, alpha: float) -> np.ndarray:
    """embo solves at β / ln 2 and answers in bits."""
    beta_range = {"minbeta": BETAS[0] * np.log(2), "maxbeta": BETAS[-1] * np.log(2)}
    solver = embo.InformationBottleneck(
        pxy=p.copy(), alpha=alpha, numbeta=len(BETAS), ensure_monotonic_bound=False, **beta_range
    )
    complexity, relevance, entropy, _ = map(np.array, solver.get_bottleneck())
    return ((1 - alpha) * entropy + alpha * complexity - BETAS * relevance) * np.log(2)


def compare_with_embo(alpha: float) -> None:
    print(f"α = {alpha}: gsib's CPU ms, speed-up over embo, maximum and mean excess loss")
    ratios = []
    for name, p in generate_tables():
        gsib_seconds, curve = measure_min_cpu_time(
            partial(gsib.information_curve, p, BETAS, alpha), 5
        )
        embo_seconds, losses = measure_min_cpu_time(partial(compute_embo_losses, p, alpha), 1)
        excess = curve.loss.to_numpy() - losses
        ratios.append(embo_seconds / gsib_seconds)
        print(
            f"  {name:18} {1e3 * gsib_seconds:6.1f} {ratios[-1]:5.0f}× "
            f"{excess.max():9.1e} {excess.mean():9.1e}"
        )
    print(f"  geometric mean {gmean(ratios):.0f}×, minimum {min(ratios):.0f}×")


def measure_growth() -> None:
    print("Soft curves, 4 clusters and 4 values of β: seconds on 5,000 × 3,000 symbols with")
    print("100,000 counts, and on ten times as many of each")
    for family in (gsib.families.planted, gsib.families.zipf):
        sources = {scale: family((5000 * scale, 3000 * scale), seed=SEED) for scale in (1, 10)}
        counts = [
            gsib.sample(source.joint, 100_000 * scale, SEED) for scale, source in sources.items()
        ]
        for curve in (gsib.information_curve, gsib.symmetric_information_curve):
            trace_curve = partial(curve, betas=[4, 7, 12, 20], n_clusters=4)
            small_seconds, _ = measure_min_cpu_time(partial(trace_curve, counts[0]), 2)
            large_seconds, _ = measure_min_cpu_time(partial(trace_curve, counts[1]), 1)
            print(
                f"  {family.__name__:8} {curve.__name__:28} {small_seconds:5.2f} "
                f"{large_seconds:5.1f} {large_seconds / small_seconds:5.1f}×"
            )


if __name__ == "__main__":
    multiprocessing.set_start_method("fork")  # the default fork server would slow embo down
    compare_with_embo(alpha=1)
    compare_with_embo(alpha=0)
    measure_growth()
