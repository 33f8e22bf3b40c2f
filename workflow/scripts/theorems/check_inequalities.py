"""Evaluate both sides of each inequality in the proofs, exactly or on random samples."""

from collections.abc import Iterator
from itertools import product
from math import comb, isnan, log
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr
from scipy.stats import multinomial

import gsib
from common.estimates import estimate_mean
from common.job import save_table, seed_for, start
from gsib.distributions.checks import FloatArray
from gsib.information.entropy import compute_entropy
from theorems import bounds
from theorems.model import BlockDistribution

ROUNDING_TOLERANCE = 1e-9
MAX_ENUMERATED_SAMPLE_SIZE = 6
MAX_ENUMERATED_SEQUENCES = 10**5
EXCESS_LOSS_DOUBLINGS = 11  # N runs from B to 2^10 B


class Comparison(NamedTuple):
    """One instance of the inequality `left` ≤ `right`."""

    inequality: str
    left: float
    right: float


def compare_encoder_terms(model: BlockDistribution, rng: np.random.Generator) -> list[Comparison]:
    """Compare the deterministic steps of Theorem 1 for one random pair of encoders and sample."""
    k = model.class_count
    is_reassigned = rng.random((2, model.block_count)) < rng.random()
    labels = np.where(is_reassigned, rng.integers(k, size=is_reassigned.shape), model.class_labels)
    x_labels, y_labels = (np.unique(side, return_inverse=True)[1] for side in labels)
    p = model.block_joint
    joint = np.eye(x_labels.max() + 1)[x_labels].T @ p @ np.eye(y_labels.max() + 1)[y_labels]
    density_ratio = joint / np.outer(joint.sum(axis=1), joint.sum(axis=0))
    q = density_ratio[np.ix_(x_labels, y_labels)] / p.size
    distance = -log(np.sqrt(p * q).sum())

    n = int(rng.integers(2, 1000))
    empirical_joint = rng.multinomial(n, joint.flat).reshape(joint.shape) / n
    remainder = (
        gsib.mutual_information(empirical_joint) - (empirical_joint * np.log(density_ratio)).sum()
    )
    excess_loss = model.information - gsib.mutual_information(joint)
    x_divergence = rel_entr(empirical_joint.sum(axis=1), joint.sum(axis=1)).sum()
    return [
        Comparison("remainder_upper", remainder, rel_entr(empirical_joint, joint).sum()),
        Comparison("remainder_lower", -remainder, x_divergence),
        Comparison("distance", excess_loss, bounds.compute_kappa(model) * distance),
    ]


def compare_moment_bound(rng: np.random.Generator) -> Comparison:
    """Compare E exp(N D / 2) with 2^(cells − 1), by enumerating a random multinomial."""
    p = rng.dirichlet(np.ones(rng.integers(2, 5)))
    n = int(rng.integers(1, 12))
    counts = np.array([row for row in product(range(n + 1), repeat=len(p)) if sum(row) == n])
    divergences = rel_entr(counts / n, p).sum(axis=1)
    moment = multinomial.pmf(counts, n, p) @ np.exp(n * divergences / 2)
    return Comparison("moment", moment, 2 ** (len(p) - 1))


def compare_collision_lemma(rng: np.random.Generator) -> Comparison:
    """Compare N Ĥ(T|Y) with 2 ln 2 times the number of collisions, on a random sparse table."""
    counts = rng.poisson(rng.uniform(0.02, 0.5), (4, 30))
    counts[0, 0] += 1
    n = counts.sum()
    symbol_counts = counts.sum(axis=0)
    collision_count = (symbol_counts * (symbol_counts - 1)).sum() / 2
    entropy = compute_entropy(counts.sum(axis=1) / n) - gsib.mutual_information(counts)
    return Comparison("collisions", n * entropy, 2 * log(2) * collision_count)


