"""Aggregate the records of the networks trained on the population and on each sample size."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import entr

import gsib
from common import estimates
from common.job import Row, save_table, start
from networks.curves import compute_optimal_deterministic_loss, compute_optimal_losses
from networks.units import DECIMALS, NATS_PER_BIT, average_over_seeds

BASELINES = ["input", "curve", "ordinary", "cross_entropy", "deterministic"]


def compare_with_deterministic(gaps: pd.DataFrame, best_deterministic: pd.Series) -> Iterator[Row]:
    """Yield, per β, the better deterministic network's gap minus the stochastic one's."""
    for beta, rows in gaps[gaps.n.isna()].groupby("beta"):
        gap = rows.pivot(index="seed", columns="training", values="gap")
        baseline = gap[min(["deterministic", "rounded"], key=lambda name: gap[name].mean())]
        yield (
            {"beta": beta, "seeds": len(gap), "best_deterministic": best_deterministic[beta]}
            | estimates.estimate_mean(gap.bottleneck).to_error_columns("stochastic")
            | estimates.estimate_mean(baseline).to_error_columns("deterministic")
            | estimates.estimate_mean(baseline - gap.bottleneck).to_error_columns("advantage")
        )


def select_leave_one_out_beta(rows: pd.DataFrame) -> pd.Series:
    """Return each sample's log-loss at the β that minimises that of the other samples."""
    losses = rows.pivot(index="seed", columns="beta", values="prediction_distortion")
    leave_one_out_sums = losses.sum() - losses
    return pd.Series(
        {seed: losses.loc[seed, beta] for seed, beta in leave_one_out_sums.idxmin(axis=1).items()}
    )


def compare_log_losses(rows: pd.DataFrame, input_count: int, input_entropy: float) -> Iterator[Row]:
    """Yield each baseline's log-loss minus the bottleneck network's, paired by sample."""
    for n, size_rows in rows.groupby("n"):
        bottleneck_rows = select_leave_one_out_beta(size_rows[size_rows.training == "bottleneck"])
        for baseline in BASELINES:
            baseline_rows = size_rows[size_rows.training == baseline]
            loss = select_leave_one_out_beta(baseline_rows)
            row = {
                "n": int(n),
                "samples_per_input": n / input_count,
                "rival": baseline,
                "seeds": len(loss),
            }
            if baseline == "ordinary":
                row["rival_kept"] = baseline_rows.complexity.min() / input_entropy
            yield (
                row
                | estimates.estimate_mean(bottleneck_rows).to_error_columns("compressed")
                | estimates.estimate_mean(loss).to_error_columns("rival_loss")
                | estimates.estimate_mean(loss - bottleneck_rows).to_error_columns("benefit")
            )


def select_first_seed(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the values of seed 0, with the standard deviation over seeds as their error."""
    values = rows.drop(columns="unit").set_index(keys)
    seeds = values.pop("seed")
    standard_deviations = values.groupby(keys).std().round(DECIMALS).add_suffix("_se")
    return values[seeds == 0].join(standard_deviations).assign(unit="bits").reset_index()


if __name__ == "__main__":
    job = start()
    parts = defaultdict(list)
    for path in job.input.runs:
        for name, rows in pd.read_pickle(path):
            parts[name].append(rows)
    records = {name: pd.concat(rows, ignore_index=True) for name, rows in parts.items()}

    population = gsib.voting_task().joint
    gaps = records["gaps"]
    optimal_losses = compute_optimal_losses(population, gaps.beta.unique())
    deterministic_losses = np.array(
        [compute_optimal_deterministic_loss(population, beta) for beta in optimal_losses.index]
    )
    best_deterministic = (deterministic_losses - optimal_losses) / NATS_PER_BIT
    input_entropy = entr(population.sum(axis=1)).sum() / NATS_PER_BIT
    predictions = pd.concat([gaps, records["tables"]])
    violations = records["checks"].agg({"layers": "sum", "gained": "max", "beyond": "max"})
    optima = records["optima"].eval("slack = worst_case - true_distortion")
    tables = {
        "trained_gaps": average_over_seeds(gaps, ["training", "n", "beta"]),
        "trained_advantage": pd.DataFrame(
            compare_with_deterministic(gaps, best_deterministic)
        ).round(DECIMALS),
        "trained_benefit": pd.DataFrame(
            compare_log_losses(predictions, len(population), input_entropy)
        ).round(DECIMALS),
        "network_optima": average_over_seeds(optima, ["constant", "n"]),
        "network_checks": pd.DataFrame([violations]),
        "network_shown": select_first_seed(records["shown"], ["training", "n", "layer"]),
        "network_plane": records["plane"].drop(columns="seed"),
    }
    for name, rows in tables.items():
        typed_rows = rows.astype({"n": "Int64"}) if "n" in rows else rows
        save_table(typed_rows.assign(unit="bits"), job.output[name])
