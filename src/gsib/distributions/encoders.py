"""Fixed encoders p(t|x): a vector of integer labels, or a row-stochastic array."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from gsib.distributions.checks import (
    FloatArray,
    IntArray,
    Seed,
    to_unmasked_array,
    validate_cluster_count,
    validate_fraction,
    validate_integer,
)
from gsib.distributions.joint import Matrix, to_dense
from gsib.distributions.names import attach_symbols, get_symbols

ROW_SUM_TOLERANCE = 1e-5


def planted(positions: FloatArray, n_clusters: int) -> IntArray:
    """Create the hard encoder that divides a family's latent coordinate into equal intervals.

    Parameters
    ----------
    positions : ndarray of shape (n_symbols,)
        Latent coordinate of each symbol, in [0, 1).
    n_clusters : int
        Number of intervals.

    Returns
    -------
    ndarray of shape (n_symbols,)
        Cluster labels.

    Examples
    --------
    >>> gsib.encoders.planted(np.array([0.1, 0.4, 0.6, 0.9]), 2).tolist()
    [0, 0, 1, 1]
    """
    return (positions * validate_cluster_count(n_clusters, len(positions))).astype(np.int64)


def softened(labels: Any, softness: float | FloatArray) -> FloatArray:
    """Mix a hard encoder with the uniform one: (1 − softness) δ(t, label) + softness / K.

    Parameters
    ----------
    labels : array-like of shape (n_symbols,)
        Cluster labels.
    softness : float or ndarray of shape (n_symbols,)
        Weight of the uniform encoder, in [0, 1].

    Returns
    -------
    ndarray of shape (n_symbols, K)

    Examples
    --------
    >>> gsib.encoders.softened([0, 1], 0.5).tolist()
    [[0.75, 0.25], [0.25, 0.75]]
    """
    for extreme_value in (np.min(softness), np.max(softness)):
        validate_fraction(extreme_value, "softness")
    one_hot = to_dense(validate_encoder(labels, len(labels), "labels"))
    weight = np.reshape(softness, (-1, 1))
    return attach_symbols((1 - weight) * one_hot + weight / one_hot.shape[1], get_symbols(labels))


def random(size: int, n_clusters: int, seed: Seed = 0) -> IntArray:
    """Draw a hard encoder with clusters of equal size.

    Parameters
    ----------
    size, n_clusters : int
        Numbers of symbols and of clusters.
    seed : int, Generator or None

    Returns
    -------
    ndarray of shape (size,)
        Cluster labels.

    Examples
    --------
    >>> np.bincount(gsib.encoders.random(6, 3, seed=0)).tolist()
    [2, 2, 2]
    """
    labels = np.arange(validate_integer(size, "size")) % validate_cluster_count(n_clusters, size)
    return np.random.default_rng(seed).permutation(labels)


def uniform(size: int, n_clusters: int) -> FloatArray:
    """Create the input-independent encoder p(t|x) = 1/K.

    Parameters
    ----------
    size, n_clusters : int
        Numbers of symbols and of clusters.

    Returns
    -------
    ndarray of shape (size, n_clusters)

    Examples
    --------
    >>> gsib.encoders.uniform(3, 2).tolist()
    [[0.5, 0.5], [0.5, 0.5], [0.5, 0.5]]
    """
    shape = validate_integer(size, "size"), validate_integer(n_clusters, "n_clusters")
    return np.full(shape, 1 / n_clusters)


def encode_one_hot(labels: IntArray, cluster_count: int | None = None) -> sp.csr_array:
    """Return the sparse indicator matrix of `labels`. A negative label gives a row of zeros."""
    is_assigned = labels >= 0
    indptr = np.append(0, is_assigned.cumsum())
    shape = len(labels), labels.max() + 1 if cluster_count is None else cluster_count
    return sp.csr_array((np.ones(indptr[-1]), labels[is_assigned], indptr), shape=shape)


def validate_encoder(encoder: Any, size: int, name: str = "encoder") -> Matrix:
    """Return a copy of an encoder of `size` symbols: sparse one-hot if it is hard, else dense."""
    values = to_dense(encoder) if sp.issparse(encoder) else to_unmasked_array(encoder, name)
    if values.dtype.kind not in "biuf" or values.ndim not in (1, 2):
        raise ValueError(
            f"{name} must be a vector of integer labels or a row-stochastic array, "
            f"got dtype {values.dtype} and shape {values.shape}"
        )
    if len(values) != size:
        raise ValueError(f"{name} covers {len(values)} symbols, but the alphabet has {size}")
    if values.ndim == 1:
        return encode_one_hot(_validate_labels(values, name))
    rows = np.array(values, dtype=np.float64, order="C")
    row_sums = rows.sum(axis=1)
    is_valid = (rows >= 0).all(axis=1) & (abs(row_sums - 1) < ROW_SUM_TOLERANCE)
    if not is_valid.all():
        index = is_valid.argmin()
        raise ValueError(
            f"row {index} of {name} must hold probabilities that sum to 1, got {rows[index]}"
        )
    if np.count_nonzero(rows) == size:
        return encode_one_hot(rows.argmax(axis=1), rows.shape[1])
    return rows / row_sums[:, None]


def _validate_labels(values: Any, name: str) -> IntArray:
    is_valid = np.isfinite(values) & (values >= 0) & (values == np.floor(values))
    if not is_valid.all():
        index = is_valid.argmin()
        raise ValueError(
            f"label {index} of {name} must be a non-negative integer, got {values[index]}. "
            "Discretize continuous values first."
        )
    if values.max() >= len(values):  # sparse identifiers: renumber to avoid empty columns
        return np.unique(values, return_inverse=True)[1]
    return values.astype(np.int64)
