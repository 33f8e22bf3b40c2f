"""Measure how often each estimated loss ranks the planted encoders below an alternative."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

import gsib
from common.estimates import ROUNDING_TOLERANCE, estimate_mean, estimate_rms
from common.job import Row, save_table, seed_for, start
from gsib.distributions.checks import FloatArray
from gsib.distributions.families import Source, planted


class Settings(NamedTuple):
    """The keys of `config.ranking`."""

    groups: int
    strength: float
    beta: float
    moved: float
    sizes: list[int]
    samples: list[int]
    replicates: int


def create_candidate_encoders(
    source: Source, class_count: int, moved_fraction: float, seed: int
) -> dict[str, gsib.Compression]:
    """Return the planted encoders and three alternatives of higher loss.

    All have the same number of columns, so that one seed resamples the same counts for each.
    """
    rng = np.random.default_rng(seed)
    planted_labels = source.labels(class_count)
    candidate_labels = {
        "planted": planted_labels,
        "moved": [
            (labels + (rng.permutation(len(labels)) < moved_fraction * len(labels))) % class_count
            for labels in planted_labels
        ],
        "random": [rng.permutation(labels) for labels in planted_labels],
        "finer": source.labels(2 * class_count),
    }
    one_hot = np.eye(2 * class_count)
    return {
        name: gsib.Compression(source.joint, one_hot[labels_x], one_hot[labels_y])
        for name, (labels_x, labels_y) in candidate_labels.items()
    }


def count_ranking_errors(differences: FloatArray) -> FloatArray:
    """Return 1 for each negative difference, ½ for each tie, and 0 elsewhere."""
    return np.where(abs(differences) < ROUNDING_TOLERANCE, 0.5, differences < 0)


def measure_rankings(settings: Settings, seed: int) -> Iterator[Row]:
    """Yield a row for each alphabet size, sample size, alternative and loss."""
    losses = {
        "simultaneous": gsib.gsib_loss(1, settings.beta),
        "independent": gsib.two_gib_loss(1, settings.beta),
    }
    for size, n in product(sorted(settings.sizes), sorted(settings.samples)):
        source = planted(size, settings.groups, settings.strength, seed_for(seed, size=size))
        candidates = create_candidate_encoders(
            source, settings.groups, settings.moved, seed_for(seed, rivals=size)
        )
        sample_seed = seed_for(seed, size=size, n=n)
        estimates = {
            name: gsib.resample([*losses.values()], candidate, n, settings.replicates, sample_seed)
            for name, candidate in candidates.items()
        }
        population_losses = {
            name: np.array([candidate.value(loss) for loss in losses.values()])
            for name, candidate in candidates.items()
        }
        planted_estimates = estimates.pop("planted")
        loss_errors = planted_estimates - population_losses["planted"]
        for alternative, alternative_estimates in estimates.items():
            differences = alternative_estimates - planted_estimates
            population_differences = population_losses[alternative] - population_losses["planted"]
            difference_errors = differences - population_differences
            misranked_count = count_ranking_errors(differences * np.sign(population_differences))
            for index, method in enumerate(losses):
                difference_rms = estimate_rms(difference_errors[:, index] ** 2)
                excess_error_rate = estimate_mean(misranked_count[:, index] - misranked_count[:, 0])
                yield {
                    "size_x": size,
                    "n": n,
                    "rival": alternative,
                    "arm": method,
                    "difference": population_differences[index],
                    **estimate_rms(loss_errors[:, index] ** 2).to_error_columns("loss_rms"),
                    **difference_rms.to_error_columns("difference_rms"),
                    **estimate_mean(misranked_count[:, index]).to_error_columns("wrong"),
                    **excess_error_rate.to_interval_columns("more_wrong"),
                }


if __name__ == "__main__":
    job = start()
    rows = measure_rankings(Settings(**job.params.settings), job.params.seed)
    save_table(pd.DataFrame(rows), job.output[0])
