"""Compare both methods on one distribution, at estimating the loss and at fitting encoders."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

import gsib
from common.estimates import estimate_mean, estimate_rms
from common.job import Row, save_table, seed_for, start
from common.sample_complexity import tabulate_sample_ratios
from common.sample_size_grid import SampleSizeGrid
from fitted.fitting import INFORMATION_TOLERANCE, POPULATION_TRIAL_COUNT, fit_methods
from fitted.joints.entries import JointEntry
from fitted.methods import OBJECTIVES, PAPER_METHODS
from gsib.distributions.checks import FloatArray

type ScoreFunction = Callable[[int], FloatArray]  # from a sample size to replicates × methods
MIN_SAMPLE_SIZE = 4


def find_best_compression(entry: JointEntry, seed: int) -> gsib.Compression:
    """Fit both methods to the population, and return the fit with the larger I(Tx;Ty)."""
    joint = entry.load_joint()
    fits = fit_methods(joint, entry.clusters, seed, trial_count=POPULATION_TRIAL_COUNT)
    candidates = [gsib.Compression(joint, *encoders) for encoders in fits.values()]
    return max(candidates, key=lambda candidate: candidate.value(gsib.I_TX_TY))


def score_estimates(
    optimum: gsib.Compression, entry: JointEntry, seed: int, sample_size: int
) -> FloatArray:
    """Return the squared error of each loss at β = ∞, negated so that it increases with N."""
    losses = [OBJECTIVES[method] for method in PAPER_METHODS]
    sample_seed = seed_for(seed, resample=sample_size)
    errors = gsib.resample_errors(losses, optimum, sample_size, entry.resamples, sample_seed)
    return -(errors.raw**2)


def score_fits(
    optimum: gsib.Compression, entry: JointEntry, seed: int, sample_size: int
) -> FloatArray:
    """Return the population I(Tx;Ty) of each fit, as a fraction of the attainable."""
    information = []
    get_seed = partial(seed_for, seed, n=sample_size)
    for replicate in range(entry.replicates):
        counts = gsib.sample(optimum.joint, sample_size, get_seed(draw=replicate))
        fits = fit_methods(counts, entry.clusters, get_seed(fit=replicate))
        compressions = [gsib.Compression(optimum.joint, *encoders) for encoders in fits.values()]
        information.append([compression.value(gsib.I_TX_TY) for compression in compressions])
    return np.array(information) / optimum.value(gsib.I_TX_TY)


def measure_curves(
    compute_scores: ScoreFunction, target: float, max_sample_size: int
) -> pd.DataFrame:
    """Double N until both methods exceed `target` at two consecutive sizes, or N is maximal."""
    get_scores = cache(compute_scores)
    grid = SampleSizeGrid(
        lambda sample_size, replicate: dict(enumerate(get_scores(sample_size)[replicate])),
        len(get_scores(MIN_SAMPLE_SIZE)),
        MIN_SAMPLE_SIZE,
        max_sample_size,
        1,
    )
    for index in range(len(PAPER_METHODS)):
        # An error can be small at one N because its bias changes sign, so the next N must confirm.
        crossing = 0
        while (next_crossing := grid.bracket_target(index, target, 2 * crossing)) > crossing:
            crossing = next_crossing
    return pd.concat(
        grid.get_curve(index).assign(arm=method) for index, method in enumerate(PAPER_METHODS)
    )


def summarize_curves(task: str, scores: pd.DataFrame) -> Iterator[Row]:
    for (method, sample_size), rows in scores.groupby(["arm", "n"]):
        values = rows.share.to_numpy()
        estimate = estimate_rms(-values) if task == "estimate" else estimate_mean(values)
        yield {"task": task, "arm": method, "n": sample_size} | estimate.to_error_columns("value")


def compare_methods(entry: JointEntry, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the learning curves and the sample complexities of both tasks."""
    optimum = find_best_compression(entry, seed)
    attainable = optimum.value(gsib.I_TX_TY)
    # Each task has a score function, the configured target, and that target as a score.
    tasks = {"estimate": (score_estimates, entry.target_rms, -(entry.target_rms**2))}
    if attainable > INFORMATION_TOLERANCE:
        tasks["fit"] = score_fits, entry.target, entry.target
    curves: list[Row] = []
    ratios = []
    for task, (score_function, target, target_score) in tasks.items():
        compute_scores = partial(score_function, optimum, entry, seed)
        scores = measure_curves(compute_scores, target_score, entry.most_samples)
        curves += summarize_curves(task, scores)
        ratios.append(tabulate_sample_ratios(scores, target_score).assign(task=task, target=target))
    required_samples = pd.concat(ratios).assign(
        joint=entry.name,
        size_x=optimum.shape[0],
        size_y=optimum.shape[1],
        clusters=entry.clusters,
        attainable=attainable,
    )
    return pd.DataFrame(curves).assign(joint=entry.name), required_samples


if __name__ == "__main__":
    job = start()
    seed = seed_for(job.params.seed, study="joints")
    curves, required_samples = compare_methods(job.params.entry, seed)
    save_table(curves, job.output.curves)
    save_table(required_samples, job.output.needed)
