"""Fit both encoders to one sample, by each method of the study."""

from functools import lru_cache
from math import inf
from typing import Any

import numpy as np
import scipy.sparse as sp

import gsib
from fitted.gain.grid import Case, Curve
from fitted.gain.local_search import InformationSearch
from fitted.gain.model import BlockSample, count_pairs, get_model
from gsib.distributions.checks import IntArray
from gsib.distributions.encoders import encode_one_hot

RANDOM_START_COUNT = 2  # of the independent method's local search
HOLDOUT_STRIDE = 5  # every fifth pair is held out to select the number of clusters
MAX_CONSECUTIVE_WORSE = 2  # cluster counts, after which that selection stops


def fit_labels(curve: Curve, n: int, seed: int) -> list[IntArray]:
    """Return the cluster of each block of X and of Y, from the first `n` pairs of a stream."""
    model = get_model(curve.case)
    sample = model.draw_sample(n, seed)
    if curve.case.word_length:
        return [_fit_to_words(curve, sample, seed), model.planted_labels[1]]
    if curve.method in ("simultaneous", "propagation"):
        table = count_pairs(sample[0].blocks, sample[1].blocks, curve.case.block_counts)
        if curve.method == "propagation":
            fitted_model = gsib.BlockModel(model.class_count, n_trials=2, random_state=seed).fit(
                table
            )
            return [fitted_model.row_labels_, fitted_model.column_labels_]
        labels = _fit_symmetric_bottleneck(curve.case, n, seed)
        return _refine_jointly(curve, table, labels) if curve.task == "pooled" else labels
    if curve.task == "lopsided":  # only the encoder of X is scored
        return [_fit_one_side(curve, sample, 0, seed), model.planted_labels[1]]
    return [_fit_one_side(curve, sample, side, seed) for side in (0, 1)]


def count_collisions(table: sp.csr_array) -> sp.csr_array:
    """Count the ordered pairs of distinct observations, in rows i and j, that share a column."""
    pairs = sp.csr_array(table @ table.T - sp.diags_array(table.sum(axis=1)))
    pairs.eliminate_zeros()
    return pairs


def select_cluster_count(
    x: IntArray, y: IntArray, shape: tuple[int, int], max_clusters: int, seed: int
) -> int:
    """Return the number of clusters of X that y predicts best on held-out pairs.

    The score is the mean of ln p(t|y)/p(t), with p(t|y) smoothed toward p(t) by one count for
    each cluster.
    """
    is_held_out = np.arange(len(x)) % HOLDOUT_STRIDE == 0
    table = count_pairs(x[~is_held_out], y[~is_held_out], shape)
    symbols = y[is_held_out]
    totals = table.sum(axis=0)[symbols]
    best_count = 1
    best_score = 0.0
    for count in range(2, max_clusters + 1):
        if count > best_count + MAX_CONSECUTIVE_WORSE:
            break
        fitted_model = gsib.Bottleneck(count, 0, inf, n_trials=1, random_state=seed).fit(table)
        joint = table.T @ fitted_model.encoder_
        clusters = fitted_model.labels_[x[is_held_out]]
        prior = joint.sum(axis=0)[clusters] / joint.sum()
        score = np.log((joint[symbols, clusters] / prior + count) / (totals + count)).mean()
        if score > best_score:
            best_count = count
            best_score = score
    return best_count


def _fit_bottleneck(
    solver: Any,
    table: sp.csr_array,
    max_clusters: Any,
    beta: float,
    seed: int,
    starts: tuple[str, ...] = ("spectral", "random"),
) -> Any:
    """Return the fit of lowest training loss among one from each of `starts`."""
    fits = [
        solver(max_clusters, 0, beta, init=start, n_trials=1, random_state=seed).fit(table)
        for start in starts
    ]
    return min(fits, key=lambda fitted_model: fitted_model.loss_)