def compare_total_correlations(model: BlockDistribution) -> Iterator[Comparison]:
    """Compare the total correlation of the n values of X that share a symbol with its bound."""
    w = model.class_probabilities
    channel = (1 - model.strength) * w + model.strength * np.eye(len(w))
    pair_information = model._replace(strength=model.strength**2).information
    sequences: FloatArray = w[:, None] * channel  # Y's class × sequences of X's classes
    for n in range(2, MAX_ENUMERATED_SAMPLE_SIZE + 1):
        if len(w) ** n > MAX_ENUMERATED_SEQUENCES:
            return
        sequences = (sequences[:, :, None] * channel[:, None, :]).reshape(len(w), -1)
        correlation = n * compute_entropy(w) - compute_entropy(sequences.sum(axis=0))
        bound = comb(n, 2) * pair_information + comb(n, 3) * model.information
        yield Comparison("total_correlation", correlation, bound)


def compare_failure(model: BlockDistribution, max_errors: int, n: int, seed: int) -> Comparison:
    """Compare an upper bound on Î of every accurate encoder with Î of a balanced encoder."""
    sample = model.draw_sample(n, seed)
    surprisals = -np.log(model.class_probabilities[model.class_labels])
    frequencies = np.bincount(sample.x_blocks, minlength=model.block_count) / n
    max_increases = np.sort(frequencies * (surprisals.max() - surprisals))[::-1]
    max_cross_entropy = frequencies @ surprisals + max_increases[:max_errors].sum()
    balanced_counts = model.count_pairs(sample.x_blocks % model.class_count, sample.y_symbols)
    return Comparison("theorem_2", max_cross_entropy, gsib.mutual_information(balanced_counts))


def measure_excess_loss(model: BlockDistribution, n: int, seed: int) -> float:
    """Return I(X;Y) minus the population information of GSIB's fit to one sample."""
    sample = model.draw_sample(n, seed)
    counts = model.count_pairs(sample.x_blocks, sample.y_blocks)
    fit = gsib.SymmetricBottleneck(model.class_count, random_state=seed).fit(counts)
    compression = gsib.Compression(model.block_joint, fit.row_labels_, fit.column_labels_)
    return round(model.information - compression.value(gsib.I_TX_TY), 12)


def tabulate_checks(settings: dict[str, Any], seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the violations of each inequality, and GSIB's excess loss beside Theorem 1's bound."""
    model = BlockDistribution(tuple(settings["class_sizes"]), settings["strength"])
    rng = np.random.default_rng(seed)
    comparisons = list(compare_total_correlations(model))
    for _ in range(settings["random_cases"]):
        comparisons += compare_encoder_terms(model, rng)
        comparisons += [compare_moment_bound(rng), compare_collision_lemma(rng)]

    seeds = [seed_for(seed, replicate=replicate) for replicate in range(settings["replicates"])]
    loss_rows = []
    for n in (model.block_count * 2**power for power in range(EXCESS_LOSS_DOUBLINGS)):
        losses = [measure_excess_loss(model, n, seed_for(stream, n=n)) for stream in seeds]
        bound = bounds.compute_excess_loss_bound(model, settings["delta"]) / n
        comparisons += [Comparison("theorem_1", loss, bound) for loss in losses]
        row = {"n": n, "bound": bound, "is_vacuous": bound >= model.information}
        loss_rows.append(row | estimate_mean(losses).to_error_columns("loss"))

    large_model = model._replace(block_size=settings["failure_block_size"])
    max_errors = settings["max_errors"]
    size = bounds.compute_failure_sample_size(large_model, max_errors, settings["delta"])
    if not isnan(size):
        comparisons += [
            compare_failure(large_model, max_errors, int(size), stream) for stream in seeds
        ]

    sides = pd.DataFrame(comparisons)
    sides["is_violated"] = sides.left > sides.right + ROUNDING_TOLERANCE
    sides["ratio"] = sides.left / sides.right.where(sides.right > ROUNDING_TOLERANCE)
    checks = sides.groupby("inequality", sort=False).agg(
        cases=("left", "size"), violations=("is_violated", "sum"), max_ratio=("ratio", "max")
    )
    return checks.reset_index(), pd.DataFrame(loss_rows)


if __name__ == "__main__":
    job = start()
    check_table, loss_table = tabulate_checks(job.params.settings, job.params.seed)
    save_table(check_table, job.output.checks)
    save_table(loss_table, job.output.excess_loss)
