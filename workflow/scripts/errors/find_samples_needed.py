"""The N at which each plug-in loss's RMS error falls to a tolerance, and the ratio of the two."""

from collections.abc import Iterator
from math import ceil, floor, log2
from typing import NamedTuple

import pandas as pd

import gsib
from common.distributions import Distribution
from common.estimates import ROUNDING_TOLERANCE
from common.job import save_table, seed_for, start
from common.sample_complexity import (
    MIN_SIZE_SPAN,
    REFERENCE_METHOD,
    tabulate_sample_ratios,
    tabulate_scaling_exponents,
)
from errors.compressions import create_compression
from errors.grid import COST_PER_CELL, Encoder

BLOCK_COUNT = 10  # of replicates, for the jackknife
WINDOW_FACTOR = 1.7  # N is simulated within this factor of its theoretical value
MIN_INFORMATION = 1e5 * ROUNDING_TOLERANCE  # nats; below it the break-even β is undefined
MAX_SIMULATED_SAMPLE_SIZE = 2**31


class Settings(NamedTuple):
    family: str
    groups: int
    strength: float
    clusters: int
    beta: float  # used only where the clusters share no information
    sizes: list[int]
    target_rms: float
    other_rms: list[float]
    beta_multiple: float
    most_replicates: int
    draws: int
    most_draws: int


def select_beta(compression: gsib.Compression, settings: Settings) -> float:
    """Return a multiple of the β at which the GSIB loss equals the trivial encoders' zero."""
    relevance = compression.value(gsib.I_TX_TY)
    if relevance < MIN_INFORMATION:
        return settings.beta
    return settings.beta_multiple * compression.value(gsib.I_TX_X + gsib.I_TY_Y) / relevance


def list_nearby_sample_sizes(n: int) -> set[int]:
    """Return the sample sizes 2^(k/2) near `n`, a grid common to all tolerances and losses."""
    low, high = ceil(2 * log2(n / WINDOW_FACTOR)), floor(2 * log2(n * WINDOW_FACTOR))
    return {ceil(2 ** (grid_index / 2)) for grid_index in range(low, high + 1)}


def estimate_replicate_cost(compression: gsib.Compression, n: int) -> int:
    """Return the cost of one replicate in draws; a large sample is drawn cell by cell."""
    return min(n, COST_PER_CELL * compression.shape[0] * compression.shape[1]) + sum(
        compression.shape
    )


def simulate_squared_errors(
    compression: gsib.Compression,
    losses: dict[str, gsib.Statistic],
    n: int,
    replicate_count: int,
    seed: int,
) -> Iterator[tuple[str, int, int, float]]:
    """Generate the negated mean squared error of each loss in each block, on common samples."""
    rounded_count = BLOCK_COUNT * max(replicate_count // BLOCK_COUNT, 1)
    errors = gsib.resample_errors(list(losses.values()), compression, n, rounded_count, seed).raw
    for block, squares in enumerate((errors**2).reshape(BLOCK_COUNT, -1, len(losses)).mean(axis=1)):
        yield from (
            (method, n, block, -squared_error)
            for method, squared_error in zip(losses, squares, strict=True)
        )


def measure_alphabet_size(
    size: int, settings: Settings, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the theory for every tolerance, and simulated curves for those within the budget."""
    strength = float(settings.strength)
    distribution = Distribution(settings.family, size, size, settings.groups, strength)
    compression = create_compression(
        distribution.create_seeded_source(seed), Encoder("planted"), settings.clusters, 0
    )
    beta = select_beta(compression, settings)
    # Each GIB counts the shared information once, so at β/2 the two losses are on one scale.
    losses = {
        REFERENCE_METHOD: gsib.gsib_loss(1, beta),
        "independent": gsib.two_gib_loss(1, beta / 2),
    }
    rows = []
    sample_sizes: set[int] = set()
    for tolerance in sorted({settings.target_rms, *settings.other_rms}):
        n_simultaneous, n_independent = (
            gsib.samples_needed(loss, compression, tolerance) for loss in losses.values()
        )
        nearby_sizes = list_nearby_sample_sizes(n_simultaneous) | list_nearby_sample_sizes(
            n_independent
        )
        is_within_budget = (
            estimate_replicate_cost(compression, max(nearby_sizes)) <= settings.most_draws
            and max(nearby_sizes) < MAX_SIMULATED_SAMPLE_SIZE
        )
        sample_sizes |= nearby_sizes if is_within_budget else set()
        rows.append(
            {"symbols": size, "tolerance": tolerance, "headline": tolerance == settings.target_rms}
            | {
                "beta": beta,
                "true_loss": compression.value(losses[REFERENCE_METHOD]),
                "simulated": is_within_budget,
            }
            | {"n_simultaneous_theory": n_simultaneous, "n_rival_theory": n_independent}
            | {"ratio_theory": n_independent / n_simultaneous}
        )
    curves: list[tuple[str, int, int, float]] = []
    for n in sorted(sample_sizes):
        replicate_count = min(
            settings.draws // estimate_replicate_cost(compression, n), settings.most_replicates
        )
        curves += simulate_squared_errors(
            compression, losses, n, replicate_count, seed_for(seed, needed=size, n=n)
        )
    columns = ["arm", "n", "replicate", "share"]
    return pd.DataFrame(rows), pd.DataFrame(curves, columns=columns).assign(symbols=size)


def tabulate_sample_complexity(settings: Settings, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a row for each size and tolerance, and the ratio's exponent at each tolerance."""
    parts = [measure_alphabet_size(size, settings, seed) for size in sorted(settings.sizes)]
    theory_rows = pd.concat([rows for rows, _ in parts], ignore_index=True)
    curves = pd.concat([curve for _, curve in parts if len(curve)] or [parts[0][1]])
    ratios, exponents = [], []
    for (tolerance, headline), rows in theory_rows[theory_rows.simulated].groupby(
        ["tolerance", "headline"]
    ):
        simulated_curves = curves[curves.symbols.isin(rows.symbols)]
        target = -(float(tolerance) ** 2)
        for size, curve in simulated_curves.groupby("symbols"):
            ratios.append(
                tabulate_sample_ratios(curve, target).assign(symbols=size, tolerance=tolerance)
            )
        slopes = tabulate_scaling_exponents(simulated_curves, "symbols", target, span=MIN_SIZE_SPAN)
        exponents.append(slopes.assign(tolerance=tolerance, headline=headline))
    return theory_rows.merge(
        _concatenate_columns(ratios, RATIO_COLUMNS), "left"
    ), _concatenate_columns(exponents, EXPONENT_COLUMNS)


def _add_interval_suffixes(*names: str) -> list[str]:
    return [name + suffix for name in names for suffix in ("", "_low", "_high")]


RATIO_COLUMNS = [
    "symbols",
    "tolerance",
    "bound",
    *_add_interval_suffixes("ratio", "n_simultaneous", "n_rival"),
]
EXPONENT_COLUMNS = [
    "tolerance",
    "headline",
    "sizes",
    "smallest",
    "largest",
    *_add_interval_suffixes("exponent"),
]


def _concatenate_columns(parts: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    return pd.concat(parts)[columns] if parts else pd.DataFrame(columns=columns)


if __name__ == "__main__":
    job = start()
    settings = Settings(**job.params.base, **job.params.grid, **job.params.needed)
    ratios, exponents = tabulate_sample_complexity(settings, job.params.seed)
    save_table(ratios, job.output.samples_needed)
    save_table(exponents, job.output.samples_needed_exponents)
