"""Train and evaluate every kind of network, on the population or on samples of one size."""

from collections.abc import Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

import gsib
from common.job import Row, seed_for, start
from gsib.networks.layers import LayerChain, enumerate_binary_patterns
from gsib.networks.tasks import Task
from networks.curves import compute_optimal_losses, tabulate_branches
from networks.evaluation import (
    LayerEvaluator,
    compute_excess_log_loss,
    compute_output_encoder,
    compute_stochastic_encoder,
    compute_threshold_encoder,
    measure_bound_violations,
)
from networks.network import BottleneckLoss
from networks.training import Trainer, TrainingSettings, train_layerwise
from networks.units import NATS_PER_BIT, convert_to_bits

INTERIOR_MARGIN = 0.01 * NATS_PER_BIT  # minimum distance of an interior R* from the curve's ends

type Records = Iterator[tuple[str, pd.DataFrame]]  # record names with their rows


class TrainedNetwork(NamedTuple):
    training: str
    betas: list[float]  # at which it is compared with the IB curve
    chain: LayerChain


def train_all_networks(
    trainer: Trainer, task: Task, betas: list[float], level_counts: list[int], seed: int
) -> Iterator[TrainedNetwork]:
    """Yield each kind of network, trained on `task` alone, for `betas` in descending order."""
    inputs = task.inputs
    encoders = [compute_stochastic_encoder(trainer.fit(BottleneckLoss(b)), inputs) for b in betas]
    for beta, encoder in zip(betas, encoders, strict=True):
        yield TrainedNetwork("bottleneck", [beta], LayerChain([encoder]))

    rng = np.random.default_rng(seed)
    states = enumerate_binary_patterns(trainer.settings.unit_count)
    layers = train_layerwise(encoders[0].T @ task.joint, betas[1:], trainer.settings, rng)
    channels = [encoders[0], *(compute_stochastic_encoder(layer, states) for layer in layers)]
    for depth, beta in enumerate(betas, 1):
        yield TrainedNetwork("layerwise", [beta], LayerChain(channels[:depth]))

    encoder = compute_stochastic_encoder(trainer.fit(BottleneckLoss(inf)), inputs)
    yield TrainedNetwork("cross_entropy", betas, LayerChain([encoder]))
    for beta in betas:
        hard_encoder = compute_threshold_encoder(trainer.fit(BottleneckLoss(beta, alpha=0)), inputs)
        yield TrainedNetwork("deterministic", [beta], LayerChain([hard_encoder]))

    baseline = trainer.baseline
    chains = [LayerChain([compute_output_encoder(baseline, inputs, k)]) for k in level_counts]
    outputs = pd.DataFrame([chain.information(task.joint).iloc[-1] for chain in chains])
    for beta in betas:
        best_index = np.argmin(outputs.complexity + beta * outputs.distortion)
        yield TrainedNetwork("rounded", [beta], chains[best_index])
    yield TrainedNetwork("ordinary", betas, LayerChain([compute_output_encoder(baseline, inputs)]))


def find_optima(limit: gsib.SampleLimit, constants: list[float]) -> Iterator[Row]:
    """Yield (R*, D*) per constant. A D* above I(X;Y), the maximum distortion, is vacuous."""
    for constant in constants:
        optimum = limit.find_optimum(constant * NATS_PER_BIT)
        max_rate = limit.curve.complexity.max()
        is_informative = optimum.worst_case < gsib.mutual_information(limit.truth)
        is_interior = INTERIOR_MARGIN < optimum.complexity < max_rate - INTERIOR_MARGIN
        is_bound = optimum.true_distortion <= optimum.worst_case
        yield optimum.to_dict() | {
            "constant": constant,
            "informative": is_informative,
            "interior": is_informative and is_interior,
            "holds": is_informative and is_interior and is_bound,
        }


