"""Row selections of errors.csv that the tables, verdicts and figures have in common."""

import pandas as pd

LOSSES = ["gsib_loss", "two_gib_loss"]  # the simultaneous one first; each is a function of gsib
MIN_EXPECTED_COUNT = 10  # the minimum expected count at which the leading order should hold
MAX_RELATIVE_ERROR = 0.05  # a less precise bias is plotted as an upper limit


def select_sweep(errors: pd.DataFrame, sweep: str) -> pd.DataFrame:
    return errors[errors.sweeps.str.contains(rf"\b{sweep}\b")]


def is_resolved(errors: pd.DataFrame) -> pd.Series:
    return errors.bias_se < MAX_RELATIVE_ERROR * errors.bias_mc.abs()


def select_median_size(errors: pd.DataFrame) -> pd.DataFrame:
    """Return the main grid at its median alphabet size."""
    grid = select_sweep(errors, "grid")
    median_size = grid.size_x.drop_duplicates().quantile(0.5, "lower")
    return grid[grid.size_x == median_size].sort_values("n")
