"""Dependence between the rows of a list: autocorrelation, copies, and the effective sample size."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from scipy.special import stdtr

from gsib.analysis.datasets import Dataset, FeatureDataset
from gsib.distributions.checks import FloatArray, IntArray
from gsib.distributions.encoders import encode_one_hot
from gsib.distributions.joint import to_dense

MAX_TESTED_ROW_COUNT = 2**19
MAX_TESTED_FEATURE_COUNT = 256
MIN_WINDOW_COUNT = 16
MIN_AUTOCORRELATION_Z_SCORE = 2.5
CONDITIONING_CLUSTER_COUNTS = 8, 8
INNOVATION_BLOCK_COUNT = 40
MAX_COPY_COUNT = 20
MAX_COPY_DISTANCE = 0.1  # root mean square, in standard deviations
MIN_COPY_ISOLATION = 3  # the distance to any other row over the distance between copies
MIN_RECORDING_AUTOCORRELATION = 0.1
MIN_CORRELATION_TIME_COUNT = 50  # an interval needs a recording of so many correlation times
BATCH_COUNT = 10


def is_only_sorted(dataset: Dataset) -> bool:
    """Whether the rows are sorted by one side, and the other side is white noise given that key."""
    for side in (0, 1):
        for key in dataset.find_sort_keys(side):
            sketch = dataset.compute_sketch(1 - side, MAX_TESTED_ROW_COUNT)
            if key.min() < key.max() and not _estimate_residual_length(sketch, key):
                return True
    return False


def estimate_correlation_length(dataset: Dataset, row_count: int, seed: int) -> int:
    """Return the range in rows of each side's autocorrelation given the other side's clusters.

    The smaller of the two counts: if either side is white noise, rows can be held out at random.
    Only the first `row_count` rows are examined.
    """
    row_count = min(row_count, MAX_TESTED_ROW_COUNT)
    encoders: Any = dataset.fit_encoders(
        "simultaneous", CONDITIONING_CLUSTER_COUNTS, dataset.counts, seed
    )
    labels = [encoders[side].encode_inputs(dataset.inputs[side][:row_count]) for side in (0, 1)]
    lengths = []
    for side in (0, 1):
        indicators = encode_one_hot(labels[side]).toarray()
        sketch = dataset.compute_sketch(side, row_count)
        signals = np.hstack([indicators, sketch / sqrt(sketch.shape[1])])
        lengths.append(_estimate_residual_length(signals, labels[1 - side]))
    is_saturated = min(lengths) * 2 * MIN_WINDOW_COUNT > row_count
    return len(dataset.counts) if is_saturated else min(lengths)


def _estimate_residual_length(signals: FloatArray, labels: IntArray) -> int:
    """Return the largest window in which adjacent sums of residuals are correlated, or 0."""
    indicators = encode_one_hot(labels[: len(signals)])
    means = indicators.T @ signals / np.maximum(indicators.sum(axis=0), 1)[:, None]
    sums = (signals - indicators @ means).round(9)
    length = 0
    window = 1
    while len(sums) >= MIN_WINDOW_COUNT:
        products = np.einsum("ij,ij->i", sums[1:], sums[:-1])
        if products.sum() > MIN_AUTOCORRELATION_Z_SCORE * np.linalg.norm(products):
            length = window
        sums = sums[:-1:2] + sums[1::2]
        window *= 2
    return length


def find_originals(dataset: FeatureDataset) -> IntArray:
    """Return for each row the first row of which it is an exact or a jittered copy, or itself."""
    row_count = len(dataset.counts)
    sketches = [dataset.compute_sketch(side, row_count)[:, :4].round(9) for side in (0, 1)]
    points = np.hstack(sketches) / sqrt(8)
    distances, neighbors = KDTree(points).query(
        points, MAX_COPY_COUNT + 1, distance_upper_bound=MIN_COPY_ISOLATION * MAX_COPY_DISTANCE
    )
    is_gap = distances[:, 1:] > MIN_COPY_ISOLATION * distances[:, :-1]
    is_gap &= distances[:, :-1] <= MAX_COPY_DISTANCE
    is_copy = np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]
    # Discrete rows repeat by chance: their X and their Y then also occur in other rows.
    unique_values = [np.unique_all(sketch[:, 0]) for sketch in sketches]
    occurrence_counts = np.min(
        [side.counts[side.inverse_indices] for side in unique_values], axis=0
    )
    is_copy[occurrence_counts > is_copy.sum(axis=1)] = False
    rows, ranks = np.nonzero(is_copy)
    links = sp.coo_array((np.ones(len(rows)), (rows, neighbors[rows, ranks])), (row_count,) * 2)
    components = np.unique_all(connected_components(links, directed=False)[1])
    return components.indices[components.inverse_indices]


def compute_correlation_p_value(dataset: FeatureDataset) -> float:
    """Test all pairs of features for correlation, with rows taken as independent."""
    x, y = (_standardize_columns(matrix) for matrix in _get_tested_features(dataset))
    correlation = min(abs(x.T @ y).max() / len(x), 1 - 1e-12)
    t = correlation * sqrt((len(x) - 2) / (1 - correlation**2))
    return min(2 * float(stdtr(len(x) - 2, -t)) * x.shape[1] * y.shape[1], 1.0)


def compute_innovation_p_value(dataset: FeatureDataset) -> float:
    """Test all pairs of features for correlated increments, by Student's test over blocks."""
    x, y = (_standardize_columns(np.diff(m, axis=0)) for m in _get_tested_features(dataset))
    blocks = np.array_split(np.arange(len(x)), min(INNOVATION_BLOCK_COUNT, len(x) // 2))
    sums = np.array([x[block].T @ y[block] for block in blocks])
    # The increments of smooth series stay correlated from one block to the next.
    autocorrelations = [np.mean(steps[1:] * steps[:-1], axis=0) for steps in (x, y)]
    block_correlation = np.clip(np.outer(*autocorrelations), 0, 1 - 1e-9) ** (len(blocks[0]) / 2)
    variances = (
        sums.var(axis=0, ddof=1) / len(blocks) * (1 + block_correlation) / (1 - block_correlation)
    )
    t = abs(sums.mean(axis=0)) / np.sqrt(variances + 1e-12)
    return min(2 * float(stdtr(len(blocks) - 1, -t.max())) * t.size, 1.0)


def _get_tested_features(dataset: FeatureDataset) -> list[FloatArray]:
    return [to_dense(m[:MAX_TESTED_ROW_COUNT, :MAX_TESTED_FEATURE_COUNT]) for m in dataset.inputs]


def _standardize_columns(matrix: FloatArray) -> FloatArray:
    deviations = matrix.std(axis=0)
    is_variable = deviations > 1e-9 * abs(matrix).max(axis=0)
    return (matrix - matrix.mean(axis=0)) / np.where(is_variable, deviations, np.inf)


class RowDependence(NamedTuple):
    """`design_effect` is the variance of the cluster frequencies over that of independent rows."""

    design_effect: float = 1.0
    is_recording: bool = False
    has_too_few_blocks: bool = False


def measure_row_dependence(dataset: Dataset, labels: list[IntArray]) -> RowDependence:
    """Measure by batch means, on the side whose `labels` are the less autocorrelated."""
    row_count = len(dataset.counts)
    batch = dataset.group
    if batch is None:
        batch = np.arange(row_count) * BATCH_COUNT // row_count
    design_effects = []
    autocorrelations = []
    for side_labels in labels:
        table = sp.coo_array((dataset.counts * 1.0, (batch, side_labels))).toarray()
        p = table.sum(axis=0) / table.sum()
        if (impurity := 1 - p @ p) < 1e-12:
            return RowDependence()
        residuals = table - np.outer(table.sum(axis=1), p)
        variance = (residuals**2).sum() * len(table) / max(len(table) - 1, 1)
        design_effects.append(max(variance / (table.sum() * impurity), 1))
        autocorrelations.append(1 - np.mean(side_labels[1:] != side_labels[:-1]) / impurity)
    threshold = max(MIN_RECORDING_AUTOCORRELATION, 3 / sqrt(row_count))
    if dataset.group is not None:
        return RowDependence(float(min(design_effects)))
    if min(autocorrelations) < threshold:
        return RowDependence(float(min(design_effects)))
    correlation_time = min((np.array(design_effects) - 1) / autocorrelations)
    is_short = dataset.counts.sum() < MIN_CORRELATION_TIME_COUNT * correlation_time
    return RowDependence(float(min(design_effects)), True, bool(is_short))
