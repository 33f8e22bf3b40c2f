"""The mean squared error of each method's estimate of the planted encoders' loss."""

from math import ceil

import numpy as np
from scipy.special import entr

import gsib
from fitted.gain.grid import Curve
from fitted.gain.model import Model, get_model
from gsib.distributions.checks import IntArray
from gsib.information.estimators import create_histogram, estimate_information

SAMPLES_PER_REPLICATE = 4  # at least 2, for a covariance


def estimate_squared_error(curve: Curve, n: int, seed: int) -> float:
    """Return an unbiased estimate of the mean squared error of the loss at sample size `n`.

    The error is a term linear in the counts plus a remainder. The linear term has mean zero and a
    known variance, so it serves as a control variate.
    """
    model = get_model(curve.case)
    log_masses = np.log(model.masses)
    log_products = np.add.outer(log_masses, log_masses)
    log_joint = np.log(model.joint, where=model.joint > 0, out=np.zeros_like(model.joint))
    pointwise_losses = -log_products - model.beta * (log_joint - log_products)
    true_loss = np.vdot(model.joint, pointwise_losses)
    variance = np.vdot(model.joint, (pointwise_losses - true_loss) ** 2) / n

    rng = np.random.default_rng([seed, n])
    tables = rng.multinomial(n, model.joint.ravel(), SAMPLES_PER_REPLICATE)
    linear_losses = tables @ pointwise_losses.ravel() / n
    losses = [estimate_loss(curve, table.reshape(model.joint.shape), rng) for table in tables]
    remainders = losses - linear_losses
    return float(variance + np.mean(remainders**2) + 2 * np.cov(linear_losses, remainders)[0, 1])


def estimate_loss(curve: Curve, class_counts: IntArray, rng: np.random.Generator) -> float:
    """Return the estimated loss on a random sample that has these counts of class pairs.

    Each GIB has half of GSIB's β. The compression cost is the plug-in entropy for every method.
    """
    model = get_model(curve.case)
    if curve.method == "simultaneous":
        tables = [class_counts]
    else:
        symbols_per_block = 1 if curve.method == "other_pools" else curve.case.block_size
        tables = [
            _split_columns(counts, symbols_per_block * np.bincount(labels), rng)
            for counts, labels in zip(
                (class_counts.T, class_counts), model.planted_labels, strict=True
            )
        ]
    informations = [
        estimate_information(
            create_histogram(table.sum(axis=1), table.shape[0]),
            create_histogram(table.sum(axis=0), table.shape[1]),
            create_histogram(table, table.size),
            curve.estimator,
        )
        for table in tables
    ]
    frequencies = class_counts / class_counts.sum()
    cost = entr(frequencies.sum(axis=0)).sum() + entr(frequencies.sum(axis=1)).sum()
    return float(cost - model.beta * np.mean(informations))


def compute_sufficient_size(model: Model, tolerance: float) -> int:
    """Return twice the sum of the N at which the plug-in variance and bias reach `tolerance`."""
    variance = gsib.variance(gsib.gsib_loss(0, model.beta), model.planted_compression, 1)
    bias = model.beta * (model.class_count - 1) * model.case.symbol_count / 2
    return ceil(2 * (variance / tolerance**2 + bias / tolerance))


def _split_columns(counts: IntArray, class_sizes: IntArray, rng: np.random.Generator) -> IntArray:
    """Distribute each column of `counts` uniformly over the symbols of its class."""
    return np.hstack(
        [
            rng.multinomial(column, np.full(size, 1 / size))
            for column, size in zip(counts.T, class_sizes, strict=True)
        ]
    )