class Experiment:
    """Training on samples of size `n`, or on the population distribution if `n` is None."""

    def __init__(self, settings: Any, n: int | None) -> None:
        self.settings = settings
        self.n = n
        self.task = gsib.voting_task()
        self.betas = sorted(settings.training["betas"], reverse=True)
        self.optimal_losses = compute_optimal_losses(self.task.joint, self.betas)
        self.population_curve = self._trace_curve(self.task.joint, settings.points)

    def run_replicate(self, replicate: int) -> Records:
        if self.n is None:
            yield from self._evaluate_networks(replicate, self.task, None)
            return
        settings = self.settings
        population = self.task.joint
        sample_seed = seed_for(settings.seed, training_sample=replicate, n=self.n)
        sample = gsib.sample(population, self.n, sample_seed)
        curve = self._trace_curve(sample, settings.sample_points)
        limit = gsib.SampleLimit(sample, curve, population, settings.constant * NATS_PER_BIT)
        constants = sorted({settings.constant, *settings.other_constants})
        yield "optima", pd.DataFrame(find_optima(limit, constants))
        yield "tables", limit.curve[["beta", "prediction_distortion"]].assign(training="curve")
        identity = LayerChain([sp.eye_array(len(population), format="csr")])
        metrics = LayerEvaluator(population, self.optimal_losses, limit).evaluate_chain(identity)
        yield "tables", pd.DataFrame([metrics | {"training": "input", "beta": inf}])
        if self.n == settings.shown["n"] and replicate == 0:
            points = tabulate_branches(sample, curve, settings.branches)
            distortions = limit.curve[["worst_case", "true_distortion"]]
            yield "plane", points.join(distortions).assign(point="curve")
            yield "plane", pd.DataFrame([limit.optimum]).assign(point="optimum")
        empirical_task = Task(self.task.inputs, sample.toarray() / self.n)
        yield from self._evaluate_networks(replicate, empirical_task, limit)

    def _trace_curve(self, table: Any, point_count: int) -> pd.DataFrame:
        return gsib.information_curve(table, np.geomspace(1, self.settings.max_beta, point_count))

    def _evaluate_networks(
        self, replicate: int, training_task: Task, limit: gsib.SampleLimit | None
    ) -> Records:
        training = self.settings.training
        decays = (training[key] / self.n if self.n else 0.0 for key in ("decay", "ordinary_decay"))
        settings = TrainingSettings(
            training["features"], training["units"], training["iterations"], *decays
        )
        seed = seed_for(self.settings.seed, network=replicate, n=self.n)
        trainer = Trainer(training_task, settings, np.random.default_rng(seed))
        evaluator = LayerEvaluator(self.task.joint, self.optimal_losses, limit)
        networks = train_all_networks(
            trainer, training_task, self.betas, self.settings.levels, seed
        )
        rows = []
        last_chains = {}
        for network in networks:
            metrics = evaluator.evaluate_chain(network.chain) | {"training": network.training}
            if network.training == "ordinary":
                log_loss = compute_excess_log_loss(trainer.baseline, self.task)
                metrics["prediction_distortion"] = log_loss
            rows += [evaluator.add_gap(beta, metrics) for beta in network.betas]
            last_chains[network.training] = network.chain
        yield "gaps", pd.DataFrame(rows)

        violations = measure_bound_violations(
            last_chains["layerwise"], self.task.joint, self.population_curve
        )
        yield "checks", pd.DataFrame([violations])
        if limit is not None and self.n == self.settings.shown["n"]:
            for name in "layerwise", "cross_entropy":
                layers = last_chains[name].information(limit.sample)[["complexity", "distortion"]][
                    1:
                ]
                layers["worst_case"] = limit.compute_worst_case(
                    layers.complexity, layers.distortion
                )
                yield "shown", layers.reset_index().assign(training=name)


if __name__ == "__main__":
    job = start()
    n = None if job.wildcards.n == "truth" else int(job.wildcards.n)
    experiment = Experiment(job.params, n)
    records = [
        (name, convert_to_bits(rows).assign(n=n or np.nan, seed=replicate))
        for replicate in range(job.params.seeds)
        for name, rows in experiment.run_replicate(replicate)
    ]
    pd.to_pickle(records, job.output[0])
