"""The limits of fitting unconstrained encoders to a planted table with large alphabets.

Each side has k latent classes of equal mass, and p(x,y) = p(x) p(y) (1 − s + s k δ), where δ is 1
for symbols of matching classes and s is the strength. The *information fraction* is the population
I(Tx;Ty) of labels fitted to N samples, divided by that of the latent classes.
"""

from dataclasses import dataclass
from math import ceil, log, log1p, log2, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from gsib.distributions.checks import FloatArray
from gsib.planning.marginals import Marginal
from gsib.planning.roots import find_root

MAX_ERROR_EXPONENT = 12  # counts are capped where the misassignment probability falls below e^−12
TRUNCATION_SIGMAS = 6
COUNT_GRID_SIZE = 128  # a longer range of counts is summed with a stride
SCORE_STEP = 0.5  # of the grid of log-likelihoods, in nats
MAX_STRENGTH = 1 - 1e-4  # a strength of 1 has infinite likelihood ratios
CONVERGENCE_TOLERANCE = 1e-4  # the relative change at which density evolution stops
MAX_SWEEPS = 300


class LabelAccuracy(NamedTuple):
    """The accuracy of one side's labels, from 0 for random labels to 1 for the true ones.

    Both fields are (a − 1/k) / (1 − 1/k), where a is the probability that an observation's symbol
    has the correct label: the posterior mode for `reliability`, a posterior draw for `overlap`.
    """

    reliability: float
    overlap: float


ORACLE_ACCURACY = LabelAccuracy(1.0, 1.0)
INITIAL_ACCURACY = LabelAccuracy(0.1, 0.01)


@dataclass(frozen=True)
class Limits:
    """The threshold and two learning curves of one planted table, with no simulation."""

    marginal_x: Marginal
    marginal_y: Marginal
    groups: int
    strength: float

    @property
    def threshold(self) -> float:
        """The Kesten–Stigum threshold N = √(|X| |Y|) / s², with effective alphabet sizes."""
        cell_count = self.marginal_x.effective_size * self.marginal_y.effective_size
        return sqrt(cell_count) / self.strength**2

    @property
    def attainable(self) -> float:
        """I(Tx;Ty) of the latent classes, in nats."""
        return compute_planted_information(self.groups, self.strength)

    def oracle_share(self, n: float) -> float:
        """Compute the information fraction of an oracle that knows the other side's classes.

        Parameters
        ----------
        n : float
            Sample size.

        Returns
        -------
        float
        """
        accuracy_x, accuracy_y = (
            self._update_accuracy(marginal, n, ORACLE_ACCURACY)
            for marginal in (self.marginal_x, self.marginal_y)
        )
        return self.compute_information_fraction(accuracy_x.reliability, accuracy_y.reliability)

    def predict_information_fraction(self, n: float) -> float:
        """Return the fraction at density evolution's fixed point, slightly below `bayes_share`."""
        accuracy_x, accuracy_y = self.run_density_evolution(n)
        return self.compute_information_fraction(accuracy_x.reliability, accuracy_y.reliability)

    def run_density_evolution(self, n: float) -> tuple[LabelAccuracy, LabelAccuracy]:
        """Iterate the density evolution of two moments, alternating sides, to its fixed point."""
        if n <= self.threshold:
            return LabelAccuracy(0.0, 0.0), LabelAccuracy(0.0, 0.0)
        accuracy_y = INITIAL_ACCURACY
        for _ in range(MAX_SWEEPS):
            accuracy_x = self._update_accuracy(self.marginal_x, n, accuracy_y)
            previous_accuracy = accuracy_y
            accuracy_y = self._update_accuracy(self.marginal_y, n, accuracy_x)
            if (
                abs(accuracy_y.overlap - previous_accuracy.overlap)
                <= CONVERGENCE_TOLERANCE * previous_accuracy.overlap
            ):
                break
        return accuracy_x, accuracy_y

    def find_oracle_sample_size(self, target: float) -> float:
        """Return the N at which `oracle_share` reaches `target`."""
        return find_root(self.oracle_share, target, self.threshold)

    def find_planned_sample_size(self, target: float) -> float:
        """Return the N at which `predict_information_fraction` reaches `target`."""
        initial_guess = max(self.find_oracle_sample_size(target), self.threshold)
        return find_root(self.predict_information_fraction, target, initial_guess)

    def compute_information_fraction(self, reliability_x: float, reliability_y: float) -> float:
        """Return the fraction for fitted labels, which form a table of strength s r_x r_y."""
        strength = self.strength * reliability_x * reliability_y
        return compute_planted_information(self.groups, strength) / self.attainable

    def _update_accuracy(
        self, marginal: Marginal, n: float, other_accuracy: LabelAccuracy
    ) -> LabelAccuracy:
        """Return one side's accuracy from `n` samples, given the other side's accuracy.

        The other side's messages are replaced by the simplest ones with the same two moments: some
        are uninformative, and the rest name one class with a common confidence. A symbol's counts
        by named class are then independent Poisson variables. For the oracle this is exact.
        """
        k = self.groups
        confidence = min(other_accuracy.overlap / other_accuracy.reliability, 1)
        strength = min(self.strength * confidence, MAX_STRENGTH)
        p_mismatch, p_match = (1 - strength) / k, (1 - strength) / k + strength
        counts = n * marginal.probability * min(other_accuracy.reliability / confidence, 1)
        max_count = (MAX_ERROR_EXPONENT + log(k)) / (
            sqrt(p_match) - sqrt(p_mismatch)
        ) ** 2  # Chernoff bound
        counts, bins = np.unique(np.minimum(counts, max_count), return_inverse=True)
        means = counts[:, None] * p_match, counts[:, None] * p_mismatch
        accuracies = _compute_mode_accuracy(*means, k), _compute_posterior_accuracy(*means, k)
        return LabelAccuracy(
            *(float(k * marginal.mass @ a[bins] - 1) / (k - 1) for a in accuracies)
        )


