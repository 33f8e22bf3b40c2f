"""Input-independent fixed points, the loss's Hessian there, and the onset of SIB solutions."""

from collections.abc import Callable
from functools import partial
from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, eigh
from scipy.special import entr

import gsib
from common.job import save_table, seed_for, start
from gsib.distributions.checks import FloatArray
from gsib.networks.layers import enumerate_binary_patterns

JOINT = np.array([[6, 1, 1], [1, 7, 2], [1, 2, 9]]) / 30  # dependent, with non-uniform marginals
CONSTANT_ENCODER_ROWS = {
    "uniform": [1 / 3] * 3,
    "uniform on two": [0.5, 0.5, 0],
    "uneven": [0.6, 0.3, 0.1],
}
CLUSTER_COUNTS = [2, 3, 4]
FIXED_POINT_TOLERANCE = 1e-8
DIFFERENCE_STEP = 2e-4
BETA_RELATIVE_TOLERANCE = 1e-5
MIN_RELEVANCE = 1e-7  # nats; a solution with less is trivial


def check_fixed_points(alphas: list[float], betas: list[float]) -> pd.DataFrame:
    rows = []
    for (kind, probabilities), alpha, beta in product(CONSTANT_ENCODER_ROWS.items(), alphas, betas):
        q = np.tile(probabilities, (len(JOINT), 1))
        result = gsib.plain_iteration(JOINT, q, q, alpha=alpha, beta=beta, max_steps=1)
        displacement = abs(np.array([result.encoder_x, result.encoder_y]) - q).max()
        cost = gsib.Compression(JOINT, q, q).value(gsib.gsib_loss(alpha, beta))
        rows.append((kind, alpha, beta, displacement, cost, 0.0))
    # An example in which a parallel update of both sides increases the loss.
    p = np.array([[15, 3], [0, 2]]) / 20
    q = np.array([[0, 1], [0.4, 0.6]])
    r = np.array([[0.6, 0.4], [0.7, 0.3]])
    beta = 50
    loss = gsib.gsib_loss(1, beta)
    run_step = partial(gsib.plain_iteration, beta=beta, max_steps=1)
    initial_loss = gsib.Compression(p, q, r).value(loss)
    for kind, (new_q, new_r) in {
        "sides in turn": run_step(p, q, r)[:2],
        "sides at once": (run_step(p @ r, q).encoder_x, run_step(p.T @ q, r).encoder_x),
    }.items():
        loss_increase = gsib.Compression(p, new_q, new_r).value(loss) - initial_loss
        rows.append((kind, 1, beta, abs(new_q - q).max(), initial_loss, loss_increase))
    return pd.DataFrame(rows, columns=["kind", "alpha", "beta", "moved", "cost", "rise"])


def count_fixed_points() -> pd.DataFrame:
    """Count the fixed points among the encoders that are uniform on a subset of the clusters."""
    size = max(CLUSTER_COUNTS)
    joint = np.eye(size) + np.arange(size**2).reshape(size, size) / size**2  # dependent, asymmetric
    rows = []
    for cluster_count, alpha, symmetric in product(CLUSTER_COUNTS, (0.5, 1), (False, True)):
        supports = enumerate_binary_patterns(cluster_count)[1:]
        encoders = [np.tile(support / support.sum(), (size, 1)) for support in supports]
        fixed_count = 0
        for initial_encoders in product(encoders, repeat=2 if symmetric else 1):
            result = gsib.plain_iteration(
                joint, *initial_encoders, alpha=alpha, beta=10, max_steps=1
            )
            displacement = abs(np.array(result[: len(initial_encoders)]) - initial_encoders).max()
            fixed_count += displacement < FIXED_POINT_TOLERANCE
        rows.append((cluster_count, alpha, symmetric, fixed_count))
    return pd.DataFrame(rows, columns=["clusters", "alpha", "symmetric", "fixed_points"])


