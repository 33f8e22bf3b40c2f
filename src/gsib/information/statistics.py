"""Statistics as weighted sums of nine entropies: every information term, and the losses."""

from dataclasses import dataclass
from enum import IntEnum
from math import inf

import numpy as np

from gsib.distributions.checks import (
    Alpha,
    FloatArray,
    validate_alphas,
    validate_beta,
    validate_fraction,
)

CANCELLATION_TOLERANCE = 1e-14


class H(IntEnum):
    """The entropies. The last two are linear in p(x,y), so their estimates have no bias."""

    X = 0
    Y = 1
    TX = 2
    TY = 3
    TX_TY = 4
    TX_Y = 5
    X_TY = 6
    TX_GIVEN_X = 7
    TY_GIVEN_Y = 8


@dataclass(frozen=True)
class Statistic:
    """The weighted sum Σ weights[A] H(A). Statistics can be added, subtracted and scaled.

    Parameters
    ----------
    weights : tuple of float
        One weight for each entropy, in the order of `H`.

    Examples
    --------
    >>> gap = gsib.I_TX_Y - gsib.I_TX_TY
    >>> round(gsib.Compression(np.eye(4), [0, 1, 2, 3], [0, 0, 1, 1]).value(gap), 4)
    0.6931
    """

    weights: tuple[float, ...]

    @classmethod
    def entropy(cls, term: H) -> Statistic:
        """Return the statistic that consists of one entropy."""
        return cls(tuple(float(other == term) for other in H))

    def __add__(self, other: Statistic) -> Statistic:
        return Statistic(tuple(a + b for a, b in zip(self.weights, other.weights, strict=True)))

    def __mul__(self, factor: float) -> Statistic:
        return Statistic(tuple(float(factor) * weight for weight in self.weights))

    __rmul__ = __mul__

    def __neg__(self) -> Statistic:
        return self * -1

    def __sub__(self, other: Statistic) -> Statistic:
        return self + -other

    @property
    def terms(self) -> dict[H, float]:
        """The non-zero weights of the non-linear entropies."""
        return {
            term: self.weights[term] for term in H if term < H.TX_GIVEN_X and self.weights[term]
        }

    def combine(self, entropies: FloatArray) -> FloatArray:
        """Return the weighted sum along the last axis, with rounding residue set to zero."""
        terms = entropies * self.weights
        total = terms.sum(axis=-1)
        tolerance = CANCELLATION_TOLERANCE * (abs(terms).sum(axis=-1) + np.abs(self.weights).max())
        is_zero = (abs(total) <= tolerance) | ((total < 0) & (self in INFORMATION_TERMS))
        return np.where(is_zero, 0.0, total)


def _create_information(first: H, second: H, joint: H) -> Statistic:
    """Return I(A;B) = H(A) + H(B) − H(A,B) (Eq. 1)."""
    return Statistic.entropy(first) + Statistic.entropy(second) - Statistic.entropy(joint)


def _create_cost(cluster_entropy: H, conditional_entropy: H, alpha: float) -> Statistic:
    """Return I_α(T;X) = H(T) − α H(T|X) (Eq. 3 and 8)."""
    return Statistic.entropy(cluster_entropy) - alpha * Statistic.entropy(conditional_entropy)


I_TX_TY = _create_information(H.TX, H.TY, H.TX_TY)
I_TX_Y = _create_information(H.TX, H.Y, H.TX_Y)
I_TY_X = _create_information(H.TY, H.X, H.X_TY)
I_TX_X = _create_cost(H.TX, H.TX_GIVEN_X, 1)
I_TY_Y = _create_cost(H.TY, H.TY_GIVEN_Y, 1)
INFORMATION_TERMS = I_TX_TY, I_TX_Y, I_TY_X, I_TX_X, I_TY_Y


def gib_loss(alpha: float = 1.0, beta: float = inf) -> Statistic:
    """Create the loss H(Tx) − α H(Tx|X) − β I(Tx;Y) (Eq. 3, or Eq. 2 at α = 1).

    Parameters
    ----------
    alpha : float
        Weight of the conditional entropy, in [0, 1].
    beta : float
        Weight of the relevance. At infinity the loss is −I(Tx;Y).

    Returns
    -------
    Statistic

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> round(pair.value(gsib.gib_loss(alpha=1, beta=5)), 4)
    -0.2706
    """
    cost = _create_cost(H.TX, H.TX_GIVEN_X, validate_fraction(alpha, "alpha"))
    return _create_loss(cost, beta, I_TX_Y)


def two_gib_loss(alpha: Alpha = 1.0, beta: float = inf) -> Statistic:
    """Create the sum of Eq. 3 for X against Y and for Y against X.

    Parameters
    ----------
    alpha : float or (float, float)
        Weight of the conditional entropy, in [0, 1].
    beta : float
        Weight of the relevance. At infinity the loss is −I(Tx;Y) − I(Ty;X).

    Returns
    -------
    Statistic

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> round(pair.value(gsib.two_gib_loss(alpha=1, beta=5)), 4)
    -0.5412
    """
    return _create_loss(_create_total_cost(alpha), beta, I_TX_Y + I_TY_X)


def gsib_loss(alpha: Alpha = 1.0, beta: float = inf) -> Statistic:
    """Create the loss I_αx(Tx;X) + I_αy(Ty;Y) − β I(Tx;Ty) (Eq. 7–8, or Eq. 6 at α = 1).

    Parameters
    ----------
    alpha : float or (float, float)
        Weight of the conditional entropy, in [0, 1].
    beta : float
        Weight of the relevance. At infinity the loss is −I(Tx;Ty).

    Returns
    -------
    Statistic

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> round(pair.value(gsib.gsib_loss(alpha=1, beta=10)), 4)
    -0.5412
    """
    return _create_loss(_create_total_cost(alpha), beta, I_TX_TY)


def _create_total_cost(alpha: Alpha) -> Statistic:
    alpha_x, alpha_y = validate_alphas(alpha)
    return _create_cost(H.TX, H.TX_GIVEN_X, alpha_x) + _create_cost(H.TY, H.TY_GIVEN_Y, alpha_y)


def _create_loss(cost: Statistic, beta: float, relevance: Statistic) -> Statistic:
    return -relevance if validate_beta(beta) == inf else cost - beta * relevance
