"""Estimation of a marginal distribution, unobserved symbols included, from a pilot's counts.

A symbol's *rate* is its expected count in the pilot. The counts do not identify the rates of the
unobserved symbols, so the low rates are modelled by a truncated power law. That family includes
uniform and Zipf marginals, and each member is weighted by its likelihood.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, softmax

from gsib.distributions.checks import FloatArray, IntArray
from gsib.planning.marginals import Marginal

MAX_MODELLED_COUNT = 32  # a larger count is used as its own rate
RATES = 2 ** np.arange(-10, 6.1, 0.25)
SLOPES = np.arange(-4, 3, 0.125)  # of the density of observations over ln rate; 0 for Zipf
SPANS = (1, 2, 4, 8, 16, len(RATES))  # widths of the support, in steps of RATES
TAIL_MASS = 0.05  # candidates are ranked by the lowest rates, up to this mass
COUNTS = np.arange(1, MAX_MODELLED_COUNT + 1)
# P(count of an observation's symbol | rate): the count is one plus a Poisson variable.
COUNT_PROBABILITIES = np.exp(np.outer(np.log(RATES), COUNTS - 1) - RATES[:, None] - gammaln(COUNTS))


class MarginalRange(NamedTuple):
    """The posterior median of a marginal, and the endpoints of its 95% interval."""

    short_tailed: Marginal
    median: Marginal
    long_tailed: Marginal


def estimate_marginal_range(counts: IntArray) -> MarginalRange:
    """Estimate the marginal from the count of each symbol. Zero counts are ignored."""
    total = counts.sum()
    large_counts = counts[counts > MAX_MODELLED_COUNT].astype(float)
    count_histogram = np.bincount(
        counts[counts <= MAX_MODELLED_COUNT], minlength=MAX_MODELLED_COUNT + 1
    )[1:]
    distributions, likelihoods, log_likelihoods = _tabulate_power_laws()
    posterior = softmax(log_likelihoods @ count_histogram)
    support = np.flatnonzero(posterior > 1e-4 * posterior.max())
    # The number of observations at each rate, under each distribution.
    masses = distributions[support] * (
        (count_histogram * COUNTS / likelihoods[support]) @ COUNT_PROBABILITIES.T
    )
    tail_masses = np.diff(np.minimum(masses.cumsum(axis=1), TAIL_MASS * total), axis=1, prepend=0)
    order = np.argsort(tail_masses @ np.log(RATES[-1] / RATES), kind="stable")
    weights = posterior[support][order].cumsum()
    quantiles = order[np.searchsorted(weights / weights[-1], [0.025, 0.5, 0.975])]
    probabilities = np.r_[RATES, large_counts - 1] / total
    marginals = (
        Marginal.from_masses(probabilities, np.r_[row, large_counts]) for row in masses[quantiles]
    )
    return MarginalRange(*marginals)


@cache
def _tabulate_power_laws() -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return three arrays with a row for each power law.

    They hold its weights on `RATES`, the probability of each count for an observation, and the log
    probability of each count for a symbol, conditional on the count being in `COUNTS`.
    """
    offsets = np.arange(len(RATES)) - np.arange(len(RATES))[:, None]
    windows = np.vstack([(offsets >= 0) & (offsets < span) for span in SPANS])
    distributions = (windows * RATES ** SLOPES[:, None, None]).reshape(-1, len(RATES))
    likelihoods = distributions @ COUNT_PROBABILITIES
    symbol_likelihoods = likelihoods / COUNTS
    return (
        distributions,
        likelihoods,
        np.log(symbol_likelihoods / symbol_likelihoods.sum(axis=1, keepdims=True)),
    )
