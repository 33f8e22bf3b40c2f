"""A compact histogram of one side's marginal distribution."""

from typing import Any, NamedTuple

import numpy as np

from gsib.distributions.checks import FloatArray

BINS_PER_DOUBLING = 2
RANK_INTERVAL_COUNT = 400  # a Zipf distribution is summed in this many geometric rank intervals
MIN_RELATIVE_PROBABILITY = (
    2.0**-60
)  # relative to the most probable symbol; smaller values are clipped


class Marginal(NamedTuple):
    """The symbols of probability `probability[i]` have total mass `mass[i]`."""

    probability: FloatArray
    mass: FloatArray

    @classmethod
    def from_masses(cls, probability: Any, mass: Any) -> Marginal:
        """Bin symbols of similar probability, preserving the effective size."""
        probability, mass = np.asarray(probability, float), np.asarray(mass, float)
        probability = np.maximum(probability, MIN_RELATIVE_PROBABILITY * probability.max())
        bin_indices = np.floor(BINS_PER_DOUBLING * np.log2(probability.max() / probability)).astype(
            int
        )
        bin_masses = np.bincount(bin_indices, mass)
        is_occupied = bin_masses > 0
        means = np.bincount(bin_indices, mass * probability)[is_occupied] / bin_masses[is_occupied]
        return cls(means, bin_masses[is_occupied] / bin_masses.sum())

    @classmethod
    def from_weights(cls, weights: FloatArray) -> Marginal:
        """Create the marginal from an unnormalised weight for each symbol."""
        scaled_weights = weights / weights.max()
        return cls.from_masses(scaled_weights / scaled_weights.sum(), scaled_weights)

    @classmethod
    def from_zipf(cls, size: int, group_count: int, exponent: float) -> Marginal:
        """Create the marginal in which the i-th symbol of each class has weight i^−exponent."""
        end = size / group_count + 1
        edges = np.unique(np.r_[np.floor(np.geomspace(1, end, RANK_INTERVAL_COUNT)[:-1]), end])
        widths = np.diff(edges)
        weights = (edges[:-1] + np.maximum(widths - 1, 0) / 2) ** -exponent
        return cls.from_masses(weights / (group_count * widths @ weights), widths * weights)

    @property
    def effective_size(self) -> float:
        """1 / Σ p(x)²: the number of symbols, if they are equally likely."""
        return float(1 / (self.mass @ self.probability))
