"""Sample size planning for a planted table, before any data are collected."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, inf
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from gsib.distributions.checks import (
    expand_per_side,
    to_unmasked_array,
    validate_cluster_count,
    validate_integer,
    validate_size_pair,
)
from gsib.planning.limits import Limits
from gsib.planning.marginals import Marginal

MAX_ALPHABET_SIZE = 10**12
MAX_CLUSTERS = 1000
MAX_ZIPF_EXPONENT = 3
MIN_STRENGTH = 0.001
TARGET_RANGE = 0.01, 0.999
CURVE_POINT_COUNT = 10
MIN_SYMBOLS_PER_CLUSTER = 8  # on the larger side; the theory assumes many


class CurvePoint(NamedTuple):
    samples: int
    share: float


@dataclass(frozen=True, repr=False)
class Plan:
    """The result of `plan`: recovery starts at N = `threshold` and meets `target` at `samples`."""

    shape: tuple[int, int]
    target: float
    threshold: int
    samples: int
    limits: Limits

    def share(self, samples: float) -> float:
        """Predict the fraction of the clusters' information that a fit retains.

        Parameters
        ----------
        samples : float
            Sample size.

        Returns
        -------
        float
        """
        return self.limits.predict_information_fraction(_validate_range(samples, "samples", 0, inf))

    @cached_property
    def curve(self) -> list[CurvePoint]:
        """The learning curve, from the threshold to the target."""
        sizes = np.geomspace(self.threshold, self.samples, CURVE_POINT_COUNT).round()
        return [CurvePoint(int(n), self.share(n)) for n in np.unique(sizes)]

    def __repr__(self) -> str:
        k = self.limits.groups
        strength = self.limits.strength
        lines = [
            f"Collect about {format_approximate(self.samples)} samples to keep "
            f"{_format_percent(self.target)} of the clusters' information.",
            f"Below about {format_approximate(self.threshold)}, a fit finds nothing.",
            "",
            f"This is for {self.shape[0]:,} × {self.shape[1]:,} symbols in {k:,} clusters a side, "
            "and independent samples.",
            f"At strength {strength:g}, {_format_percent(strength + (1 - strength) / k)} of the "
            f"samples pair matching clusters, against {_format_percent(1 / k)} by chance.",
        ]
        if max(self.shape) < MIN_SYMBOLS_PER_CLUSTER * k:
            lines.append("With so few symbols per cluster, the figures are approximate.")
        lines += ["", f"{'samples':>15}  information kept"]
        lines += [f"{point.samples:>15,}  {point.share:6.1%}" for point in self.curve]
        return "\n".join(lines)


def plan(
    shape: int | tuple[int, int],
    n_clusters: int,
    strength: float,
    target: float = 0.9,
    *,
    zipf: float | tuple[float, float] = 0.0,
    margins: tuple[Any, Any] = (None, None),
) -> Plan:
    """Predict the sample size at which a fit recovers planted clusters.

    Parameters
    ----------
    shape : int or (int, int)
        Alphabet sizes of X and Y.
    n_clusters : int
        Clusters per side. They have equal mass and are matched one to one.
    strength : float
        Fraction of the samples whose clusters are forced to match; the others are independent.
    target : float
        Fraction of the true clusters' I(Tx;Ty) that the fitted clusters must retain.
    zipf : float or (float, float)
        The i-th most frequent symbol of a cluster has weight i^−zipf.
    margins : (array-like or None, array-like or None)
        A weight for each symbol of X and of Y, instead of `zipf`.

    Returns
    -------
    Plan

    Examples
    --------
    >>> plan = gsib.plan(shape=(300, 2000), n_clusters=5, strength=0.3)
    >>> plan.threshold, round(plan.samples, -3)
    (8606, 58000)
    """
    shape = validate_size_pair(shape, "shape")
    if max(shape) > MAX_ALPHABET_SIZE:
        raise ValueError(
            f"shape={shape} exceeds the limit of {MAX_ALPHABET_SIZE:,} symbols per side"
        )
    count_x, count_y = expand_per_side(n_clusters, "n_clusters")
    if count_x != count_y:
        raise ValueError(f"n_clusters must be equal on both sides, got {n_clusters!r}")
    k = validate_cluster_count(
        validate_integer(count_x, "n_clusters", 2), min(shape), max_count=MAX_CLUSTERS
    )
    strength = _validate_range(strength, "strength", MIN_STRENGTH, 1)
    target = _validate_range(target, "target", *TARGET_RANGE)
    if not (isinstance(margins, tuple | list) and len(margins) == 2):
        raise ValueError(f"margins must be a pair of weight vectors or None, got {margins!r}")
    sides = zip("XY", shape, expand_per_side(zipf, "zipf"), margins, strict=True)
    marginal_x, marginal_y = (_create_marginal(*side, cluster_count=k) for side in sides)
    limits = Limits(marginal_x, marginal_y, k, strength)
    threshold = floor(limits.threshold + 1e-6)
    return Plan(shape, target, threshold, ceil(limits.find_planned_sample_size(target)), limits)


def format_approximate(n: float) -> str:
    """Format `n` with two significant figures."""
    return f"{float(f'{n:.2g}'):,.0f}"


def _format_percent(fraction: float) -> str:
    return f"{100 * fraction:.3g}%"


def _validate_range(value: Any, name: str, low: float, high: float) -> float:
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, got {value!r}")
    return float(value)


def _create_marginal(
    side: str, size: int, exponent: Any, weights: Any, cluster_count: int
) -> Marginal:
    exponent = _validate_range(exponent, "zipf", 0, MAX_ZIPF_EXPONENT)
    if weights is None:
        return Marginal.from_zipf(size, cluster_count, exponent)
    name = f"margins for {side}"
    if exponent:
        raise ValueError(f"set zipf or {name}, not both; got zipf={exponent:g}")
    weights = to_unmasked_array(weights, name)
    if weights.shape != (size,) or weights.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must hold {size:,} numbers, got shape {weights.shape}, dtype {weights.dtype}"
        )
    is_valid = np.isfinite(weights) & (weights >= 0)
    if not is_valid.all():
        index = is_valid.argmin()
        raise ValueError(
            f"{name} must be finite and non-negative, got {weights[index]} at index {index}"
        )
    if (positive_count := np.count_nonzero(weights)) < cluster_count:
        raise ValueError(
            f"{name} must have at least {cluster_count} positive weights, got {positive_count}"
        )
    return Marginal.from_weights(weights.astype(float))
