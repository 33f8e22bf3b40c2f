"""Monte Carlo estimates with their errors, and 95% intervals from Student's t."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc, betaincinv, stdtrit

from gsib.distributions.checks import FloatArray

ROUNDING_TOLERANCE = 1e-11  # nats; smaller errors differ between processors


class Estimate(NamedTuple):
    value: float
    error: float
    degrees_of_freedom: float  # of the standard error

    def to_error_columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_se": self.error}

    def to_simulation_columns(self, name: str) -> dict[str, float]:
        """Return the columns `_mc` and `_se`, for a value that is tabulated beside a formula."""
        return {f"{name}_mc": self.value, f"{name}_se": self.error}

    def to_interval_columns(self, name: str, transform: Any = float) -> dict[str, float]:
        half_width = stdtrit(self.degrees_of_freedom, 0.975) * self.error
        offsets = {name: 0, f"{name}_low": -half_width, f"{name}_high": half_width}
        return {column: transform(self.value + offset) for column, offset in offsets.items()}


def estimate_mean(replicates: Any) -> Estimate:
    values = np.asarray(replicates, float)
    return Estimate(values.mean(), values.std(ddof=1) / np.sqrt(len(values)), len(values) - 1)


def estimate_rms(squares: FloatArray) -> Estimate:
    """Estimate an RMS error from the squared errors of the replicates."""
    mean_square = estimate_mean(squares)
    rms = float(np.sqrt(mean_square.value))
    return Estimate(
        rms, mean_square.error / (2 * rms) if rms else 0.0, mean_square.degrees_of_freedom
    )


def compute_jackknife_estimate(values: FloatArray) -> Estimate:
    """Estimate from jackknife `values`: the full-sample statistic, then each leave-one-out one."""
    count = len(values) - 1
    error = values[1:].std() * np.sqrt(count - 1)
    return Estimate(values[0] if np.isfinite(error) else np.nan, error, count - 1)


def estimate_exponent(
    sizes: Sequence[int], logs: Sequence[Estimate], min_size_count: int = 3
) -> Estimate:
    """Fit the slope of independent estimates against ln size; NaN below `min_size_count` sizes.

    The error is propagated from the estimates, with Welch–Satterthwaite degrees of freedom.
    """
    if len(sizes) < min_size_count:
        return Estimate(np.nan, np.nan, np.nan)
    values, errors, degrees = np.array(logs).T
    centred_log_sizes = np.log(sizes) - np.log(sizes).mean()
    weights = centred_log_sizes / (centred_log_sizes @ centred_log_sizes)
    variances = (weights * errors) ** 2
    welch_denominator = (variances**2 / degrees).sum()
    degrees_of_freedom = variances.sum() ** 2 / welch_denominator if welch_denominator else np.inf
    return Estimate(weights @ values, np.sqrt(variances.sum()), degrees_of_freedom)


def to_log_estimates(values: Any, errors: Any = 0.0) -> list[Estimate]:
    """Return ln |value| with its standard error for each value, for `estimate_exponent`."""
    sizes = np.abs(np.asarray(values, float))
    relative_errors = np.asarray(errors, float) / sizes
    return [Estimate(*pair, np.inf) for pair in zip(np.log(sizes), relative_errors, strict=True)]


def compute_binomial_interval(event_count: float, trial_count: int) -> tuple[float, float]:
    """Return the Clopper–Pearson 95% interval of a binomial proportion.

    `event_count` is fractional where ties share an event, which SciPy's `binomtest` rejects.
    """
    other_count = trial_count - event_count
    low = betaincinv(event_count, other_count + 1, 0.025) if event_count > 0 else 0.0
    high = betaincinv(event_count + 1, other_count, 0.975) if other_count > 0 else 1.0
    return float(low), float(high)


def is_excess_significant(
    event_count: Any, trial_count: Any, null_probability: Any, level: float
) -> Any:
    """Test each count against `null_probability`, one-sided, at the Bonferroni `level`."""
    return bdtrc(event_count - 1, trial_count, null_probability) < level / max(len(event_count), 1)
