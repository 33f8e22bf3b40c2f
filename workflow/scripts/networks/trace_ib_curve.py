"""The IB curve and bifurcations of the voting task, and bifurcations of reference tables."""

import numpy as np
import pandas as pd
from scipy.special import rel_entr

import gsib
from common.job import Row, save_table, seed_for, start
from gsib.distributions.checks import FloatArray
from networks.curve_rules import MIN_CHORD_RATE
from networks.units import NATS_PER_BIT, convert_to_bits

FLIP_PROBABILITIES = np.array([0.1, 0.2, 0.3])


def compute_mean_divergence(p: FloatArray, encoder: FloatArray) -> float:
    """Return E d(x,t), with d = KL[p(y|x) ‖ p(y|t)], summed term by term."""
    p_x = p.sum(axis=1, keepdims=True)
    joint = encoder.T @ p + np.finfo(float).tiny
    divergences = rel_entr((p / p_x)[:, None], joint / joint.sum(axis=1, keepdims=True))
    return float((p_x * encoder * divergences.sum(axis=2)).sum())


def compute_effective_cluster_count(p: FloatArray, encoder: FloatArray) -> float:
    """Return the K of a hard encoder whose Î(T;Y) has the same bias, (K − 1)(|Y| − 1)/2n."""
    compression = gsib.Compression(p, encoder, np.zeros(p.shape[1], int))
    return 1 + 2 * gsib.bias(gsib.I_TX_Y, compression, 1) / (p.shape[1] - 1)


def compare_with_closed_form(
    source: str, table: FloatArray, exact_betas: FloatArray
) -> pd.DataFrame:
    bifurcations = gsib.bifurcations(table, 10)[["beta", "eigenvalue_beta"]]
    return bifurcations.assign(source=source, exact_beta=pd.Series(exact_betas))


def find_random_onset(seed: int) -> Row:
    table = np.random.default_rng(seed).gamma(0.5, size=(8, 8))
    scaled_table = table / np.sqrt(np.outer(table.sum(axis=1), table.sum(axis=0)))
    eigenvalue_beta = np.linalg.svd(scaled_table, compute_uv=False)[1] ** -2
    onset = gsib.critical_betas(table, 1.001 * eigenvalue_beta)[0]
    return {"source": "random", "beta": onset, "eigenvalue_beta": eigenvalue_beta}


def add_relative_lead(bifurcations: pd.DataFrame) -> pd.DataFrame:
    """Add `sooner`, the fraction by which `beta` is below `eigenvalue_beta`."""
    return bifurcations.assign(
        sooner=(1 - bifurcations.beta / bifurcations.eigenvalue_beta).round(6) + 0.0
    )


if __name__ == "__main__":
    job = start()
    settings = job.params
    p = gsib.voting_task().joint
    betas = np.geomspace(1, settings.max_beta, settings.points)

    curve = gsib.information_curve(p, betas)
    distortion = (gsib.mutual_information(p) - curve.relevance).clip(0)
    points = curve[["beta", "complexity"]].assign(distortion=distortion)
    points["direct_distortion"] = [compute_mean_divergence(p, q) for q in curve.encoder]
    points["effective_clusters"] = [compute_effective_cluster_count(p, q) for q in curve.encoder]
    points["effective_over_nominal"] = points.effective_clusters / np.exp(curve.complexity)
    rate_steps = points.complexity.diff()
    is_long_chord = rate_steps > MIN_CHORD_RATE * NATS_PER_BIT
    points["chord_slope"] = points.distortion.diff() / rate_steps.where(is_long_chord)
    points["chord_beta"] = np.sqrt(points.beta * points.beta.shift())
    save_table(convert_to_bits(points), job.output.limit)

    clusters = gsib.optimal_clusters(p, betas)
    clusters["posterior"] = [decoder[1] for decoder in clusters.pop("decoder")]
    save_table(clusters.round(9), job.output.clusters)

    bifurcations = gsib.bifurcations(p, settings.max_beta)
    bifurcations["distortion"] = gsib.mutual_information(p) - bifurcations.pop("relevance")
    save_table(convert_to_bits(add_relative_lead(bifurcations)), job.output.bifurcations)

    factors = [np.array([[1 - flip, flip], [flip, 1 - flip]]) for flip in FLIP_PROBABILITIES]
    seeds = [seed_for(settings.seed, onset=index) for index in range(settings.random_tables)]
    onsets = [
        compare_with_closed_form(
            "symmetric",
            np.kron(np.kron(*factors[:2]), factors[2]),
            (1 - 2 * FLIP_PROBABILITIES) ** -2,
        ),
        compare_with_closed_form(
            "lopsided", np.array([[2, 0], [1, 1]]), np.log([2]) / np.log(4 / 3)
        ),
        pd.DataFrame(map(find_random_onset, seeds)),
    ]
    save_table(add_relative_lead(pd.concat(onsets)), job.output.onsets)
