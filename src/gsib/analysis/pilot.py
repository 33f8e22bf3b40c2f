"""The sample size at which a fit would find a table's clusters, estimated from a pilot sample.

The table of (Tx, Ty) splits into directions, as in correspondence analysis. A direction of true
strength s has a held-out correlation s r_x r_y, where the reliabilities r of the labels follow the
learning curve of `gsib.plan`. That gives s, and the same curve then gives N.
"""

from math import ceil, inf, sqrt
from typing import NamedTuple

import numpy as np

from gsib.analysis.scoring import CrossFit, compute_expected_counts
from gsib.distributions.checks import FloatArray
from gsib.planning.limits import Limits, compute_planted_information
from gsib.planning.marginal_estimation import estimate_marginal_range
from gsib.planning.roots import find_root

TARGET_FRACTION = 0.9  # of the clusters' information
MIN_Z_SCORE = 3
MAX_RANGE_RATIO = 30  # a wider range is not reported
MAX_RELIABILITY = 0.98  # the r_x r_y at which a learning curve ends


class Scenario(NamedTuple):
    """One setting of the quantities that the pilot leaves uncertain."""

    correlation_shift: float  # in standard errors
    inefficiency_factor: float  # the fit matches the theory at this many times fewer samples
    correction_factor: float  # on N, for tables that depart from the planted model


# For a short-tailed, a median and a long-tailed marginal. The factors are empirical.
SCENARIOS = Scenario(2, 1.4, 0.4), Scenario(0, 1.1, 1.05), Scenario(-2, 1, 1.5)


class SampleSizeRange(NamedTuple):
    """N and its range. From a pilot that is too small, only `low` may be known."""

    samples: int | None = None
    low: int | None = None
    high: int | None = None


def create_range(low: float, samples: float, high: float) -> SampleSizeRange:
    if high > MAX_RANGE_RATIO * low:
        return SampleSizeRange(low=ceil(low))
    return SampleSizeRange(ceil(samples), ceil(low), ceil(high))


def estimate_required_samples(cross_fit: CrossFit, marginals: list[FloatArray]) -> SampleSizeRange:
    """Return the N at which a fit would keep `TARGET_FRACTION` of these clusters' information.

    `marginals` are the counts of each side's symbols, which are taken as independent draws.
    """
    results = cross_fit.results
    fold_correlations = [_compute_correlations(r.training_table, r.test_table) for r in results]
    correlations = np.mean(
        [values[: min(map(len, fold_correlations))] for values in fold_correlations], axis=0
    )
    null_error = sqrt(cross_fit.overlap_factor / cross_fit.sample_size)
    correlations = correlations[correlations > MIN_Z_SCORE * null_error]
    if not len(correlations):
        return SampleSizeRange()
    shift_unit = (1 - correlations**2) * null_error / sqrt(len(correlations))
    x_range, y_range = (estimate_marginal_range(counts.astype(np.int64)) for counts in marginals)
    group_count = len(correlations) + 1
    training_size = results[0].training_table.sum()
    typical_correlation = sqrt(np.average(correlations**2, weights=correlations**2))

    def predict_correlation(strength: float) -> float:
        limits = Limits(x_range.median, y_range.median, group_count, min(strength, 1))
        x, y = limits.run_density_evolution(training_size)
        return inf if strength > 1 else strength * x.reliability * y.reliability

    strength = find_root(predict_correlation, typical_correlation, typical_correlation, 0.05)
    sizes = []
    for scenario, x_marginal, y_marginal in zip(SCENARIOS, x_range, y_range, strict=True):
        size = _solve_sample_size(
            Limits(x_marginal, y_marginal, group_count, min(strength, 1)),
            correlations + scenario.correlation_shift * shift_unit,
            training_size / scenario.inefficiency_factor,
        )
        sizes.append(scenario.correction_factor * size)
    return create_range(*sorted(sizes))


def _compute_correlations(training: FloatArray, test: FloatArray) -> FloatArray:
    """Return the correlation in `test` of each pair of singular vectors of `training`."""
    observed_indices = np.ix_(training.any(axis=1), training.any(axis=0))
    p = training[observed_indices] / training.sum()
    q = test[observed_indices] / max(test[observed_indices].sum(), 1)
    product = np.sqrt(compute_expected_counts(p))
    left_vectors, values, right_vectors = np.linalg.svd(p / product - product, full_matrices=False)
    x_scores = _standardize_scores(
        left_vectors.T[values > 1e-9] / np.sqrt(p.sum(axis=1)), q.sum(axis=1)
    )
    y_scores = _standardize_scores(
        right_vectors[values > 1e-9] / np.sqrt(p.sum(axis=0)), q.sum(axis=0)
    )
    return ((x_scores @ q) * y_scores).sum(axis=1)


def _standardize_scores(scores: FloatArray, p: FloatArray) -> FloatArray:
    centered = scores - (scores @ p)[:, None]
    return centered / np.sqrt(np.maximum(centered**2 @ p, 1e-12))[:, None]


def _solve_sample_size(limits: Limits, correlations: FloatArray, training_size: float) -> float:
    """Return the N for the target, if a fit to `training_size` samples has these `correlations`.

    Every direction follows the curve of `limits`, evaluated at its own signal N s².
    """
    signals, reliabilities = _compute_reliability_curve(limits)

    def predict_correlations(strengths: FloatArray, size: float) -> FloatArray:
        log_signals = np.log(size * strengths**2)
        return strengths * np.interp(log_signals, np.log(signals), reliabilities, left=0, right=1)

    def sum_information(strengths: FloatArray) -> float:
        return sum(compute_planted_information(limits.groups, strength) for strength in strengths)

    grid = np.geomspace(correlations.min() / 2, 1, 400)
    strengths = np.interp(correlations, predict_correlations(grid, training_size), grid)
    return find_root(
        lambda size: sum_information(predict_correlations(strengths, size)),
        TARGET_FRACTION * sum_information(strengths),
        training_size,
        0.002,
    )


def _compute_reliability_curve(limits: Limits) -> tuple[FloatArray, FloatArray]:
    """Return N s² and r_x r_y, in steps that widen from the detection threshold on."""
    sizes = [limits.threshold]
    reliabilities = [0.0]
    step = 1.3
    while reliabilities[-1] < MAX_RELIABILITY:
        sizes.append(sizes[-1] * step)
        x, y = limits.run_density_evolution(sizes[-1])
        reliabilities.append(x.reliability * y.reliability)
        if reliabilities[-1] - reliabilities[-2] < 0.08:
            step = min(step**1.5, 4)
    return np.array(sizes) * limits.strength**2, np.array(reliabilities)
