"""The outcomes of the paper's iteration and of our solver, from the same initializations."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import gsib
from common.job import Row, save_table, seed_for, start

LOSS_TOLERANCE = 1e-5  # nats; also the maximum relevance of a trivial solution


class SearchResult(NamedTuple):
    search: str
    loss: float
    relevance: float
    converged: bool


def run_searches(
    p: Any, alpha: float, beta: float, settings: dict[str, Any], rng: np.random.Generator
) -> Iterator[SearchResult]:
    cluster_count = settings["groups"]

    def run_solver(search: str, **options: Any) -> SearchResult:
        model = gsib.SymmetricBottleneck(
            cluster_count, alpha, beta, random_state=rng, **options
        ).fit(p)
        return SearchResult(search, model.loss_, model.relevance_, model.converged_)

    for _ in range(settings["starts"]):
        soft_encoders = list(rng.dirichlet(np.ones(cluster_count), (2, p.shape[0])))
        hard_encoders = [q.argmax(axis=1) for q in soft_encoders]
        for search, (q, r) in {"plain_soft": soft_encoders, "plain_hard": hard_encoders}.items():
            result = gsib.plain_iteration(p, q, r, alpha=alpha, beta=beta)
            relevance = gsib.Compression(p, result.encoder_x, result.encoder_y).value(gsib.I_TX_TY)
            yield SearchResult(search, result.losses[-1], relevance, result.converged)
        yield run_solver("moves", init=hard_encoders, n_trials=1)
    for _ in range(settings["defaults"]):
        yield run_solver("default")


def count_outcomes(
    alpha: float, size: int, beta: float, settings: dict[str, Any], seed: int
) -> Iterator[Row]:
    """Yield, per search, the fractions of runs that end at a trivial point and at the best loss."""
    rng = np.random.default_rng(seed_for(seed, alpha=alpha, size=size, beta=beta))
    source = gsib.families.planted(size, settings["groups"], settings["strength"], rng)
    p = source.joint.p
    results = pd.DataFrame(run_searches(p, alpha, beta, settings, rng))
    planted = gsib.plain_iteration(p, *source.labels(settings["groups"]), alpha=alpha, beta=beta)
    best_loss = min(results.loss.min(), planted.losses[-1], 0)
    for search, runs in results.groupby("search", sort=False):
        row: Row = {"alpha": alpha, "size": size, "beta": beta, "arm": search, "starts": len(runs)}
        row |= {
            "best_loss": best_loss if best_loss < -LOSS_TOLERANCE else 0.0,
            "unconverged": (~runs.converged).sum(),
        }
        for name, is_outcome in {
            "trivial": runs.relevance < LOSS_TOLERANCE,
            "best": runs.loss < best_loss + LOSS_TOLERANCE,
        }.items():
            low, high = binomtest(is_outcome.sum(), len(is_outcome)).proportion_ci(method="wilson")
            row |= {name: is_outcome.mean(), f"{name}_low": low, f"{name}_high": high}
        yield row


def aggregate_outcomes(outcomes: pd.DataFrame) -> pd.DataFrame:
    """Average the fractions over the configurations whose best solution is non-trivial."""
    rows = []
    for (alpha, method), group in outcomes.groupby(["alpha", "arm"], sort=False):
        nontrivial_rows = group[group.best_loss < 0]
        row = {"alpha": alpha, "method": method, "runs": nontrivial_rows.starts.sum()}
        for name in "trivial", "best":
            variances = nontrivial_rows[name] * (1 - nontrivial_rows[name]) / nontrivial_rows.starts
            row[name] = nontrivial_rows[name].mean()
            row[f"{name}_se"] = np.sqrt(variances.mean() / max(len(nontrivial_rows), 1))
        rows.append(row)
    return pd.DataFrame(rows)


if __name__ == "__main__":
    job = start()
    settings = job.params.traps
    rows: list[Row] = []
    for alpha, size, beta in product((1, 0), settings["sizes"], settings["betas"]):
        rows += count_outcomes(alpha, size, beta, settings, job.params.seed)
    outcomes = pd.DataFrame(rows)
    save_table(outcomes, job.output.outcomes)
    save_table(aggregate_outcomes(outcomes), job.output.summary)
