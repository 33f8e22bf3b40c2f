"""Sample complexity from paired learning curves, the ratio between methods and its exponent."""

from math import inf, nan
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.interpolate import PchipInterpolator
from scipy.special import stdtrit

from common.estimates import compute_jackknife_estimate
from gsib.distributions.checks import FloatArray

type Bound = Literal["none", "lower", "upper", "unknown"]
REFERENCE_METHOD = "simultaneous"
MIN_SIZE_COUNT = 3  # for an exponent
MIN_SIZE_SPAN = 16  # the largest size over the smallest, for an exponent to decide anything
INVERSE_BOUND: dict[Bound, Bound] = {"lower": "upper", "upper": "lower"}


class RequiredSamples(NamedTuple):
    """The jackknife values of ln N, and whether they are only a bound on it."""

    logs: FloatArray
    bound: Bound

    def divide_by(self, other: RequiredSamples) -> RequiredSamples:
        """Return the ratio to `other`, which is unknown if the two bounds conflict."""
        bounds = {self.bound, INVERSE_BOUND.get(other.bound, other.bound)} - {"none"}
        if len(bounds) > 1 or "unknown" in bounds:
            return RequiredSamples(self.logs * nan, "unknown")
        return RequiredSamples(self.logs - other.logs, bounds.pop() if bounds else "none")

    def to_columns(self, name: str) -> dict[str, float]:
        """Return the value, 95% interval and standard error. A bound's interval is one-sided."""
        estimate = compute_jackknife_estimate(self.logs)
        columns = estimate.to_interval_columns(name, np.exp)
        if self.bound == "lower":
            columns[f"{name}_high"] = inf
        if self.bound == "upper":
            columns[f"{name}_low"] = 0.0
        return columns | {f"{name}_se": columns[name] * estimate.error}


def compute_jackknife_means(scores: FloatArray) -> FloatArray:
    """Return the mean over all replicates, followed by each leave-one-out mean."""
    leave_one_out_means = (scores.sum(axis=0) - scores) / (len(scores) - 1)
    return np.concatenate([scores.mean(axis=0, keepdims=True), leave_one_out_means])


def interpolate_log_sample_size(samples: Any, scores: FloatArray, target: float) -> FloatArray:
    """Return the jackknife values of the ln N from which the mean score exceeds `target`.

    `scores` is replicates × sample sizes, and is interpolated monotonically in ln N. The result
    is NaN where the sample sizes do not bracket it.
    """
    means = compute_jackknife_means(scores)
    log_sizes = np.full(len(means), np.nan)
    for index, curve in enumerate(means - target):
        if curve.min() < 0 < curve[-1]:
            roots = PchipInterpolator(np.log(samples), curve).roots(extrapolate=False)
            log_sizes[index] = np.nanmax(roots)  # a segment equal to the target gives NaN
    return log_sizes


def estimate_required_samples(
    curve: pd.DataFrame, target: float, score: str = "share"
) -> RequiredSamples:
    """Estimate the N from which one method's mean score stays above `target`.

    Where its sample sizes do not bracket that, the result is a bound: the largest N at which the
    score is significantly below `target`, or else the smallest from which it stays above.
    """
    scores = curve.pivot(index="replicate", columns="n", values=score)
    logs = interpolate_log_sample_size(scores.columns, scores.to_numpy(), target)
    if np.isfinite(logs).all():
        return RequiredSamples(logs, "none")
    excess = scores.mean() - target
    half_width = stdtrit(len(scores) - 1, 0.975) * scores.sem()
    sizes_below = scores.columns[excess < -half_width]
    if len(sizes_below):
        return RequiredSamples(np.full_like(logs, np.log(sizes_below.max())), "lower")
    is_always_above = (excess > half_width)[::-1].cummin()
    if is_always_above.any():
        return RequiredSamples(
            np.full_like(logs, np.log(is_always_above.index[is_always_above].min())), "upper"
        )
    return RequiredSamples(logs * nan, "unknown")


def tabulate_sample_ratios(
    curves: pd.DataFrame, target: float, score: str = "share"
) -> pd.DataFrame:
    """Tabulate each baseline's sample complexity, the simultaneous method's, and their ratio.

    `curves` has the columns `arm`, `n`, `replicate` and the score. Methods may differ in their
    sample sizes, but have the same replicates, which the jackknife leaves out of all at once.
    """
    estimates = _estimate_per_method(curves, target, score)
    reference = estimates.pop(REFERENCE_METHOD)
    rows = []
    for baseline, estimate in estimates.items():
        ratio = estimate.divide_by(reference)
        rows.append(
            {"rival": baseline, "target": target, "replicates": len(estimate.logs) - 1}
            | {"bound": ratio.bound}
            | ratio.to_columns("ratio")
            | reference.to_columns("n_simultaneous")
            | estimate.to_columns("n_rival")
        )
    return pd.DataFrame(rows)


def tabulate_scaling_exponents(
    curves: pd.DataFrame, size: str, target: float, score: str = "share", span: float = inf
) -> pd.DataFrame:
    """Tabulate the exponent with which each baseline's ratio grows in the column `size`.

    `curves` is as for `tabulate_sample_ratios`, with equally many replicates at every size.
    `exponent` is that of the ratio, and `exponent_simultaneous` and `exponent_rival` those of the
    two N. They are fitted to the sizes, `smallest` to `largest`, at which the ratio is not merely
    a bound. The smallest sizes are dropped while three remain that cover a factor of `span`.
    """
    estimates_by_size = {
        value: _estimate_per_method(rows, target, score) for value, rows in curves.groupby(size)
    }
    rows = []
    for baseline in curves.arm[curves.arm != REFERENCE_METHOD].unique():
        pairs = {
            value: (estimates[baseline], estimates[REFERENCE_METHOD])
            for value, estimates in estimates_by_size.items()
            if baseline in estimates
            and estimates[baseline].bound == estimates[REFERENCE_METHOD].bound == "none"
        }
        while len(pairs) > MIN_SIZE_COUNT and max(pairs) >= span * sorted(pairs)[1]:
            del pairs[min(pairs)]
        baseline_slope, reference_slope = (
            fit_log_log_slope(list(pairs), [pair[side].logs for pair in pairs.values()])
            for side in (0, 1)
        )
        row = {"rival": baseline, "target": target, "sizes": len(pairs)}
        row |= {"smallest": min(pairs, default=nan), "largest": max(pairs, default=nan)}
        slopes = {
            "exponent": baseline_slope - reference_slope,
            "exponent_simultaneous": reference_slope,
            "exponent_rival": baseline_slope,
        }
        for name, slope in slopes.items():
            row |= compute_jackknife_estimate(slope).to_interval_columns(name)
        rows.append(row)
    return pd.DataFrame(rows)


def fit_log_log_slope(sizes: list[Any], logs: list[FloatArray]) -> FloatArray:
    """Return the jackknife values of the least-squares slope of `logs` against ln size."""
    if len(sizes) < MIN_SIZE_COUNT:
        return np.full(3, nan)
    return np.polyfit(np.log(sizes), np.array(logs), 1)[0]


def _estimate_per_method(
    curves: pd.DataFrame, target: float, score: str
) -> dict[Any, RequiredSamples]:
    return {
        method: estimate_required_samples(curve, target, score)
        for method, curve in curves.groupby("arm", sort=False)
    }
