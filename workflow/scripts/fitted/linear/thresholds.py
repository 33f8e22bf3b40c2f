"""Each method's overlap in the high-dimensional limit, with a = p/N and b = q/N.

The overlap is the squared correlation between the estimated and the true projection of X. Each
formula is negative below the method's detection threshold, where the overlap is zero.
"""

from collections.abc import Callable
from math import log, sqrt

import numpy as np
from scipy.optimize import brentq

from fitted.linear.gaussian import GaussianModel

type OverlapFormula = Callable[[GaussianModel, float], float]
MIN_SAMPLE_SIZE = 1e-6
MAX_SAMPLE_SIZE = 1e15


def predict_pca_overlap(model: GaussianModel, n: float) -> float:
    """For a signal of variance θ, the threshold is p/θ² (Baik, Ben Arous and Péché 2005)."""
    a = model.p / n
    theta = model.variance - 1
    squared_cosine = (1 - a / theta**2) / (1 + a / theta)
    return model.variance * squared_cosine / (1 + theta * max(squared_cosine, 0))


def predict_cca_overlap(model: GaussianModel, n: float) -> float:
    """The threshold solves ρ⁴ (1 − a)(1 − b) = ab (Bykhovskaya and Gorin 2023), for n > p + q."""
    a, b = model.p / n, model.q / n
    rho_squared = model.correlation**2
    margin = rho_squared**2 * (1 - a) * (1 - b) - a * b
    return margin / (abs(margin) + a * (1 - rho_squared) * (b + rho_squared * (1 - b)))


def predict_pls_overlap(model: GaussianModel, n: float) -> float:
    """For unit variances, the threshold tends to √(pq)/ρ² as ρ → 0.

    An outlying squared singular value of the sample cross-covariance is
    z(w) = (1 + aw)(1 + bw)(1 + abw)/w. The edge of the noise spectrum is the minimum of z, and the
    signal is at the w with ρ² w (1 + abw) = 1. The overlap is the derivative of ln z with respect
    to the log-variance of the signal coordinate.
    """
    a, b = model.p / n, model.q / n
    rho_squared = model.correlation**2
    w = 2 / rho_squared / (1 + sqrt(1 + 4 * a * b / rho_squared))
    margin = 1 - sum(c * w / (1 + c * w) for c in (a, b, a * b))
    return margin * (1 + b * w) * (1 + a * b * w) / (1 + 2 * a * b * w)


def predict_sample_size(
    predict_overlap: OverlapFormula, model: GaussianModel, overlap: float = 0.0
) -> float:
    """Return the N at which the prediction reaches `overlap`; for 0, the detection threshold."""
    min_size = model.p + model.q if predict_overlap is predict_cca_overlap else MIN_SAMPLE_SIZE
    log_sample_size = brentq(
        lambda log_size: predict_overlap(model, np.exp(log_size)) - overlap,
        log(min_size),
        log(MAX_SAMPLE_SIZE),
        xtol=1e-12,
    )
    return float(np.exp(log_sample_size))
