"""Errors from the cardinalities alone: the paper's bounds and formulas, and a tighter bound.

Like the paper, the `paper_` functions bound a sum of information terms by the sum of the terms'
absolute values.
"""

from math import hypot, log, log1p, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from gsib.distributions.checks import validate_fraction, validate_integer, validate_size_pair
from gsib.information.statistics import H, Statistic

SizePair = tuple[int, int]


def paper_deviation(statistic: Statistic, clusters: SizePair, n: int, delta: float = 0.05) -> float:
    """Bound |estimate − its mean| by Eq. 23–25, the first term of Eq. 32.

    Parameters
    ----------
    statistic : Statistic
    clusters : (int, int)
        (K, M).
    n : int
        Sample size.
    delta : float
        Failure probability.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> round(gsib.bounds.paper_deviation(gsib.I_TX_TY, (2, 2), n=10_000), 3)
    1.001
    """
    terms = _TermWeights.from_statistic(statistic)
    n = validate_integer(n, "n")
    k, m = validate_size_pair(clusters, "clusters")
    cell_count = terms.cost_x * k + terms.cost_y * m + terms.tx_ty * (k + m + k * m)
    cell_count += terms.tx_y * (3 * k + 2) + terms.ty_x * (3 * m + 2)
    sensitivity = cell_count * log(n) + terms.alpha_x * log(k) + terms.alpha_y * log(m)
    return sensitivity * sqrt(_compute_log_inverse_risk(delta) / (2 * n))


def paper_bias(statistic: Statistic, shape: SizePair, clusters: SizePair, n: int) -> float:
    """Bound |bias| to order 1/N by Eq. 39–43, 59 and 60. Eq. 26–28 give twice this value.

    Parameters
    ----------
    statistic : Statistic
    shape, clusters : (int, int)
        (|X|, |Y|) and (K, M).
    n : int
        Sample size.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> gsib.bounds.paper_bias(gsib.I_TX_TY, (64, 64), (2, 2), n=10_000)
    0.00025
    """
    terms = _TermWeights.from_statistic(statistic)
    k, m = validate_size_pair(clusters, "clusters")
    size_x, size_y = validate_size_pair(shape, "shape")
    cell_count = (
        terms.cost_x * (k - 1) + terms.cost_y * (m - 1) + terms.tx_ty * ((k + 1) * (m + 1) - 4)
    )
    cell_count += terms.tx_y * ((k + 1) * (size_y + 1) - 4) + terms.ty_x * (
        (m + 1) * (size_x + 1) - 4
    )
    return cell_count / (2 * validate_integer(n, "n"))


def paper_bound(
    statistic: Statistic, shape: SizePair, clusters: SizePair, n: int, delta: float = 0.05
) -> float:
    """Bound |estimate − value| by Eq. 29–34.

    Parameters
    ----------
    statistic : Statistic
    shape, clusters : (int, int)
        (|X|, |Y|) and (K, M).
    n : int
        Sample size.
    delta : float
        Failure probability.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> round(gsib.bounds.paper_bound(gsib.gsib_loss(1, 5), (64, 64), (8, 8), n=10_000), 2)
    52.13
    """
    deviation = paper_deviation(statistic, clusters, n, delta)
    return deviation + 2 * paper_bias(statistic, shape, clusters, n)


def paper_spread(statistic: Statistic, clusters: SizePair, n: int) -> float:
    """Compute the claimed bound ln|T|/√N on each term's standard deviation (Eq. 46, 65, 69).

    Parameters
    ----------
    statistic : Statistic
    clusters : (int, int)
        (K, M).
    n : int
        Sample size.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> round(gsib.bounds.paper_spread(gsib.I_TX_TY, (2, 2), n=100), 4)
    0.0693
    """
    terms = _TermWeights.from_statistic(statistic)
    k, m = validate_size_pair(clusters, "clusters")
    log_terms = (terms.cost_x + terms.tx_y) * log(k) + (terms.cost_y + terms.ty_x) * log(m)
    return (log_terms + terms.tx_ty * log(min(k, m))) / sqrt(validate_integer(n, "n"))


def paper_rms(statistic: Statistic, shape: SizePair, clusters: SizePair, n: int) -> float:
    """Compute the RMS error of Eq. 35 from `paper_bias` and `paper_spread`.

    Parameters
    ----------
    statistic : Statistic
    shape, clusters : (int, int)
        (|X|, |Y|) and (K, M).
    n : int
        Sample size.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> round(gsib.bounds.paper_rms(gsib.I_TX_TY, (64, 64), (2, 2), n=100), 4)
    0.0737
    """
    return hypot(paper_bias(statistic, shape, clusters, n), paper_spread(statistic, clusters, n))


