"""The bounds of the three theorems, as the supplement states them."""

from math import comb, factorial, log, nan, prod, sqrt

import numpy as np
from scipy.optimize import brentq

from gsib.information.entropy import compute_entropy
from theorems.model import BlockDistribution

MAX_SAMPLE_SIZE = 1e15
SEARCH_GRID_SIZE = 2000


def compute_kappa(model: BlockDistribution) -> float:
    """Return the factor κ between the excess loss and the Bhattacharyya distance."""
    rho = model.block_joint.max() / model.block_joint.min()
    return 2 * (rho * log(rho) - rho + 1) / (sqrt(rho) - 1) ** 2


def compute_excess_loss_bound(model: BlockDistribution, delta: float) -> float:
    """Return Theorem 1's bound on N times GSIB's excess loss, with one cluster per class."""
    k = model.class_count
    log_hypothesis_count = 2 * model.block_count * log(k)
    complexity = 2 * log_hypothesis_count + (k * k + k - 2) * log(2) + 3 * log(2 / delta)
    return compute_kappa(model) * complexity


def compute_log_probability_range(model: BlockDistribution) -> float:
    """Return R, the logarithm of the largest class probability over the smallest."""
    return log(max(model.class_sizes) / min(model.class_sizes))


def compute_entropy_gap(model: BlockDistribution, max_errors: int) -> float:
    """Return Δ, a lower bound on ln k − H(T) for encoders with at most `max_errors` errors."""
    deficit = log(model.class_count) - compute_entropy(model.class_probabilities)
    return deficit - max_errors / model.block_count * compute_log_probability_range(model)


def compute_failure_sample_size(model: BlockDistribution, max_errors: int, delta: float) -> float:
    """Return the largest N at which Theorem 2 proves that the plug-in GIB fails; NaN if none."""

    def compute_margin(n: float) -> float:
        mean_collisions = n * (n - 1) / (2 * model.symbol_count)
        max_collisions = mean_collisions + sqrt(3 * mean_collisions / delta)
        total_variation = sqrt(model.block_count / n) / 2 + sqrt(log(3 / delta) / (2 * n))
        divergence = (model.class_count - 1) * log(2) + log(3 / delta)
        return (
            compute_entropy_gap(model, max_errors)
            - total_variation * compute_log_probability_range(model)
            - 2 * (log(2) * max_collisions + divergence) / n
        )

    sizes = np.geomspace(2, MAX_SAMPLE_SIZE, SEARCH_GRID_SIZE)
    proven_sizes = [n for n in sizes if compute_margin(n) > 0]
    return brentq(compute_margin, proven_sizes[-1], MAX_SAMPLE_SIZE) if proven_sizes else nan


def compute_success_bound(model: BlockDistribution, max_errors: int, n: float) -> float:
    """Return Theorem 3's bound on the probability of at most `max_errors` errors."""
    k = model.class_count
    assignment_count = factorial(model.block_count) // prod(map(factorial, model.class_sizes))
    ball_size = factorial(k) * sum(
        comb(model.block_count, errors) * (k - 1) ** errors for errors in range(max_errors + 1)
    )
    if ball_size >= assignment_count:
        return 1.0
    pair_information = model._replace(strength=model.strength**2).information
    information = (
        n**2 / (2 * model.symbol_count) * pair_information
        + n**3 / (6 * model.symbol_count**2) * model.information
    )
    fano_bound = (information + log(2)) / (log(assignment_count) - log(ball_size))
    return fano_bound + k * n / model.symbol_count


def compute_min_sample_size(model: BlockDistribution, max_errors: int, probability: float) -> float:
    """Return the N below which Theorem 3 excludes success with `probability`; NaN if none."""
    if compute_success_bound(model, max_errors, 0) >= probability:
        return nan
    return brentq(
        lambda n: compute_success_bound(model, max_errors, n) - probability, 0, MAX_SAMPLE_SIZE
    )
