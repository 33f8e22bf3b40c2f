"""Bias, variance and RMS error of a plug-in statistic, from theory."""

from collections.abc import Callable
from functools import cache
from math import log, sqrt

import numpy as np

from gsib.compiling import compile_kernel
from gsib.distributions.checks import FloatArray, validate_integer
from gsib.distributions.joint import to_dense
from gsib.estimation.overlaps import compute_overlaps
from gsib.information.compression import Compression, validate_compression
from gsib.information.statistics import H, Statistic

STEPS_PER_OCTAVE = 8  # in the histogram of the cells' expected counts
MIN_ERROR = 1e-9
MIN_SERIES_MEAN = 500  # from this expected count the series in 1/mean has eight exact digits


def bias(statistic: Statistic, pair: Compression, n: int) -> float:
    """Compute the plug-in bias to order 1/N: −Σ_A c_A (Σ_a E[k(a|x,y)²]/p(a) − 1) / 2N.

    This is Eq. 53–58 and 60 with the signs retained; k is the channel of entropy A. It requires
    every cell to be well sampled: see `min_expected_count`.

    Parameters
    ----------
    statistic : Statistic
    pair : Compression
    n : int
        Sample size.

    Returns
    -------
    float
        E[estimate] − value, in nats.

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> gsib.bias(gsib.I_TX_TY, pair, n=100)  # (K − 1)(M − 1)/2N
    0.005
    """
    p = validate_compression(pair).probabilities
    squares = _compute_mean_squares(pair)
    total = 0.0
    for term, weight in statistic.terms.items():
        is_positive = p[term] > 0
        total -= weight * ((squares[term][is_positive] / p[term][is_positive]).sum() - 1)
    return float(total) / (2 * validate_integer(n, "n"))


def exact_bias(statistic: Statistic, pair: Compression, n: int) -> float:
    """Compute the plug-in bias at any N for hard encoders, whose cell counts are binomial.

    Parameters
    ----------
    statistic : Statistic
    pair : Compression
    n : int
        Sample size.

    Returns
    -------
    float
        E[estimate] − value, in nats.

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> round(gsib.exact_bias(gsib.I_TX_TY, pair, n=100), 5)
    0.00517
    """
    if not validate_compression(pair).is_hard:
        raise ValueError("pair must have hard encoders, got a soft one. Use resample_errors.")
    return create_exact_bias_curve(statistic, pair)(validate_integer(n, "n"))


def variance(statistic: Statistic, pair: Compression, n: int) -> float:
    """Compute the plug-in variance to order 1/N.

    It is Var[g]/N, with g(x,y) = −Σ_A c_A Σ_a k(a|x,y) ln p(a) + the linear terms. For one
    information term this is Eq. 44, 63, 66 or 68; for a loss it includes their covariances.

    Parameters
    ----------
    statistic : Statistic
    pair : Compression
    n : int
        Sample size.

    Returns
    -------
    float
        Variance in nats².

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> round(gsib.variance(gsib.I_TX_TY, pair, n=100), 5)
    0.00307
    """
    q, r = to_dense(validate_compression(pair).encoder_x), to_dense(pair.encoder_y)
    c = statistic.weights
    s = {term: c[term] * surprisal for term, surprisal in pair.surprisals.items()}
    terms_x = (
        s[H.X]
        + q @ s[H.TX]
        + c[H.TX_GIVEN_X] * pair.conditional_entropies[0]
        - pair.value(statistic)
    )
    terms_y = s[H.Y] + r @ s[H.TY] + c[H.TY_GIVEN_Y] * pair.conditional_entropies[1]
    # q and r are row-stochastic: g − value = coefficients_r[x] · r[y] + q[x] · coefficients_q[y].
    coefficients_r = s[H.X_TY] + q @ s[H.TX_TY] + terms_x[:, None]
    coefficients_q = s[H.TX_Y] + terms_y[:, None]
    factors_x, factors_y = np.hstack([coefficients_r, q]), np.hstack([r, coefficients_q])
    mean_square = pair.joint.compute_mean_square(factors_x, factors_y)
    tolerance = 1e-14 * (np.abs(c) @ pair.entropies) ** 2
    return (mean_square if mean_square > tolerance else 0.0) / validate_integer(n, "n")


def create_second_order_variance_curve(
    statistic: Statistic, compression: Compression
) -> Callable[[int], float]:
    """Return the χ² term of the variance as a function of N, after Eq. 67:

        ½ Σ_AB c_A c_B Σ_ab Cov[k(a|·), k(b|·)]² / (p(a) p(b) N²).

    Undersampled cells are down-weighted.
    """
    overlaps = compute_overlaps(compression, list(statistic.terms))
    squares = _compute_mean_squares(compression)
    fraction_curves = [
        _create_sampled_fraction_curve(compression.probabilities[term], squares[term])
        for term in statistic.terms
    ]

    def compute_variance(n: int) -> float:
        weights = np.sqrt([fraction_curve(n) for fraction_curve in fraction_curves]) * list(
            statistic.terms.values()
        )
        total = weights @ overlaps @ weights
        tolerance = 1e-13 * abs(weights) @ (abs(overlaps) + 1) @ abs(weights)
        return float(total) / (2 * n**2) if total > tolerance else 0.0

    return compute_variance


def rms_error(statistic: Statistic, pair: Compression, n: int) -> float:
    """Compute the plug-in RMS error √(bias² + variance) (Eq. 35).

    The bias is exact for hard encoders. The variance includes the χ² term of order 1/N², which
    dominates where `variance` vanishes: at independence, or if all surprisals are equal.

    Parameters
    ----------
    statistic : Statistic
    pair : Compression
    n : int
        Sample size.

    Returns
    -------
    float
        Error in nats.

    Examples
    --------
    >>> pair = gsib.Compression(np.eye(2), [0, 1], [0, 1])
    >>> round(gsib.rms_error(gsib.two_gib_loss(), pair, n=100), 4)
    0.0173
    """
    return _create_rms_curve(statistic, pair)(validate_integer(n, "n"))