def compute_planted_information(groups: int, strength: float) -> float:
    """Return the information between the latent classes of a planted table, in nats."""
    match_probability = strength + (1 - strength) / groups
    return float(
        match_probability * log1p((groups - 1) * strength)
        + xlog1py(1 - match_probability, -strength)
    )


def _compute_mode_accuracy(true_mean: FloatArray, other_mean: FloatArray, k: int) -> FloatArray:
    """Return the probability that Poisson(true_mean) exceeds k − 1 draws of Poisson(other_mean).

    Ties are broken at random: with P and F the other classes' PMF and CDF, a count c is selected
    with probability [F(c)^k − F(c − 1)^k] / (k P(c)). The means are column vectors.
    """
    min_count = np.floor(np.maximum(other_mean - TRUNCATION_SIGMAS * np.sqrt(other_mean), 0))
    max_count = true_mean + TRUNCATION_SIGMAS * (np.sqrt(true_mean) + 1)
    counts = min_count + np.ceil((max_count - min_count) / COUNT_GRID_SIZE) * np.arange(
        COUNT_GRID_SIZE
    )
    log_factorials = gammaln(counts + 1)
    true_pmf, other_pmf = (
        np.exp(xlogy(counts, mean) - mean - log_factorials) for mean in (true_mean, other_mean)
    )
    true_pmf, other_pmf = (mass / mass.sum(axis=1, keepdims=True) for mass in (true_pmf, other_pmf))
    other_cdf = other_pmf.cumsum(axis=1)
    tie_probability = np.clip(other_pmf / np.maximum(other_cdf, 1e-300), 1e-300, 1 - 1e-16)
    win_probability = (
        other_cdf ** (k - 1) * -np.expm1(k * np.log1p(-tie_probability)) / (k * tie_probability)
    )
    return (true_pmf * win_probability).sum(axis=1)


def _compute_posterior_accuracy(
    true_mean: FloatArray, other_mean: FloatArray, k: int
) -> FloatArray:
    """Return the mean posterior probability of the true class, given k Poisson counts.

    A class's log-likelihood is its count times ln(true_mean/other_mean). The argmax after adding
    Gumbel variables is a posterior draw. The sums are smooth, so their densities follow from their
    characteristic functions on a short grid, however large the counts.
    """
    weight = log(true_mean[-1, 0] / other_mean[-1, 0])
    min_score = -TRUNCATION_SIGMAS * weight * sqrt(other_mean.max()) - 8
    max_score = (
        weight * ((true_mean - other_mean).max() + TRUNCATION_SIGMAS * sqrt(true_mean.max() + 1))
        + 16
        + log(k)
    )
    size = 2 ** ceil(log2((max_score - min_score) / SCORE_STEP))
    decay = np.exp(-np.maximum(min_score + SCORE_STEP * np.arange(size), -50))
    gumbel = np.exp(-decay)
    phase = -2j * np.pi * weight * np.fft.rfftfreq(size, SCORE_STEP)

    def add_poisson_score(masses: FloatArray, mean: FloatArray) -> FloatArray:
        return np.fft.irfft(
            np.fft.rfft(masses) * np.exp(mean * np.expm1(phase) - other_mean * phase)
        )

    true_pmf = add_poisson_score(SCORE_STEP * decay * gumbel, true_mean)
    other_cdf = add_poisson_score(np.diff(gumbel, prepend=0), other_mean).cumsum(axis=1)
    return (true_pmf * other_cdf.clip(0, 1) ** (k - 1)).sum(axis=1) / true_pmf.sum(axis=1)
