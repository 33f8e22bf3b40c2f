"""Robust scaling of features, which keeps a sparse matrix sparse."""

from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn.utils import gen_batches

from gsib.distributions.checks import FloatArray

type Matrix = Any  # a dense array or a CSR array, with a row for each observation

TAIL_PROBABILITY = 0.01  # at each end of a feature, outside its central range
CLIP_MARGIN = 3.0  # in central ranges
MAX_QUANTILE_ROWS = 2000
BATCH_ROW_COUNT = 2000


class Scaling(NamedTuple):
    """z = (x − shift) · factor. The factor of a constant feature is 0."""

    shift: FloatArray
    factor: FloatArray


def scale_features(matrix: Matrix) -> tuple[Matrix, Scaling]:
    """Return a single-precision copy with outliers clipped and a mean variance of 1.

    A feature's unit is its variance over its mean absolute deviation. That is 1.25 σ for a
    Gaussian and ½ for any bit, so a rare feature is not amplified as it is by division by σ.
    """
    low, high = _compute_clip_limits(matrix)
    is_varying = high > low
    width = np.where(is_varying, high - low, 1.0)  # dividing by it first prevents overflow
    if sp.issparse(matrix):
        is_full = np.bincount(matrix.indices, minlength=len(low)) == matrix.shape[0]
        shift = np.where(is_full, low, 0.0)
        columns = matrix.indices
        values = (matrix.data.clip(low[columns], high[columns]) - shift[columns]) / width[columns]
        scaled_matrix = sp.csr_array(
            (values.astype(np.float32), columns, matrix.indptr), matrix.shape
        )
    else:
        shift = low
        scaled_matrix = np.empty(matrix.shape, np.float32)
        for rows in gen_batches(len(matrix), BATCH_ROW_COUNT):
            scaled_matrix[rows] = (matrix[rows].clip(low, high) - shift) / width
    mean, variance, deviation = compute_moments(scaled_matrix)
    factor = np.divide(deviation, variance, out=np.zeros(len(low)), where=is_varying)
    if is_varying.any():
        factor /= np.sqrt(np.mean((variance * factor**2)[is_varying]))
    if sp.issparse(scaled_matrix):
        scaled_matrix.data *= factor[scaled_matrix.indices]
    else:
        scaled_matrix -= mean  # limits cancellation in single precision
        scaled_matrix *= factor
        shift = shift + mean * width
    return scaled_matrix, Scaling(shift, factor / width)


def compute_moments(matrix: Matrix) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each feature's mean, variance and mean absolute deviation."""
    row_count, feature_count = matrix.shape
    if sp.issparse(matrix):
        columns = matrix.indices
        mean = np.bincount(columns, matrix.data, feature_count) / row_count
        zero_counts = row_count - np.bincount(columns, minlength=feature_count)
        distance = abs(matrix.data - mean[columns])
        square_sums = np.bincount(columns, distance**2, feature_count) + zero_counts * mean**2
        distance_sums = np.bincount(columns, distance, feature_count) + zero_counts * abs(mean)
    else:
        mean = matrix.mean(axis=0, dtype=np.float64)
        square_sums, distance_sums = np.zeros((2, feature_count))
        for rows in gen_batches(row_count, BATCH_ROW_COUNT):
            distance = abs(matrix[rows] - mean)
            square_sums += (distance**2).sum(axis=0)
            distance_sums += distance.sum(axis=0)
    return mean, square_sums / row_count, distance_sums / row_count


def to_dense(matrix: Matrix) -> FloatArray:
    """Return a double-precision dense copy."""
    return (matrix.toarray() if sp.issparse(matrix) else matrix).astype(np.float64)


def _compute_clip_limits(matrix: Matrix) -> tuple[FloatArray, FloatArray]:
    """Return each feature's minimum and maximum, limited to a margin around its central range."""
    low, high = (to_dense(reduce(axis=0)).ravel() for reduce in (matrix.min, matrix.max))
    sample = matrix[:: 1 + matrix.shape[0] // MAX_QUANTILE_ROWS]
    columns = np.flatnonzero((sample != 0).sum(axis=0) >= TAIL_PROBABILITY * sample.shape[0])
    tail_count = int(np.ceil(TAIL_PROBABILITY * (sample.shape[0] - 1)))
    lower, upper = np.sort(to_dense(sample[:, columns]), axis=0)[[tail_count, -1 - tail_count]]
    margin = np.where(upper > lower, CLIP_MARGIN * (upper - lower), np.inf)
    low[columns] = np.maximum(low[columns], lower - margin)
    high[columns] = np.minimum(high[columns], upper + margin)
    return low, high
