"""The plug-in entropies of simulated samples, computed from their non-zero cells."""

from math import log

import numpy as np

from gsib.distributions.checks import FloatArray, Seed, validate_integer
from gsib.distributions.sampling import generate_batches
from gsib.estimation import accumulators
from gsib.information.compression import Compression, validate_compression
from gsib.information.statistics import H

MAX_BUFFERED_CELL_COUNT = 2**16  # of the (Tx,Ty) tables that are reduced together


def simulate_entropies(
    compression: Compression, n: int, replicate_count: int, seed: Seed, use_control_variate: bool
) -> tuple[FloatArray, FloatArray]:
    """Return the nine −Σ p̂ ln p̂ and the nine −Σ p̂ ln p of each replicate.

    The second array is valid only with `use_control_variate`.
    """
    compression = validate_compression(compression)
    n = validate_integer(n, "n")
    replicate_count = validate_integer(replicate_count, "replicates")
    accumulator_x, accumulator_y = (
        accumulators.create_accumulator(compression, axis, n, use_control_variate)
        for axis in (0, 1)
    )
    entropies, cross_entropies = np.zeros((2, replicate_count, len(H)))
    sums_x, sums_y = np.zeros((2, replicate_count, accumulators.SUM_COUNT))
    # `cluster_tables` buffers the (Tx,Ty) counts of the replicates from `start` on.
    cluster_shape = compression.clusters
    buffer_size = max(MAX_BUFFERED_CELL_COUNT // (cluster_shape[0] * cluster_shape[1]), 1)
    cluster_tables = no_tables = np.zeros((0, *cluster_shape))
    start = completed_count = 0

    def flush_cluster_tables() -> None:
        tables = cluster_tables[: completed_count - start]
        rows = slice(start, completed_count)
        for term, counts in ((H.TX_TY, tables), (H.TX, tables.sum(2)), (H.TY, tables.sum(1))):
            cell_axes = tuple(range(1, counts.ndim))
            log_counts = np.log(np.maximum(counts, accumulators.LOG_FLOOR))
            entropies[rows, term] = (counts * log_counts).sum(cell_axes)
            if use_control_variate:
                cross_entropies[rows, term] = (counts * compression.surprisals[term]).sum(cell_axes)

    batches = generate_batches(compression.joint, n, replicate_count, seed, buffer_size)
    for x, y, counts, batch_size, is_complete in batches:
        rows = slice(completed_count, completed_count + batch_size)
        if rows.stop > start + len(cluster_tables):
            flush_cluster_tables()
            start = completed_count
            cluster_tables = np.zeros((min(buffer_size, replicate_count - start), *cluster_shape))
        free_tables = cluster_tables[completed_count - start :]
        accumulator_x.add_batch(x, y, counts, is_complete, sums_x[rows], free_tables)
        accumulator_y.add_batch(y, x, counts, is_complete, sums_y[rows], no_tables)
        if is_complete:
            completed_count = rows.stop
    flush_cluster_tables()

    sums = np.stack([sums_x, sums_y], axis=1)
    for terms, plug_in_index, cross_index in (
        ([H.X_TY, H.TX_Y], accumulators.CELL_SUM, accumulators.CELL_SURPRISAL),
        ([H.X, H.Y], accumulators.SYMBOL_SUM, accumulators.SYMBOL_SURPRISAL),
    ):
        entropies[:, terms] = sums[:, :, plug_in_index]
        cross_entropies[:, terms] = sums[:, :, cross_index]
    entropies = log(n) - entropies / n
    cross_entropies = cross_entropies / n
    linear_terms = sums[:, :, accumulators.CONDITIONAL_ENTROPY] / n
    entropies[:, H.TX_GIVEN_X :] = cross_entropies[:, H.TX_GIVEN_X :] = linear_terms
    return entropies, cross_entropies