def samples_needed(statistic: Statistic, pair: Compression, error: float) -> int:
    """Find the sample size at which the plug-in estimator's `rms_error` falls to `error`.

    Parameters
    ----------
    statistic : Statistic
    pair : Compression
    error : float
        Target RMS error in nats, at least 1e-9.

    Returns
    -------
    int
        Sample size, to within one sample or one part in a million.

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> gsib.samples_needed(gsib.I_TX_TY, pair, error=0.05)
    127
    """
    if not error >= MIN_ERROR:
        raise ValueError(f"error must be at least {MIN_ERROR} nats, got {error!r}")
    compute_rms = cache(_create_rms_curve(statistic, pair))
    # The search is over integers, and starts coarse because the error is not monotonic at small N.
    low, high = 0, 1
    while compute_rms(high) > error:
        low, high = high, 16 * high
    while high - low > max(1, high // 10**6):
        # The error is nearly a power law in N, so log-log interpolation converges quickly.
        fraction = log(compute_rms(low) / error) / log(compute_rms(low) / compute_rms(high))
        candidate_size = round(low * (high / low) ** min(max(fraction, 0.05), 0.95))
        candidate_size = min(max(candidate_size, low + 1), high - 1)
        low, high = (
            (candidate_size, high) if compute_rms(candidate_size) > error else (low, candidate_size)
        )
    return high


def min_expected_count(statistic: Statistic, pair: Compression, n: int) -> float:
    """Compute N times the smallest non-zero probability in the statistic's entropies.

    Parameters
    ----------
    statistic : Statistic
    pair : Compression
    n : int
        Sample size.

    Returns
    -------
    float
        The leading-order formulas are accurate from a value of about 10.

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> round(gsib.min_expected_count(gsib.I_TX_TY, pair, n=100), 1)
    10.0
    """
    cells = (validate_compression(pair).probabilities[term] for term in statistic.terms)
    return validate_integer(n, "n") * float(min((p[p > 0].min() for p in cells), default=1))


def _create_rms_curve(statistic: Statistic, compression: Compression) -> Callable[[int], float]:
    first_order = variance(statistic, compression, 1)
    second_order = create_second_order_variance_curve(statistic, compression)
    if compression.is_hard:
        bias_curve = create_exact_bias_curve(statistic, compression)
        return lambda n: sqrt(bias_curve(n) ** 2 + first_order / n + second_order(n))
    bias_coefficient = bias(statistic, compression, 1)
    return lambda n: sqrt((bias_coefficient / n) ** 2 + first_order / n + second_order(n))


def create_exact_bias_curve(
    statistic: Statistic, compression: Compression
) -> Callable[[int], float]:
    """Return `exact_bias` as a function of N. Cells of equal probability are evaluated once."""
    terms = [
        (weight, *np.unique(compression.probabilities[term], return_counts=True))
        for term, weight in statistic.terms.items()
    ]
    return lambda n: float(
        sum(
            weight * (_compute_entropy_biases(p, float(n)) @ multiplicities)
            for weight, p, multiplicities in terms
        )
    )


def _compute_mean_squares(compression: Compression) -> dict[H, FloatArray]:
    """Return E[k(a|x,y)²] in each cell of each entropy, which is p(a) under hard encoders."""
    if compression.is_hard:
        return compression.probabilities
    return compression.compute_marginals(compression.encoder_x**2, compression.encoder_y**2)


def _create_sampled_fraction_curve(p: FloatArray, squares: FloatArray) -> Callable[[int], float]:
    """Return the fraction of an entropy's cells that contribute to its χ², as a function of N.

    A cell's effective count is λ = N p²/E[k²]. Its weight is 1 for large λ, and (2 λ ln 2)² for
    small λ, from the samples that contain it twice.
    """
    p, squares = p[squares > 0], squares[squares > 0]
    steps = np.rint(-STEPS_PER_OCTAVE * (2 * np.log2(p) - np.log2(squares))).astype(np.int64)
    cells = np.bincount(steps, squares / p)
    rates = 2 * log(2) * 2.0 ** (-np.arange(len(cells)) / STEPS_PER_OCTAVE)
    return lambda n: float(np.average(-np.expm1(-((float(n) * rates) ** 2)), weights=cells))


@compile_kernel()
def _compute_entropy_biases(probabilities: FloatArray, n: float) -> FloatArray:
    """Return E[−p̂ ln p̂] + p ln p for binomial p̂, as −E[p̂ ln(p̂/p) − p̂ + p] to avoid cancellation."""
    biases = np.zeros(len(probabilities))
    for cell, p in enumerate(probabilities):
        mean = n * p
        if mean > MIN_SERIES_MEAN:
            biases[cell] = -(1 - p) / (2 * n) * (1 + (1 + p) / (6 * mean) + 1 / (6 * mean**2))
        elif 0 < p < 1:
            mode = min(np.floor((n + 1) * p), n)
            odds = p / (1 - p)
            mass = total = 0.0
            for step in (1, -1):
                k = mode
                weight = 1.0
                while weight > 1e-17 * min(mean, 1.0):
                    if step == 1 or k != mode:
                        divergence = k * log(k / mean) if k else 0.0
                        mass += weight
                        total += weight * (divergence - k + mean)
                    weight *= odds * (n - k) / (k + 1) if step == 1 else k / odds / (n - k + 1)
                    k += step
            biases[cell] = -total / mass / n
    return biases
