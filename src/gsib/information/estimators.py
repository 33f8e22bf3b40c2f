"""Estimators of entropy and mutual information from histograms of counts, in nats."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaln, digamma, softmax, zeta

from gsib.compiling import compile_kernel
from gsib.distributions.checks import FloatArray

MAX_SAMPLE_SIZE = 10**12  # above this, rounding error distorts the NSB posterior
NEGLIGIBLE_WEIGHT = 1e-18  # relative to the mode of a hypergeometric distribution
NSB_NODE_COUNT = 96
NSB_LOG_WEIGHT_RANGE = 25  # nodes this far below the posterior's mode are discarded
NSB_ASYMPTOTIC_CONCENTRATION = 1e6  # above this, the exact prior density cancels to rounding error
CHAO_NODE_SPACING = 0.25
CHAO_NODES = np.exp(np.arange(-70, 4, CHAO_NODE_SPACING))


class CountHistogram(NamedTuple):
    """The sufficient statistic of every estimator: how many symbols have each positive count.

    `multiplicities` may be fractional, and may have a leading axis that indexes several
    histograms. An entropy estimator then returns one value for each.
    """

    counts: FloatArray
    multiplicities: FloatArray
    alphabet_size: float  # including the unobserved symbols

    @property
    def sample_size(self) -> Any:
        return self.multiplicities @ self.counts


def create_histogram(counts: Any, alphabet_size: float) -> CountHistogram:
    """Return the histogram of the positive entries of the array `counts`."""
    values, multiplicities = np.unique(counts[counts > 0], return_counts=True)
    return CountHistogram(values.astype(float), multiplicities.astype(float), alphabet_size)


def estimate_plug_in_entropy(histogram: CountHistogram) -> Any:
    """Return ln N − Σ n ln n / N, the entropy of the empirical distribution."""
    counts, n = histogram.counts, histogram.sample_size
    return np.log(n) - histogram.multiplicities @ (counts * np.log(counts)) / n


def estimate_miller_madow_entropy(histogram: CountHistogram) -> Any:
    """Return the plug-in entropy plus (observed symbols − 1) / 2N (Miller 1955)."""
    correction = (histogram.multiplicities.sum(axis=-1) - 1) / (2 * histogram.sample_size)
    return estimate_plug_in_entropy(histogram) + correction


def estimate_grassberger_entropy(histogram: CountHistogram) -> Any:
    """Return ln N − Σ n G(n) / N, with G(n) = ln 2 + ψ(⌊n/2⌋ + ½) (Grassberger 2003)."""
    counts, n = histogram.counts, histogram.sample_size
    corrected_logs = np.log(2) + digamma(counts // 2 + 0.5)
    return np.log(n) - histogram.multiplicities @ (counts * corrected_logs) / n


def estimate_chao_entropy(histogram: CountHistogram) -> Any:
    """Return Σ n [ψ(N) − ψ(n)] / N + (f₁/N) Σ_{j≥1} (1 − A)^j / (N − 1 + j).

    f₁ and f₂ are the numbers of symbols observed once and twice, and A = 2f₂ / [(N − 1) f₁ + 2f₂].
    If f₂ = 0, A takes f₁ − 1 and 1 for them (Chao, Wang and Jost 2013).
    """
    counts, multiplicities, _ = histogram
    n = histogram.sample_size
    singleton_count = multiplicities @ (counts == 1)
    doubleton_count = multiplicities @ (counts == 2)
    odds = (n - 1) * np.maximum(singleton_count - (doubleton_count < 1), 0)
    odds = odds / (2 * np.maximum(doubleton_count, 1))  # (1 − A) / A
    # The series converges slowly. It equals ∫ exp(−u) du / [1/odds + 1 − exp(−u/N)] / N,
    # which the trapezoidal rule in ln u gives to rounding error.
    odds = np.expand_dims(odds, -1)
    integrand = odds / (1 - odds * np.expm1(-CHAO_NODES / np.expand_dims(n, -1)))
    series = integrand @ (CHAO_NODE_SPACING * CHAO_NODES * np.exp(-CHAO_NODES)) / n
    observed_term = digamma(n) - multiplicities @ (counts * digamma(counts)) / n
    return observed_term + singleton_count * series / n


def estimate_nsb_entropy(histogram: CountHistogram) -> Any:
    """Return the posterior mean entropy under the prior of Nemenman, Shafee and Bialek (2002).

    The prior mixes symmetric Dirichlet distributions, with weights that make their mean entropy
    uniform. The integral over the concentration is a trapezoidal rule in its logarithm.
    """
    counts, multiplicities, alphabet_size = histogram
    n = np.expand_dims(histogram.sample_size, -1)
    if alphabet_size == 1:
        return np.zeros_like(histogram.sample_size)
    concentrations = _locate_nsb_posterior(histogram)
    weights = softmax(_compute_nsb_log_posterior(histogram, concentrations), axis=-1)
    parameters = counts[:, None] + concentrations
    unobserved_count = alphabet_size - multiplicities.sum(axis=-1, keepdims=True)
    weighted_sum = multiplicities @ (parameters * digamma(parameters + 1))
    weighted_sum += unobserved_count * concentrations * digamma(concentrations + 1)
    total = n + alphabet_size * concentrations
    return (weights * (digamma(total + 1) - weighted_sum / total)).sum(axis=-1)


def _locate_nsb_posterior(histogram: CountHistogram) -> FloatArray:
    """Return log-spaced concentrations, at least half of them within the posterior's support."""
    low = np.exp(-NSB_LOG_WEIGHT_RANGE) / histogram.alphabet_size
    high = np.exp(NSB_LOG_WEIGHT_RANGE) * np.max(histogram.sample_size)
    while True:
        concentrations = np.exp(np.linspace(np.log(low), np.log(high), NSB_NODE_COUNT))
        log_weights = _compute_nsb_log_posterior(histogram, concentrations)
        threshold = log_weights.max(axis=-1, keepdims=True) - NSB_LOG_WEIGHT_RANGE
        support = np.nonzero(log_weights >= threshold)[-1]
        if np.ptp(support) >= NSB_NODE_COUNT // 2:
            return concentrations
        low = concentrations[max(int(support.min()) - 1, 0)]
        high = concentrations[min(int(support.max()) + 1, NSB_NODE_COUNT - 1)]


