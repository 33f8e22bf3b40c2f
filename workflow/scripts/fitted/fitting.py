"""Fit two encoders to one count matrix with each method, under equal search settings."""

from collections.abc import Callable
from functools import cache, partial
from math import exp, inf, log
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.optimize import brentq

import gsib
from fitted.methods import METHODS, OBJECTIVES, PAPER_METHODS
from gsib.distributions.checks import FloatArray, IntArray
from gsib.distributions.encoders import encode_one_hot
from gsib.distributions.families import Source
from gsib.distributions.joint import Mixture
from gsib.information.statistics import H

type Encoders = tuple[Any, Any]
COMPLEXITY = gsib.I_TX_X + gsib.I_TY_Y
MAX_BETA = 1e4
LOG_BETA_TOLERANCE = 0.005
COMPLEXITY_TOLERANCE = 1e-3  # nats
INFORMATION_TOLERANCE = 1e-9  # nats: a smaller difference is rounding error
MAX_BLOCK_COUNT = 256  # per side; a mixture is aggregated to this size before it is optimised
POPULATION_TRIAL_COUNT = 8  # restarts of a fit to the population distribution


def fit_methods(
    counts: sp.csr_array,
    cluster_count: int,
    seed: int,
    init: str | Encoders = "spectral",
    trial_count: int = 1,
    beta: float = inf,
    methods: tuple[str, ...] = PAPER_METHODS,
) -> dict[str, Encoders]:
    """Return each method's encoder matrices, from the same `init`, `trial_count` and `seed`.

    A finite `beta` is GSIB's, at α = 1. The GIBs then use the β that gives the same
    I(Tx;X) + I(Ty;Y) on `counts`. Belief propagation ignores `init` and `beta`: it is initialised
    by GSIB's spectral search, and returns each symbol's most probable cluster. Double clustering
    ignores `beta`: it compresses X against Y, as a GIB does, and then Y against Tx.
    """
    side_inits = [init, init] if isinstance(init, str) else list(init)
    search_options: dict[str, Any] = {
        "n_clusters": cluster_count,
        "n_trials": trial_count,
        # Derived from `seed`, which may also have generated `counts` or permuted the classes.
        "random_state": int(np.random.default_rng(seed).integers(2**63)),
    }

    def fit_side(side: int, side_counts: Any, **options: Any) -> gsib.Bottleneck:
        return gsib.Bottleneck(init=side_inits[side], **search_options, **options).fit(side_counts)

    def fit_one_sided(**options: Any) -> list[gsib.Bottleneck]:
        return [fit_side(0, counts, **options), fit_side(1, counts.T, **options)]

    @cache
    def fit_symmetric() -> gsib.SymmetricBottleneck:
        return gsib.SymmetricBottleneck(beta=beta, init=init, **search_options).fit(counts)

    def fit_method(name: str) -> Encoders:
        method = METHODS[name]
        if method.solver == "symmetric":
            return fit_symmetric().encoder_x_, fit_symmetric().encoder_y_
        if method.solver == "propagation":
            block_model = gsib.BlockModel(**search_options).fit(counts)
            labels = block_model.row_labels_, block_model.column_labels_
            return encode_one_hot(labels[0]).toarray(), encode_one_hot(labels[1]).toarray()
        if method.solver == "sequential":
            encoder_x = fit_side(0, counts).encoder_
            return encoder_x, fit_side(1, counts.T @ encoder_x).encoder_
        fit_sides = partial(fit_one_sided, bias_correction=method.bias_correction)
        if beta == inf:
            model_x, model_y = fit_sides()
        else:
            model_x, model_y = _match_complexity(fit_sides, fit_symmetric().complexity_, beta)
        return model_x.encoder_, model_y.encoder_

    return {name: fit_method(name) for name in methods}


def find_best_known_encoders(
    source: Source, class_count: int, cluster_count: int, seed: int
) -> dict[str, gsib.Compression]:
    """Return, for each method in `OBJECTIVES`, the hard encoders of lowest known population loss.

    The candidates are the planted encoders and, unless those are lossless, GSIB and two GIBs
    fitted to `source.joint`.
    """
    if isinstance(source.joint, Mixture):
        block_count = MAX_BLOCK_COUNT // class_count * class_count
    else:
        block_count = max(source.joint.shape)
    blocks_x = _assign_blocks(source.positions_x, block_count)
    blocks_y = _assign_blocks(source.positions_y, block_count)
    block_joint = gsib.Compression(source.joint, blocks_x, blocks_y).probabilities[H.TX_TY]
    planted = gsib.Compression(source.joint, *source.labels(cluster_count))
    candidates = [planted]
    if planted.value(gsib.I_TX_TY) < gsib.mutual_information(block_joint) - INFORMATION_TOLERANCE:
        fits = fit_methods(
            sp.csr_array(block_joint), cluster_count, seed, trial_count=POPULATION_TRIAL_COUNT
        )
        candidates += [
            gsib.Compression(source.joint, encoder_x[blocks_x], encoder_y[blocks_y])
            for encoder_x, encoder_y in fits.values()
        ]
    return {
        method: min(candidates, key=lambda candidate: candidate.value(loss))
        for method, loss in OBJECTIVES.items()
    }


def _match_complexity(
    fit_sides: Callable[..., list[gsib.Bottleneck]], target_complexity: float, initial_beta: float
) -> list[gsib.Bottleneck]:
    """Search over β, and return the evaluated fits whose complexity is closest to the target."""
    models_by_mismatch: dict[float, list[gsib.Bottleneck]] = {}

    @cache
    def compute_mismatch(log_beta: float) -> float:
        models = fit_sides(beta=exp(log_beta))
        mismatch = sum(model.complexity_ for model in models) - target_complexity
        models_by_mismatch[abs(mismatch)] = models
        return mismatch if abs(mismatch) > COMPLEXITY_TOLERANCE else 0.0

    # Each evaluation is two fits, so the root is bracketed by doubling or halving `initial_beta`.
    log_beta = log(min(initial_beta, MAX_BETA))
    step = -log(2) * np.sign(compute_mismatch(log_beta))
    while step and 0 < log_beta <= log(MAX_BETA):
        if compute_mismatch(log_beta + step) * step >= 0:
            brentq(compute_mismatch, log_beta, log_beta + step, xtol=LOG_BETA_TOLERANCE)
            break
        log_beta += step
    return models_by_mismatch[min(models_by_mismatch)]


def _assign_blocks(positions: FloatArray, block_count: int) -> IntArray:
    """Aggregate symbols with adjacent latent positions, whose conditionals are nearly equal."""
    if len(positions) <= block_count:
        return np.arange(len(positions))
    return gsib.encoders.planted(positions, block_count)