@lru_cache(maxsize=4096)
def _fit_symmetric_bottleneck(case: Case, n: int, seed: int) -> list[IntArray]:
    """Return the plug-in GSIB's labels, which every estimator's curve starts from."""
    model = get_model(case)
    x, y = model.draw_sample(n, seed)
    table = count_pairs(x.blocks, y.blocks, case.block_counts)
    max_clusters = [min(case.max_clusters, count) for count in case.block_counts]
    fitted_model = _fit_bottleneck(gsib.SymmetricBottleneck, table, max_clusters, model.beta, seed)
    return [fitted_model.row_labels_.astype(np.int64), fitted_model.column_labels_.astype(np.int64)]


def _refine_jointly(curve: Curve, table: sp.csr_array, starts: list[IntArray]) -> list[IntArray]:
    """Alternate the local search over the two sides, until neither raises the estimate."""
    cluster_count = curve.case.max_clusters
    labels = list(starts)
    tables = table, table.T.tocsr()
    side = converged_side_count = 0
    while converged_side_count < len(tables):
        aggregated_table = tables[side] @ encode_one_hot(labels[1 - side], cluster_count)
        search = InformationSearch(aggregated_table, cluster_count, curve.estimator)
        refined_labels = search.maximize_information([labels[side]]).labels
        is_unchanged = np.array_equal(refined_labels, labels[side])
        converged_side_count = converged_side_count + 1 if is_unchanged else 1
        labels[side] = refined_labels
        side = 1 - side
    return labels


def _fit_one_side(curve: Curve, sample: list[BlockSample], side: int, seed: int) -> IntArray:
    case = curve.case
    source, target = sample[side], sample[1 - side]
    block_count = case.block_counts[side]
    target_block_count = case.block_counts[1 - side]
    if curve.method == "other_pools":
        table = count_pairs(source.blocks, target.blocks, (block_count, target_block_count))
    else:
        shape = block_count, target_block_count * case.block_size
        table = count_pairs(source.blocks, target.symbols, shape)
    if curve.task == "pooled":
        return _fit_blocks(curve, table, seed + side)
    max_clusters = min(case.max_clusters, block_count)
    if curve.method == "validated":
        max_clusters = select_cluster_count(
            source.blocks, target.symbols, table.shape, max_clusters, seed
        )
    beta = get_model(case).beta / 2
    return _fit_bottleneck(gsib.Bottleneck, table, max_clusters, beta, seed).labels_


def _fit_blocks(curve: Curve, table: sp.csr_array, seed: int) -> IntArray:
    """Maximize the estimate of I(T;Y) from random starts and a fit to the collision matrix."""
    cluster_count = curve.case.max_clusters
    rng = np.random.default_rng(seed)
    starts = list(rng.integers(cluster_count, size=(RANDOM_START_COUNT, table.shape[0])))
    search = InformationSearch(table, cluster_count, curve.estimator)
    if curve.method == "single_moves":
        return search.maximize_information(starts, use_swaps=False).labels
    collisions = count_collisions(table)
    if collisions.nnz:
        if curve.method == "coincidences":
            return _fit_bottleneck(gsib.Bottleneck, collisions, cluster_count, inf, seed).labels_
        fitted_model = _fit_bottleneck(
            gsib.Bottleneck, collisions, cluster_count, inf, seed, ("spectral",)
        )
        starts.insert(0, fitted_model.labels_.astype(np.int64))
    return search.maximize_information(starts).labels


def _fit_to_words(curve: Curve, sample: list[BlockSample], seed: int) -> IntArray:
    """Return the labels of X. GSIB encodes the words linearly; a GIB treats each as a symbol."""
    case = curve.case
    x, y = sample
    size_x = case.block_counts[0]
    words = get_model(case).draw_words(y, seed)
    if curve.method == "simultaneous":
        fitted_model = gsib.FeatureBottleneck(case.max_clusters, n_trials=2, random_state=seed)
        fitted_model.fit(encode_one_hot(x.blocks, size_x).toarray(), words.astype(float))
        return fitted_model.predict(np.eye(size_x), np.zeros((size_x, case.word_length)))[0]
    codes = words @ 2 ** np.arange(case.word_length, dtype=np.uint64)
    distinct_codes, symbols = np.unique(codes, return_inverse=True)
    return _fit_blocks(curve, count_pairs(x.blocks, symbols, (size_x, len(distinct_codes))), seed)
