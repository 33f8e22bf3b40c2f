"""Tabulate the learning curves, their limits, and sample complexity against density evolution."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from common.job import Row, load_parts, save_table, start
from common.sample_complexity import estimate_required_samples
from fitted.limits.grid import PlantedTable

TABLE_COLUMNS = list(PlantedTable._fields)
SCORE_DECIMALS = 4
MIN_RULE_TABLE_COUNT = 3  # for their factors to be reported as a rule of thumb


def summarize_curves(scores: pd.DataFrame) -> Iterator[Row]:
    """Yield each method's mean information fraction, and two exact limits at the same N.

    `seen` is the probability that both symbols of a new pair occur in the sample. It bounds the
    fraction for any encoders, because a pair with an unobserved symbol is uninformative.
    """
    for key, table_scores in scores.groupby(TABLE_COLUMNS, sort=False):
        table = PlantedTable(*key)
        limits = table.limits
        for (method, n), rows in table_scores.groupby(["arm", "n"], sort=False):
            yield table._asdict() | {
                "arm": method,
                "n": n,
                "over_threshold": n / limits.threshold,
                "share": round(rows.share.mean(), SCORE_DECIMALS),
                "share_se": round(rows.share.sem(), SCORE_DECIMALS),
                "oracle": round(limits.oracle_share(n), SCORE_DECIMALS),
                "seen": np.expm1(-n / table.size_x) * np.expm1(-n / table.size_y),
            }


def compare_with_limits(scores: pd.DataFrame, targets: list[float]) -> Iterator[Row]:
    """Yield each target's N, its ratio to density evolution's, and `factor`: N s²/max(|X|, |Y|)."""
    for key, table_scores in scores.groupby(TABLE_COLUMNS, sort=False):
        table = PlantedTable(*key)
        limits = table.limits
        log_scale = np.log(max(table.size_x, table.size_y) / table.strength**2)
        for target in sorted(set(targets)):
            required_by_method = {
                method: estimate_required_samples(rows, target)
                for method, rows in table_scores.groupby("arm", sort=False)
            }
            limit_columns = table._asdict() | {
                "target": target,
                "threshold": limits.threshold,
                "n_oracle": limits.find_oracle_sample_size(target),
                "n_planned": limits.find_planned_sample_size(target),
            }
            for method, required_samples in required_by_method.items():
                ratio = required_samples.divide_by(required_by_method["bayes"])
                yield limit_columns | {
                    "arm": method,
                    "n_bound": required_samples.bound,
                    **required_samples.to_columns("n"),
                    **required_samples._replace(logs=required_samples.logs - log_scale).to_columns(
                        "factor"
                    ),
                    "bound": ratio.bound,
                    **ratio.to_columns("ratio"),
                }


def mark_rule_of_thumb(distances: pd.DataFrame) -> pd.DataFrame:
    """Flag belief propagation's rows at the largest target, if enough tables determine N."""
    is_selected = distances.eval(
        "target == target.max() and arm == 'propagation' and n_bound == 'none'"
    )
    has_enough_tables = is_selected.sum() >= MIN_RULE_TABLE_COUNT
    return distances.assign(rule_of_thumb=is_selected & has_enough_tables)


if __name__ == "__main__":
    job = start()
    scores = load_parts(job.input.scores)
    save_table(pd.DataFrame(summarize_curves(scores)), job.output.limit_curves)
    distances = pd.DataFrame(compare_with_limits(scores, job.params.targets))
    save_table(mark_rule_of_thumb(distances), job.output.limit_distances)