def one_sample_change(statistic: Statistic, clusters: SizePair, n: int) -> float:
    """Bound the change from replacing one sample: c = a h(1/N) + linear terms / N.

    Parameters
    ----------
    statistic : Statistic
    clusters : (int, int)
        (K, M).
    n : int
        Sample size.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> round(gsib.bounds.one_sample_change(gsib.I_TX_TY, (2, 2), n=100), 3)
    0.112
    """
    c = statistic.weights
    n = validate_integer(n, "n")
    k, m = validate_size_pair(clusters, "clusters")
    a = sum(np.ptp(corners) for corners in _compute_corner_values(statistic))
    linear_x = abs(c[H.TX] + c[H.TX_TY] + c[H.TX_Y] + c[H.TX_GIVEN_X]) * log(k)
    linear_y = abs(c[H.TY] + c[H.TX_TY] + c[H.X_TY] + c[H.TY_GIVEN_Y]) * log(m)
    return float(a * (entr(1 / n) + entr(1 - 1 / n)) + (linear_x + linear_y) / n)


def tighter_bound(
    statistic: Statistic,
    shape: SizePair,
    clusters: SizePair,
    n: int,
    delta: float = 0.05,
    all_hard_encoders: bool = False,
) -> float:
    """Bound |estimate − value| by c √(N ln(2/δ)/2) + b. The supplement has the proof.

    Parameters
    ----------
    statistic : Statistic
    shape, clusters : (int, int)
        (|X|, |Y|) and (K, M).
    n : int
        Sample size.
    delta : float
        Failure probability.
    all_hard_encoders : bool
        If true, the bound holds uniformly over hard encoders, fitted ones included.

    Returns
    -------
    float
        Bound in nats.

    Examples
    --------
    >>> round(gsib.bounds.tighter_bound(gsib.gsib_loss(1, 5), (64, 64), (8, 8), n=10_000), 2)
    1.14
    """
    n = validate_integer(n, "n")
    log_inverse_risk = _compute_log_inverse_risk(delta)
    k, m = validate_size_pair(clusters, "clusters")
    size_x, size_y = validate_size_pair(shape, "shape")
    if all_hard_encoders:
        log_inverse_risk += size_x * log(k) + size_y * log(m)
    deviation = one_sample_change(statistic, clusters, n) * sqrt(n * log_inverse_risk / 2)
    parts = zip(_compute_corner_values(statistic), (k * m, k * size_y, m * size_x), strict=True)
    bias = sum(
        max(map(abs, corners)) * log1p((cell_count - 1) / n) for corners, cell_count in parts
    )
    return deviation + bias


def _compute_corner_values(statistic: Statistic) -> list[list[float]]:
    """Return the extremes of Σ c_A J_A on 0 ≤ J_marginal ≤ J_joint ≤ 1, for each joint table."""
    c = statistic.weights
    weight_tx, weight_ty = c[H.TX] * bool(c[H.TX_Y]), c[H.TY] * bool(c[H.X_TY])
    groups = (
        (c[H.TX_TY], c[H.TX] - weight_tx, c[H.TY] - weight_ty),
        (c[H.TX_Y], weight_tx, c[H.Y]),
        (c[H.X_TY], weight_ty, c[H.X]),
    )
    return [[0, joint, joint + a, joint + b, joint + a + b] for joint, a, b in groups]


def _compute_log_inverse_risk(delta: float) -> float:
    if validate_fraction(delta, "delta") == 0:
        raise ValueError(f"delta must be greater than 0, got {delta!r}")
    return log(2 / float(delta))


class _TermWeights(NamedTuple):
    """The absolute weight of each of the paper's terms in a statistic."""

    tx_ty: float
    tx_y: float
    ty_x: float
    cost_x: float
    cost_y: float
    alpha_x: float
    alpha_y: float

    @classmethod
    def from_statistic(cls, statistic: Statistic) -> _TermWeights:
        c = statistic.weights
        if not np.allclose([c[H.Y], c[H.X]], [-c[H.TX_Y], -c[H.X_TY]]):
            raise ValueError(f"statistic must be a sum of the paper's information terms, got {c}")
        costs = c[H.TX] + c[H.TX_TY] + c[H.TX_Y], c[H.TY] + c[H.TX_TY] + c[H.X_TY]
        weights = c[H.TX_TY], c[H.TX_Y], c[H.X_TY], *costs, c[H.TX_GIVEN_X], c[H.TY_GIVEN_Y]
        return cls(*map(abs, weights))
