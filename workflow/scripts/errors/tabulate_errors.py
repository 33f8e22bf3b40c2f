"""Join simulation with theory, and derive the tables that compare them."""

from math import nan
from typing import NamedTuple

import pandas as pd

from common.estimates import Estimate, estimate_exponent, to_log_estimates
from common.job import Row, load_parts, save_table, start
from errors.compressions import ROW_KEYS
from errors.selections import (
    LOSSES,
    MIN_EXPECTED_COUNT,
    is_resolved,
    select_median_size,
    select_sweep,
)

RATIO_COLUMNS = ["rms_ratio", "rms_ratio_se", "spread_ratio", "spread_ratio_se"]
MIN_CARDINALITY = 8  # the paper's exponents assume cardinalities well above 1
MIN_RANGE_RATIO = 4  # of the largest value to the smallest, for a slope
MIN_Z_SCORE = 5  # of a value that enters a slope


class ScalingLaw(NamedTuple):
    quantity: str
    variable: str
    sweep: str
    fixed_variable: str
    claimed_exponents: dict[str, float]  # for each statistic, the exponent that the paper gives


SCALING_LAWS = [
    ScalingLaw("bias", "n", "grid", "size_x", {"gsib_loss": -1, "two_gib_loss": -1}),
    ScalingLaw("bias", "size_x", "grid", "n", {"gsib_loss": 0, "two_gib_loss": 1}),
    ScalingLaw("bias", "clusters_x", "clusters", "n", {"I_TX_TY": 2, "I_TX_Y": 1}),
    ScalingLaw("spread", "n", "grid", "size_x", {"gsib_loss": -0.5, "two_gib_loss": -0.5}),
    ScalingLaw("spread", "size_x", "grid", "n", {"gsib_loss": 0, "two_gib_loss": 0}),
]


def join_simulation_and_theory(simulated: pd.DataFrame, theory: pd.DataFrame) -> pd.DataFrame:
    errors = simulated.merge(theory, on=ROW_KEYS, validate="one_to_one")
    errors = errors.rename(columns={"clusters": "clusters_x"})
    errors.insert(errors.columns.get_loc("encoder"), "clusters_y", errors.clusters_x)
    return errors.assign(resolved=is_resolved(errors))


def tabulate_bias_ratios(errors: pd.DataFrame) -> pd.DataFrame:
    """Tabulate each loss's bias over its leading order, with the minimum expected count."""
    rows = errors[errors.statistic.isin(LOSSES) & (errors.bias_theory != 0)]
    return rows[["family", "encoder", "statistic", "min_expected_count"]].assign(
        ratio=rows.bias_mc / rows.bias_theory,
        ratio_se=rows.bias_se / rows.bias_theory.abs(),
        resolved=rows.resolved,
    )


def tabulate_error_ratios(errors: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the ratios, two GIBs to GSIB, of the RMS error and the standard deviation."""
    key_columns = [
        "family",
        "size_x",
        "size_y",
        "clusters_x",
        "encoder",
        "n",
        "alpha",
        "beta",
        "sweeps",
    ]
    return errors.dropna(subset="rms_ratio")[key_columns + RATIO_COLUMNS]


def tabulate_overview(errors: pd.DataFrame) -> pd.DataFrame:
    """Tabulate, in one row, the statistics over all configurations that the supplement reports."""
    losses = errors[errors.statistic.isin(LOSSES)]
    varying_rows = errors[errors.bias_se > 0]
    well_sampled_rows = varying_rows[varying_rows.min_expected_count >= MIN_EXPECTED_COUNT]
    nonzero_quantile_rows = losses[losses.quantile_mc > 0]
    row: Row = {
        "min_expected_count": MIN_EXPECTED_COUNT,
        "median_size": select_median_size(errors).size_x.iloc[0],
        "resolved_fraction": losses.resolved.mean(),
        "bounded_count": len(nonzero_quantile_rows),
        "looser_count": (
            nonzero_quantile_rows.bound_tighter > nonzero_quantile_rows.bound_paper
        ).sum(),
    }
    for kind, rows in (
        ("theory", well_sampled_rows),
        ("exact", varying_rows.dropna(subset="bias_exact")),
    ):
        row[f"{kind}_count"] = len(rows)
        deviation = (rows.bias_mc - rows[f"bias_{kind}"]).abs()
        row[f"{kind}_coverage"] = (deviation < 2 * rows.bias_se).mean()
    for kind in ("paper", "tighter"):
        row[f"{kind}_looseness"] = (
            nonzero_quantile_rows[f"bound_{kind}"] / nonzero_quantile_rows.quantile_mc
        ).median()
        row[f"{kind}_violation_rate"] = (errors[f"past_{kind}"] / errors.replicates).max()
    return pd.DataFrame([row])


def fit_exponents(errors: pd.DataFrame) -> pd.DataFrame:
    """Fit log–log slopes to the longest well-sampled series of each sweep."""
    rows = []
    for law in SCALING_LAWS:
        sweep_rows = select_sweep(errors, law.sweep)
        is_measured = (
            sweep_rows[f"{law.quantity}_mc"].abs() > MIN_Z_SCORE * sweep_rows[f"{law.quantity}_se"]
        )
        is_large = (sweep_rows.min_expected_count >= MIN_EXPECTED_COUNT) & (
            sweep_rows[law.variable] >= MIN_CARDINALITY
        )
        usable_rows = sweep_rows[is_measured & is_large]
        for name, exponent in law.claimed_exponents.items():
            series = [
                part
                for _, part in usable_rows[usable_rows.statistic == name].groupby(
                    law.fixed_variable
                )
            ]
            points = max(series, key=len, default=usable_rows[:0])
            row: Row = {"quantity": law.quantity, "against": law.variable, "statistic": name}
            row |= {"cells": len(points), "claimed": exponent}
            rows.append(row | _fit_slope(points, law).to_interval_columns("exponent"))
    return pd.DataFrame(rows)


def _fit_slope(points: pd.DataFrame, law: ScalingLaw) -> Estimate:
    values = points[law.variable]
    if not values.max() >= MIN_RANGE_RATIO * values.min():
        return Estimate(nan, nan, nan)
    return estimate_exponent(
        values, to_log_estimates(points[f"{law.quantity}_mc"], points[f"{law.quantity}_se"])
    )


if __name__ == "__main__":
    job = start()
    errors = join_simulation_and_theory(
        load_parts(job.input.simulated), load_parts(job.input.theory)
    )
    save_table(errors.drop(columns=RATIO_COLUMNS), job.output.errors)
    save_table(tabulate_bias_ratios(errors), job.output.collapse)
    save_table(tabulate_error_ratios(errors), job.output.error_ratios)
    save_table(tabulate_overview(errors), job.output.error_overview)
    save_table(fit_exponents(errors), job.output.exponents)
