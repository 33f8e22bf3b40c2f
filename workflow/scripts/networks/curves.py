"""IB curves and optimal losses, in nats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import entr

import gsib
from gsib.distributions.checks import FloatArray

POSTERIOR_DECIMALS = 12  # posteriors that agree to this many decimals are equal


def compute_optimal_losses(table: Any, betas: Sequence[float]) -> pd.Series:
    """Return the minimum of R/β + D over all encoders, indexed by β."""
    curve = gsib.information_curve(table, betas)
    losses = curve.complexity / curve.beta + gsib.mutual_information(table) - curve.relevance
    return losses.set_axis(curve.beta)


def compute_optimal_deterministic_loss(joint: FloatArray, beta: float) -> float:
    """Return the minimum of R/β + D over deterministic encoders, for a binary label.

    An input's cost in each cluster is linear in its posterior, so the optimal clusters are
    intervals of the posterior. Dynamic programming finds them exactly.
    """
    posteriors = (joint[:, 1] / joint.sum(axis=1)).round(POSTERIOR_DECIMALS)
    _, rank = np.unique(posteriors, return_inverse=True)
    merged_joint = np.column_stack([np.bincount(rank, column) for column in joint.T])
    prefix_losses = [0.0]  # the minimum of H(T)/β + H(Y|T) over each prefix of `merged_joint`
    for end in range(1, len(merged_joint) + 1):
        last_cluster = np.array([merged_joint[first:end].sum(axis=0) for first in range(end)])
        costs = entr(last_cluster).sum(axis=1) - (1 - 1 / beta) * entr(last_cluster.sum(axis=1))
        prefix_losses.append((prefix_losses + costs).min())
    h_y_given_x = entr(joint).sum() - entr(joint.sum(axis=1)).sum()
    return float(prefix_losses[-1] - h_y_given_x)


def tabulate_branches(table: Any, curve: pd.DataFrame, cluster_counts: list[int]) -> pd.DataFrame:
    """Return `curve`, with `clusters` 0, and the curve of each cluster count at the same β."""
    curves = [curve.assign(clusters=0)]
    for cluster_count in cluster_counts:
        branch = gsib.information_curve(table, curve.beta, n_clusters=cluster_count)
        curves.append(branch.assign(clusters=cluster_count))
    points = pd.concat(curves, ignore_index=True)
    distortion = (gsib.mutual_information(table) - points.relevance).clip(0)
    return points[["clusters", "beta", "complexity"]].assign(distortion=distortion)
