"""Monte Carlo summaries, each with its standard error."""

import numpy as np

from common.estimates import ROUNDING_TOLERANCE, Estimate, estimate_mean, estimate_rms
from gsib.distributions.checks import FloatArray


def summarise_errors(
    raw_errors: FloatArray, controlled_errors: FloatArray, delta: float
) -> dict[str, float]:
    """Estimate the bias, standard deviation, RMS error and 1 − δ quantile of |error|."""
    if abs(raw_errors).max() < ROUNDING_TOLERANCE:
        raw_errors = controlled_errors = np.zeros_like(raw_errors)
    replicate_count = len(raw_errors)
    rank_error = np.sqrt(delta * (1 - delta) / replicate_count)
    levels = np.clip(1 - delta + 2 * rank_error * np.array([-1, 0, 1]), 0, 1)
    low, quantile, high = np.quantile(abs(raw_errors), levels)
    summaries = {
        "bias": estimate_mean(controlled_errors),
        "spread": estimate_rms(
            (raw_errors - raw_errors.mean()) ** 2 * replicate_count / (replicate_count - 1)
        ),
        "rms": estimate_rms(raw_errors**2),
        "quantile": Estimate(quantile, (high - low) / 4, np.inf),
    }
    columns: dict[str, float] = {}
    for name, estimate in summaries.items():
        columns |= estimate.to_simulation_columns(name)
    return columns


def estimate_error_ratios(simultaneous: FloatArray, independent: FloatArray) -> dict[str, float]:
    """Estimate the ratios, independent to simultaneous, of the RMS error and standard deviation.

    Both losses come from the same samples, so the standard errors are paired (delta method).
    """
    errors = np.stack([simultaneous, independent])
    centred_errors = errors - errors.mean(axis=1, keepdims=True)
    columns: dict[str, float] = {}
    for name, squares in (("rms_ratio", errors**2), ("spread_ratio", centred_errors**2)):
        denominator, numerator = squares.mean(axis=1)
        if denominator > ROUNDING_TOLERANCE**2 and numerator > ROUNDING_TOLERANCE**2:
            ratio = np.sqrt(numerator / denominator)
            relative_error = (
                estimate_mean(squares[1] / numerator - squares[0] / denominator).error / 2
            )
            columns |= {name: ratio, f"{name}_se": ratio * relative_error}
        else:
            columns |= {name: np.nan, f"{name}_se": np.nan}
    return columns
