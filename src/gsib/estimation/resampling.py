"""Monte Carlo replicates of plug-in statistics."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gsib.distributions.checks import FloatArray, Seed
from gsib.estimation.sampled_entropies import simulate_entropies
from gsib.information.compression import Compression
from gsib.information.statistics import Statistic


class Errors(NamedTuple):
    """Estimate − value, as replicates × statistics."""

    raw: FloatArray  # for RMS errors and quantiles
    controlled: FloatArray  # the same mean with a far smaller variance: for the bias only


def resample(
    statistics: Statistic | Sequence[Statistic],
    pair: Compression,
    n: int,
    replicates: int = 1000,
    seed: Seed = 0,
) -> FloatArray:
    """Simulate plug-in estimates.

    Parameters
    ----------
    statistics : Statistic or sequence of Statistic
    pair : Compression
    n : int
        Sample size.
    replicates : int
        Number of samples.
    seed : int, Generator or None

    Returns
    -------
    ndarray of shape (replicates, n_statistics)
        The estimates of one row come from the same sample.

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> gsib.resample([gsib.I_TX_TY, gsib.I_TX_X], pair, n=100, replicates=500).shape
    (500, 2)
    """
    entropies, _ = simulate_entropies(pair, n, replicates, seed, use_control_variate=False)
    return np.stack(
        [statistic.combine(entropies) for statistic in _to_statistic_list(statistics)], axis=1
    )


def resample_errors(
    statistics: Statistic | Sequence[Statistic],
    pair: Compression,
    n: int,
    replicates: int = 1000,
    seed: Seed = 0,
) -> Errors:
    """Simulate the errors of plug-in estimates, with and without a control variate.

    The control variate Σ (p̂ − p) g is the zero-mean part of the error that is linear in p̂
    (Eq. 38).

    Parameters
    ----------
    statistics, pair, n, replicates, seed
        As in `resample`.

    Returns
    -------
    Errors
        `raw` and `controlled`, each of shape (replicates, n_statistics).

    Examples
    --------
    >>> pair = gsib.Compression([[4, 1], [1, 4]], [0, 1], [0, 1])
    >>> errors = gsib.resample_errors(gsib.I_TX_TY, pair, n=100)
    >>> round(float(errors.controlled.mean()), 3)  # the bias
    0.005
    """
    entropies, cross_entropies = simulate_entropies(
        pair, n, replicates, seed, use_control_variate=True
    )
    weights = np.array([statistic.weights for statistic in _to_statistic_list(statistics)]).T
    return Errors((entropies - pair.entropies) @ weights, (entropies - cross_entropies) @ weights)


def _to_statistic_list(statistics: Statistic | Sequence[Statistic]) -> list[Statistic]:
    statistic_list = [statistics] if isinstance(statistics, Statistic) else list(statistics)
    if not statistic_list or not all(
        isinstance(statistic, Statistic) for statistic in statistic_list
    ):
        raise ValueError(f"statistics must be a list such as [gsib.I_TX_TY], got {statistics!r}")
    return statistic_list
