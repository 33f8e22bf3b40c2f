"""Classification tasks on binary inputs, small enough that p(x,y) can be enumerated."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from gsib.distributions.checks import FloatArray, validate_integer
from gsib.networks.layers import check_finite, enumerate_binary_patterns

MAX_PAIR_COUNT = 10


class Task(NamedTuple):
    inputs: FloatArray  # a row of ±1 for each value of X
    joint: FloatArray  # p(x,y), with a column for each of the two labels


def voting_task() -> Task:
    """Create a binary classification task on twelve uniform inputs of ±1.

    The log-odds are ¼ + 2 maj(x₁…x₅) + 1½ x₆x₇ + maj(x₈…x₁₀) + ½ x₁₁x₁₂. No single unit can
    compute the products, and the eleven values of the posterior give many bifurcations.

    Returns
    -------
    Task
        `inputs`, with one row per value of X, and the distribution `joint`.

    Examples
    --------
    >>> task = gsib.voting_task()
    >>> task.inputs.shape, task.joint.shape
    ((4096, 12), (4096, 2))
    """
    x = 2 * enumerate_binary_patterns(12) - 1
    majorities = 2 * np.sign(x[:, :5].sum(axis=1)) + np.sign(x[:, 7:10].sum(axis=1))
    log_odds = 0.25 + majorities + 1.5 * x[:, 5] * x[:, 6] + 0.5 * x[:, 10] * x[:, 11]
    return Task(x, expit(np.outer(log_odds, [-1, 1])) / len(x))


def create_coupled_task(
    pair_count: int, coupling: float | FloatArray, field: float | FloatArray = 0.3
) -> Task:
    """Create the task p(x|y) ∝ exp(y [Σ fieldⱼ xⱼ + Σ couplingⱼ x₂ⱼ₋₁x₂ⱼ]), with uniform y = ±1.

    `field` is one number or one for each input, and `coupling` one number or one for each pair.
    The inputs are independent given the label exactly when every coupling is 0.
    """
    if validate_integer(pair_count, "pair_count") > MAX_PAIR_COUNT:
        raise ValueError(f"pair_count must be at most {MAX_PAIR_COUNT}, got {pair_count}")
    check_finite(coupling, "coupling")
    check_finite(field, "field")
    x = 2 * enumerate_binary_patterns(2 * int(pair_count)) - 1
    energy = (field * x).sum(axis=1) + (coupling * x[:, ::2] * x[:, 1::2]).sum(axis=1)
    return Task(x, softmax(np.outer(energy, [-1, 1]), axis=0) / 2)


def compute_bayes_weights(task: Task) -> tuple[FloatArray, float]:
    """Return the weights and bias of the sigmoid unit of Eq. 1–2, built from each p(xⱼ|y) alone."""
    prior = task.joint.sum(axis=0)
    p_positive = (task.inputs > 0).T @ task.joint / prior
    log_ratio_positive = np.log(p_positive[:, 1] / p_positive[:, 0])
    log_ratio_negative = np.log((1 - p_positive[:, 1]) / (1 - p_positive[:, 0]))
    bias = np.log(prior[1] / prior[0]) + (log_ratio_positive + log_ratio_negative).sum() / 2
    return (log_ratio_positive - log_ratio_negative) / 2, float(bias)
