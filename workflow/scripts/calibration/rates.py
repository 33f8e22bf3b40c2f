"""Rates of outcomes among simulated analyses, and whether they meet their targets."""

import pandas as pd

from common.estimates import compute_binomial_interval

MIN_COVERAGE = 0.92
SIGNIFICANCE_LEVEL = 0.01
MIN_TABLE_COUNT = 100


def tabulate_rates(outcomes: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Return each measure's rate overall and by each of `columns`, with exact intervals."""
    outcomes = outcomes.assign(all="all")
    rows = []
    for column in ("all", *columns):
        for (measure, level), hits in outcomes.groupby(["measure", column], sort=False).hit:
            low, high = compute_binomial_interval(hits.sum(), len(hits))
            row = {"measure": measure, "by": column, "level": level, "tables": len(hits)}
            row |= {"share": hits.mean(), "share_low": low, "share_high": high}
            rows.append(row | _compare_with_target(str(measure), len(hits), hits.mean(), low))
    return pd.DataFrame(rows)


def _compare_with_target(measure: str, table_count: int, rate: float, low: float) -> dict:
    """Coverage must reach its minimum; false structure may exceed the level only by chance."""
    if measure.startswith("coverage"):
        target, is_met = MIN_COVERAGE, rate >= MIN_COVERAGE
    elif measure == "false_structure":
        target, is_met = SIGNIFICANCE_LEVEL, low <= SIGNIFICANCE_LEVEL
    else:
        return {}
    verdict = "met" if is_met else "missed"
    return {"target": target, "verdict": verdict if table_count >= MIN_TABLE_COUNT else "untested"}
