"""The values of β at which the optimal bottleneck (α = 1) gains a cluster.

With masses w(t) and decoders r(y|t), the minimum of I(X;T) + β I(X;Y|T) is the minimum of

    F = −Σ_x p(x) ln Z(x),   Z(x) = Σ_t w(t) exp(−β KL[p(y|x) ‖ r(y|t)]),

which is convex in the masses. So a solution is the global optimum exactly when no decoder r has

    g(r) = Σ_x p(x) exp(−β KL[p(y|x) ‖ r]) / Z(x) > 1

(Lindsay 1983). We track the optimum as β increases, and bisect where that test first fails. Either
a distant maximum of g exceeds 1, and a cluster grows from zero mass, or the maximum at a cluster
becomes a saddle, which is the eigenvalue condition of Tishby and Zaslavsky's section IV.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from gsib.distributions.checks import FloatArray, validate_beta, validate_count_matrix
from gsib.information.entropy import mutual_information
from gsib.solvers.curves.branches import Branch, Channel, maximize_growth_rate, normalize_rows

MAX_LOG_BETA_STEP = 0.04
MAX_START_COUNT = 128  # of each kind, in the search for maxima of g
MAX_CELL_COUNT = 10**6
PERTURBATION_LENGTHS = -2, -0.7, -0.2, -0.05, 0.05, 0.2, 0.7, 2


def critical_betas(table: Any, max_beta: float) -> FloatArray:
    """Find each β at which the optimal solution gains a cluster.

    Parameters
    ----------
    table : array-like or sparse matrix
        Counts or probabilities, with X on the rows.
    max_beta : float
        The finite upper end of the search.

    Returns
    -------
    ndarray
        The critical values of β, ascending.

    Examples
    --------
    >>> table = [[0.45, 0.05], [0.05, 0.45]]
    >>> gsib.critical_betas(table, max_beta=5).round(4).tolist()
    [1.5625]
    """
    return np.array(
        [branch_before.beta for branch_before, _ in _find_bifurcations(table, max_beta)]
    )


def bifurcations(table: Any, max_beta: float) -> pd.DataFrame:
    """Tabulate the optimal solution at each critical β.

    Parameters
    ----------
    table, max_beta
        As in `critical_betas`.

    Returns
    -------
    DataFrame
        A row for each critical `beta`: the number of `clusters` after it, its `complexity` and
        `relevance`, and `eigenvalue_beta`. That is where the preceding solution, continued with no
        new cluster, meets the eigenvalue condition β λ = 1; NaN if it does not by `max_beta`.

    Examples
    --------
    >>> first = gsib.bifurcations([[0.5, 0], [0.25, 0.25]], max_beta=5).iloc[0]
    >>> first[["beta", "eigenvalue_beta"]].round(3).tolist()
    [2.409, 3.0]
    """
    rows = []
    for branch_before, branch_after in _find_bifurcations(table, max_beta):
        unstable_branch = _follow_branch(branch_before, max_beta, search_globally=False)
        eigenvalue_beta = np.nan if unstable_branch is None else unstable_branch.beta
        complexity, relevance = map(mutual_information, (branch_before.p_tx, branch_before.joint))
        rows.append(
            (branch_before.beta, len(branch_after.mass), complexity, relevance, eigenvalue_beta)
        )
    columns = ["beta", "clusters", "complexity", "relevance", "eigenvalue_beta"]
    return pd.DataFrame(rows, columns=columns)


def optimal_clusters(table: Any, betas: Any) -> pd.DataFrame:
    """Tabulate the clusters of the optimal solution, for a bifurcation diagram.

    Parameters
    ----------
    table : array-like or sparse matrix
        Counts or probabilities, with X on the rows.
    betas : array-like
        Finite values of β.

    Returns
    -------
    DataFrame
        A row for each cluster at each `beta`, ascending: its `mass`, its `decoder` p(y|t) over
        the occupied columns, and the top `eigenvalue` λ of its second-order correlations.

    Examples
    --------
    >>> table = [[0.45, 0.05], [0.05, 0.45]]
    >>> gsib.optimal_clusters(table, betas=[1.5, 2]).mass.round(2).tolist()
    [1.0, 0.5, 0.5]
    """
    branch = _create_trivial_branch(table)
    rows = []
    for beta in sorted(_validate_finite_beta(beta, "betas") for beta in betas):
        branch = _find_optimum(branch, beta) if beta > 1 else branch
        for t in branch.decoder[:, -1].argsort(kind="stable"):
            rows.append((beta, branch.mass[t], branch.decoder[t], branch.eigenvalues[t]))
    return pd.DataFrame(rows, columns=["beta", "mass", "decoder", "eigenvalue"])


def _find_bifurcations(table: Any, max_beta: float) -> Iterator[tuple[Branch, Branch]]:
    """Yield the optimum at, and just after, each critical β."""
    branch_after = _create_trivial_branch(table)
    max_beta = _validate_finite_beta(max_beta, "max_beta")
    while branch_before := _follow_branch(branch_after, max_beta, search_globally=True):
        # The halves of a split separate more slowly than a distant cluster gains mass.
        is_split = branch_before.beta * branch_before.eigenvalues.max() > 0.99
        branch_after = _find_optimum(
            branch_before, branch_before.beta * (1 + (1e-4 if is_split else 1e-5))
        )
        if len(branch_after.mass) > len(branch_before.mass):
            yield branch_before, branch_after


def _validate_finite_beta(beta: Any, name: str) -> float:
    if np.isinf(validate_beta(beta)):
        raise ValueError(f"{name} must be finite, got {beta}")
    return float(beta)


def _create_trivial_branch(table: Any) -> Branch:
    """Return one cluster at β = 1. Rows with equal p(y|x) are merged, and empty ones dropped."""
    counts = validate_count_matrix(table)
    counts = counts[np.diff(counts.indptr) > 0][:, np.unique(counts.indices)]
    if counts.shape[0] * counts.shape[1] > MAX_CELL_COUNT:
        raise ValueError(
            f"table has {counts.shape[0]} occupied rows and {counts.shape[1]} occupied columns; "
            f"critical betas are limited to {MAX_CELL_COUNT:,} cells"
        )
    rows = normalize_rows(counts.toarray())
    _, first, labels = np.unique(rows.round(12), axis=0, return_index=True, return_inverse=True)
    channel = Channel(np.bincount(labels, counts.sum(axis=1)) / counts.sum(), rows[first])
    return Branch(channel, 1.0, np.ones(1), (channel.p_x @ channel.rows)[None])


def _follow_branch(low: Branch, max_beta: float, search_globally: bool) -> Branch | None:
    """Return the branch at the last β where it passes the test, or None if that is `max_beta`."""
    step = MAX_LOG_BETA_STEP / 16
    end_beta = max_beta * (1 + 1e-7)
    while low.beta < end_beta and not low.is_fully_resolved:
        high = low.move_to_beta(min(low.beta * np.exp(step), end_beta))
        decoders = _find_growing_decoders(high) if search_globally else high.decoder[:0]
        if len(decoders) or high.is_unstable:
            last_branch = _bisect_beta(low, high.beta, decoders)
            # Bisection tracks only the known maxima, and another may have exceeded 1 earlier.
            while search_globally and last_branch is not low:
                if not len(decoders := _find_growing_decoders(last_branch)):
                    break
                last_branch = _bisect_beta(low, last_branch.beta * (1 - 1e-8), decoders)
            return last_branch
        # A cluster that moves far in one step may have been replaced by another.
        if step > 1e-5 and low.compute_distance(high) > 0.1:
            step /= 4
        else:
            low = high
            step = min(2 * step, MAX_LOG_BETA_STEP)
    return None


def _bisect_beta(low: Branch, high_beta: float, decoders: FloatArray) -> Branch:
    while high_beta > low.beta * (1 + 1e-8):
        middle_branch = low.move_to_beta((low.beta + high_beta) / 2)
        if len(maxima := maximize_growth_rate(middle_branch, decoders)):
            decoders = maxima
        if len(maxima) or middle_branch.is_unstable:
            high_beta = middle_branch.beta
        else:
            low = middle_branch
    return low


def _find_growing_decoders(branch: Branch) -> FloatArray:
    """Return decoders with g > 1, starting at the rows, between clusters and along eigenvectors."""
    rows = branch.channel.rows
    rng = np.random.default_rng(0)
    if len(rows) > MAX_START_COUNT:
        outlier_indices = np.argsort(branch.log_likelihoods)[: MAX_START_COUNT // 2]
        outliers = np.union1d(rows.argmax(axis=0), outlier_indices)
        rows = rows[np.union1d(outliers, rng.choice(len(rows), MAX_START_COUNT // 2))]
    nearest_decoders = branch.decoder[(rows @ branch.log_decoder.T).argmax(axis=1)]
    points = np.vstack([rows, branch.decoder])
    pairs = rng.permutation(np.transpose(np.triu_indices(len(points), 1)))[:MAX_START_COUNT]
    starts = [branch.perturb_decoders(length) for length in PERTURBATION_LENGTHS]
    starts += [
        rows,
        0.9 * rows + 0.1 * nearest_decoders,
        0.5 * (rows + nearest_decoders),
        points[pairs].mean(axis=1),
    ]
    return maximize_growth_rate(branch, np.vstack(starts))


def _find_optimum(branch: Branch, beta: float) -> Branch:
    """Add clusters until the test passes, at `beta` or as little above it as rounding allows."""
    branch = branch.move_to_beta(beta)
    relative_step = 1e-5
    while True:
        if branch.is_unstable:
            extended_branch = branch.split_unstable_clusters()
        elif len(decoders := _find_growing_decoders(branch)):
            extended_branch = branch.add_clusters(decoders)
        else:
            return branch
        if (
            len(extended_branch.mass) <= len(branch.mass)
            and extended_branch.objective > branch.objective - 1e-12
        ):
            extended_branch = extended_branch.move_to_beta(
                extended_branch.beta * (1 + relative_step)
            )
            relative_step *= 2
        if relative_step > 0.1:
            raise ValueError(f"the clusters at beta={beta:.6g} differ only by rounding error")
        branch = extended_branch
