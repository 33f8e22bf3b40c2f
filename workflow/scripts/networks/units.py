"""Conversion of the study's tables to bits, and their aggregation over seeds."""

from math import log

import pandas as pd

NATS_PER_BIT = log(2)
DECIMALS = 10  # later digits are rounding error, which differs between processors
INFORMATION_COLUMNS = [
    *("complexity", "relevance", "distortion", "worst_case", "dependence", "gap"),
    *("direct_distortion", "true_distortion", "prediction_distortion", "best_deterministic"),
    *("complexity_gap", "training_gap", "worst_case_gap", "true_gap", "gained", "beyond"),
]


def convert_to_bits(table: pd.DataFrame) -> pd.DataFrame:
    """Convert the `INFORMATION_COLUMNS` of `table` from nats to bits."""
    bit_columns = (table.filter(INFORMATION_COLUMNS) / NATS_PER_BIT).round(DECIMALS)
    return table.assign(**bit_columns + 0.0, unit="bits")  # adding 0 turns −0 into 0


def average_over_seeds(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the mean of each column per value of `keys`, and its standard error as `<name>_se`."""
    groups = rows.drop(columns=["seed", "unit"], errors="ignore").groupby(keys, dropna=False)
    summary = groups.mean().join(groups.sem().round(DECIMALS).add_suffix("_se"))
    return summary.assign(seeds=groups.size(), unit="bits").reset_index()
