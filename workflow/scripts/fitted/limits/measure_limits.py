"""Measure learning curves on planted tables, by fitting and by density evolution."""

from collections.abc import Callable
from itertools import pairwise
from math import sqrt

import pandas as pd

import gsib
from common.job import Row, save_table, seed_for, start
from common.sample_complexity import compute_jackknife_means
from fitted.fitting import fit_methods
from fitted.limits.grid import PlantedTable
from fitted.methods import PAPER_METHODS
from fitted.scoring import compute_relevances
from gsib.planning.evolution import bayes_share

type ScoreFunction = Callable[[Row], dict[str, float]]  # from a replicate's keys, by method
FITTED_METHODS = (*PAPER_METHODS, "propagation")


def measure_replicates(
    table: PlantedTable, score_replicate: ScoreFunction, sample_size: int, replicate_count: int
) -> pd.DataFrame:
    rows = []
    for replicate in range(replicate_count):
        keys = table._asdict() | {"n": sample_size, "replicate": replicate}
        for method, fraction in score_replicate(keys).items():
            rows.append(keys | {"arm": method, "share": fraction})
    return pd.DataFrame(rows)


def measure_until_target(
    table: PlantedTable, score_replicate: ScoreFunction, target: float, replicate_count: int
) -> pd.DataFrame:
    """Increase N until every method exceeds `target` and N is at least both alphabet sizes."""
    parts = []
    for sample_size in table.get_sample_sizes(target):
        parts.append(measure_replicates(table, score_replicate, sample_size, replicate_count))
        fractions = parts[-1].pivot(index="replicate", columns="arm", values="share")
        is_bracketed = compute_jackknife_means(fractions.to_numpy()).min() > target
        if is_bracketed and sample_size >= max(table.size_x, table.size_y):
            break
    return pd.concat(parts)


def score_fits(table: PlantedTable, target: float, replicate_count: int, seed: int) -> pd.DataFrame:
    """Return the fraction of the attainable I(Tx;Ty) that each fit retains."""
    joint = table.distribution.create_seeded_source(seed).joint
    attainable = table.limits.attainable

    def score_replicate(keys: Row) -> dict[str, float]:
        counts = gsib.sample(joint, keys["n"], seed_for(seed, **keys, step="draw"))
        fit_seed = seed_for(seed, **keys, step="fit")
        fits = fit_methods(counts, table.groups, fit_seed, methods=FITTED_METHODS)
        return {
            method: compute_relevances(joint, *encoders).tx_ty / attainable
            for method, encoders in fits.items()
        }

    return measure_until_target(table, score_replicate, target, replicate_count)


def run_density_evolution(
    table: PlantedTable, targets: list[float], replicate_count: int, seed: int, population_size: int
) -> pd.DataFrame:
    """Return each population's predicted fraction, with the grid bisected around `targets`."""
    limits = table.limits

    def score_replicate(keys: Row) -> dict[str, float]:
        evolution_seed = seed_for(seed, **keys, step="evolve")
        return {"bayes": bayes_share(limits, keys["n"], evolution_seed, population_size)}

    parts = [measure_until_target(table, score_replicate, max(targets), replicate_count)]
    means = parts[0].groupby("n").share.mean()
    for lower, upper in pairwise(means.index):
        midpoint = round(sqrt(lower * upper))
        if lower < midpoint and any(means[lower] < target <= means[upper] for target in targets):
            parts.append(measure_replicates(table, score_replicate, midpoint, replicate_count))
    return pd.concat(parts).sort_values("n", kind="stable")


if __name__ == "__main__":
    job = start()
    targets = job.params.targets
    shared_arguments = job.params.replicates, job.params.seed
    parts = []
    for table in job.params.tables:
        parts.append(score_fits(table, max(targets), *shared_arguments))
        parts.append(
            run_density_evolution(table, targets, *shared_arguments, job.params.population)
        )
    save_table(pd.concat(parts), job.output[0])