def _compute_nsb_log_posterior(histogram: CountHistogram, concentrations: FloatArray) -> FloatArray:
    """Return the unnormalised log density of ln(concentration), given the histogram."""
    counts, multiplicities, alphabet_size = histogram
    totals = alphabet_size * concentrations
    prior = np.where(
        concentrations < NSB_ASYMPTOTIC_CONCENTRATION,
        totals * zeta(2, totals + 1) - concentrations * zeta(2, concentrations + 1),
        (1 - 1 / alphabet_size) / (2 * concentrations),
    )
    log_evidence = betaln(totals, np.expand_dims(histogram.sample_size, -1))
    log_evidence -= multiplicities @ betaln(concentrations, counts[:, None])
    return np.log(prior) + log_evidence


ENTROPY_ESTIMATORS: dict[str, Callable[[CountHistogram], Any]] = {
    "plug_in": estimate_plug_in_entropy,
    "miller_madow": estimate_miller_madow_entropy,
    "grassberger": estimate_grassberger_entropy,
    "chao": estimate_chao_entropy,
    "nsb": estimate_nsb_entropy,
    "shuffle": estimate_plug_in_entropy,  # its correction applies to the mutual information
}


@compile_kernel()
def compute_permutation_terms(
    row_totals: FloatArray, column_totals: FloatArray, column_multiplicities: FloatArray
) -> FloatArray:
    """Return each row's term of the mean plug-in information over all pairings of the samples.

    The count of a cell is then hypergeometric with mean μ, and contributes E[n ln(n/μ)] / N.
    """
    n = (column_totals * column_multiplicities).sum()
    terms = np.zeros(len(row_totals))
    for row, row_total in enumerate(row_totals):
        for column, column_total in enumerate(column_totals):
            term = _compute_hypergeometric_term(row_total, column_total, n)
            terms[row] += column_multiplicities[column] * term / n
    return terms


@compile_kernel()
def _compute_hypergeometric_term(row_total: float, column_total: float, n: float) -> float:
    """Return E[count ln(count/mean)], by recurrence outward from the mode."""
    mean = row_total * column_total / n
    remainder = n - row_total - column_total
    count = np.floor((row_total + 1) * (column_total + 1) / (n + 2))
    weight = 1.0
    while weight > NEGLIGIBLE_WEIGHT and count > max(0.0, -remainder):
        weight *= count * (remainder + count) / (row_total - count + 1) / (column_total - count + 1)
        count -= 1
    weighted_sum = total_weight = 0.0
    while weight > NEGLIGIBLE_WEIGHT or count < mean:
        total_weight += weight
        if count > 0:
            weighted_sum += weight * count * np.log(count / mean)
        count += 1
        weight *= (row_total - count + 1) * (column_total - count + 1) / count / (remainder + count)
    return weighted_sum / total_weight


def estimate_information(
    rows: CountHistogram, columns: CountHistogram, cells: CountHistogram, estimator: str
) -> float:
    """Return H(X) + H(Y) − H(X,Y) from the histograms of a table's marginals and cells."""
    estimate_entropy = ENTROPY_ESTIMATORS[estimator]
    information = estimate_entropy(rows) + estimate_entropy(columns) - estimate_entropy(cells)
    if estimator == "shuffle":
        terms = compute_permutation_terms(rows.counts, columns.counts, columns.multiplicities)
        information -= rows.multiplicities @ terms
    return float(information)


def estimate_table_information(counts: Any, estimator: str) -> float:
    """Return the estimate for a validated CSR table, whose cells must be integer counts."""
    if estimator not in ENTROPY_ESTIMATORS:
        raise ValueError(f"estimator must be one of {list(ENTROPY_ESTIMATORS)}, got {estimator!r}")
    cells = counts.tocoo()
    for index in np.flatnonzero(cells.data % 1)[:1]:
        raise ValueError(
            f"estimator={estimator!r} requires integer counts, got {cells.data[index]} at row "
            f"{cells.row[index]}, column {cells.col[index]} of table"
        )
    if cells.sum() > MAX_SAMPLE_SIZE:
        raise ValueError(
            f"estimator={estimator!r} requires a table whose counts sum to at most "
            f"{MAX_SAMPLE_SIZE:,}, got {cells.sum():g}"
        )
    row_count, column_count = counts.shape
    return estimate_information(
        create_histogram(counts.sum(axis=1), row_count),
        create_histogram(counts.sum(axis=0), column_count),
        create_histogram(cells.data, float(row_count) * column_count),
        estimator,
    )