def tabulate_hessians(alphas: list[float], betas: list[float]) -> pd.DataFrame:
    """Compare Eq. 13 with finite differences in p(t = 0|x) and p(t = 0|y), at uniform encoders."""
    marginals = [JOINT.sum(axis=1), JOINT.sum(axis=0)]
    steps = DIFFERENCE_STEP * np.eye(sum(JOINT.shape))

    def compute_entropies(shift: FloatArray) -> FloatArray:
        encoders = np.c_[0.5 + shift, 0.5 - shift]
        return gsib.Compression(JOINT, encoders[: len(JOINT)], encoders[len(JOINT) :]).entropies

    second_derivatives = np.empty((len(steps), len(steps), 9))
    for i, j in combinations_with_replacement(range(len(steps)), 2):
        corners = (
            a * b * compute_entropies(a * steps[i] + b * steps[j]) for a in (1, -1) for b in (1, -1)
        )
        second_derivatives[i, j] = second_derivatives[j, i] = sum(corners) / (
            4 * DIFFERENCE_STEP**2
        )
    rows = []
    for alpha, beta in product(alphas, betas):
        measured_hessian = second_derivatives @ gsib.gsib_loss(alpha, beta).weights
        # Eq. 13 with A(t) = ½, once for each of the two clusters.
        predicted = block_diag(*(4 * (alpha * np.diag(m) - np.outer(m, m)) for m in marginals))
        spectrum = eigh(measured_hessian, np.diag(4 * np.concatenate(marginals)), eigvals_only=True)
        min_probability, max_probability = (
            min(m.min() for m in marginals),
            max(m.max() for m in marginals),
        )
        claimed_curvature = (
            "maximum" if alpha < min_probability else "saddle" if alpha > max_probability else ""
        )
        error = abs(measured_hessian - predicted).max()
        rows.append((alpha, beta, error, spectrum[0], spectrum[-1], claimed_curvature))
    return pd.DataFrame(rows, columns=["alpha", "beta", "error", "least", "greatest", "claimed"])


def find_onsets(flip: float, points: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Solve a binary symmetric source, whose closed forms use p(t = x|x) = (1 + m)/2."""
    p = np.array([[1 - flip, flip], [flip, 1 - flip]]) / 2
    rho = 1 - 2 * flip
    m = np.tanh(np.linspace(1e-3, 12, 200_000))

    def compute_information(m: FloatArray) -> FloatArray:
        return np.log(2) - entr((1 + m) / 2) - entr((1 - m) / 2)

    def solve_from_identity(beta: float) -> gsib.Compression:
        result = gsib.plain_iteration(p, [0, 1], [0, 1], beta=beta, max_steps=20_000)
        return gsib.Compression(p, result.encoder_x, result.encoder_y)

    trace_one_sided = partial(gsib.information_curve, p, seed=seed)
    trace_symmetric = partial(gsib.symmetric_information_curve, p, seed=seed)
    relevances: dict[str, tuple[float, Callable[[float], float]]] = {
        "IB": (rho**-2, lambda beta: trace_one_sided([beta]).relevance[0]),
        "SIB branch": (
            (np.arctanh(m) / (rho * m * np.arctanh(rho * m**2))).min(),
            lambda beta: solve_from_identity(beta).value(gsib.I_TX_TY),
        ),
        "SIB": (
            (
                2 * compute_information(m[m > 0.1]) / compute_information(rho * m[m > 0.1] ** 2)
            ).min(),
            lambda beta: trace_symmetric([beta]).relevance[0],
        ),
    }
    max_beta = 1.6 * relevances["SIB"][0]
    betas = np.linspace(1, max_beta, points)
    curves = []
    thresholds = []
    for name, (exact, relevance) in relevances.items():
        low, high = 1.0, max_beta
        while high - low > BETA_RELATIVE_TOLERANCE * high:
            midpoint = (low + high) / 2
            low, high = (low, midpoint) if relevance(midpoint) > MIN_RELEVANCE else (midpoint, high)
        thresholds.append((name, high, exact, relevance(high)))
        curves += [(name, beta, relevance(beta)) for beta in sorted([*betas, low, high])]
    return (
        pd.DataFrame(curves, columns=["solution", "beta", "relevance"]),
        pd.DataFrame(thresholds, columns=["solution", "beta", "beta_exact", "jump"]),
    )


if __name__ == "__main__":
    job = start()
    alphas = sorted({1, *job.params.trivial["alphas"]})
    betas = job.params.trivial["betas"]
    save_table(check_fixed_points(alphas, betas), job.output.trivial_points)
    save_table(count_fixed_points(), job.output.trivial_counts)
    save_table(tabulate_hessians([0, *alphas], betas), job.output.hessian)
    curves, thresholds = find_onsets(
        **job.params.onset, seed=seed_for(job.params.seed, study="onset")
    )
    save_table(curves, job.output.onset)
    save_table(thresholds, job.output.onset_betas)
