"""Validation of the parameters that the solvers share."""

from numbers import Integral
from typing import Any

from joblib import effective_n_jobs

from gsib.distributions.checks import validate_cluster_count, validate_integer

DEFAULT_CLUSTER_COUNT = 8
MAX_CLUSTER_COUNT = 4096
MAX_ENCODER_SIZE = 10**9


def resolve_cluster_counts(
    n_clusters: tuple[Any, ...], shape: tuple[int, int], allow_none: bool = False
) -> list[int]:
    """Return the cluster count of each compressed side. None, if allowed, means one per symbol."""
    cluster_counts = []
    for side, requested_count in enumerate(n_clusters):
        size = shape[side]
        name = f"n_clusters[{side}]" if len(n_clusters) == 2 else "n_clusters"
        if isinstance(requested_count, str) and requested_count == "auto":
            requested_count = min(DEFAULT_CLUSTER_COUNT, size)
        if requested_count is None and allow_none:
            cluster_counts.append(size)
        else:
            max_count = min(MAX_CLUSTER_COUNT, MAX_ENCODER_SIZE // size)
            cluster_counts.append(validate_cluster_count(requested_count, size, name, max_count))
    return cluster_counts


def validate_trial_count(n_trials: Any) -> int | None:
    return None if n_trials is None else validate_integer(n_trials, "n_trials")


def resolve_thread_count(n_jobs: Any) -> int:
    """Follow joblib: None is 1 outside `parallel_config`, −1 is all cores, −2 all but one."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or a non-zero integer, got {n_jobs!r}")
    return int(effective_n_jobs(n_jobs))
