"""The excess log-loss of one sigmoid unit as a function of the coupling of its inputs."""

import numpy as np
import pandas as pd
from scipy.special import entr

from common.job import Row, save_table, start
from gsib.networks.tasks import Task, compute_bayes_weights, create_coupled_task
from networks.evaluation import compute_excess_log_loss
from networks.training import Trainer, TrainingSettings
from networks.units import convert_to_bits

SINGLE_UNIT = TrainingSettings(feature_count=0, unit_count=1, max_iterations=100)


def compute_total_correlation(task: Task) -> float:
    """Return Σ H(Xⱼ|Y) − H(X|Y), which is zero exactly if the inputs are independent given Y."""
    prior = task.joint.sum(axis=0)
    p_positive = (task.inputs > 0).T @ task.joint / prior
    marginal_entropies = (entr(p_positive) + entr(1 - p_positive)).sum(axis=0)
    joint_entropies = entr(task.joint / prior).sum(axis=0)
    return float(prior @ (marginal_entropies - joint_entropies))


def evaluate_units(pair_count: int, coupling: float) -> list[Row]:
    """Evaluate the unit of Eq. 2 and a trained unit, whose convex loss makes it the optimal one."""
    task = create_coupled_task(pair_count, coupling)
    networks = {
        "formula": [np.append(*compute_bayes_weights(task))[None]],
        "best unit": Trainer(task, SINGLE_UNIT, np.random.default_rng(0)).baseline,
    }
    labels = {"coupling": coupling, "dependence": compute_total_correlation(task)}
    return [
        labels | {"model": model, "prediction_distortion": compute_excess_log_loss(network, task)}
        for model, network in networks.items()
    ]


if __name__ == "__main__":
    job = start()
    couplings = [0, *sorted(job.params.couplings)]
    rows = [row for coupling in couplings for row in evaluate_units(job.params.pairs, coupling)]
    save_table(convert_to_bits(pd.DataFrame(rows)), job.output[0])
