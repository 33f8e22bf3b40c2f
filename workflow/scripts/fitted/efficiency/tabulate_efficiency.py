"""Tabulate learning curves, sample complexities, and their scaling with the alphabet size."""

import pandas as pd

from common.estimates import estimate_mean
from common.job import load_parts, save_table, start
from common.sample_complexity import (
    REFERENCE_METHOD,
    RequiredSamples,
    estimate_required_samples,
    tabulate_scaling_exponents,
)
from fitted.methods import PAPER_METHODS

CURVE_COLUMNS = ["setting", "size_x"]
SETTING_COLUMNS = ["setting", "kind", "family", "strength", "clusters", "start", "trials", "beta"]
KEY_COLUMNS = [*SETTING_COLUMNS, "size_x", "size_y", "attainable", "replicates", "arm"]
SECONDARY_METRICS = ["own_loss", "smaller_side"]
DIAGNOSTICS = ["search_failed", "complexity_gap"]
SCORE_DECIMALS = 4  # finer than the standard errors; keeps the long table small


def add_optional_columns(fits: pd.DataFrame) -> pd.DataFrame:
    """Add, as NaN, the metrics and diagnostics that no fit of this run defines."""
    return fits.reindex(columns=fits.columns.union(SECONDARY_METRICS + DIAGNOSTICS, sort=False))


def tabulate_learning_curves(fits: pd.DataFrame) -> pd.DataFrame:
    groups = fits.assign(regret=1 - fits.own_loss).groupby([*CURVE_COLUMNS, "arm", "n"], sort=False)
    scores = groups[["share", "regret"]]
    return scores.mean().join(scores.sem().add_suffix("_se")).round(SCORE_DECIMALS).reset_index()


def estimate_by_method(
    curve: pd.DataFrame, target: float, metric: str = "share"
) -> dict[str, RequiredSamples]:
    """Return each method's sample complexity; it is unknown where `metric` is undefined."""
    return {
        str(method): estimate_required_samples(rows, target, metric)
        for method, rows in curve.groupby("arm", sort=False)
    }


def tabulate_required_samples(fits: pd.DataFrame, target: float) -> pd.DataFrame:
    """Tabulate each setting, size and method's sample complexity, and its ratio to GSIB's."""
    rows = []
    for _, curve in fits.groupby(CURVE_COLUMNS, sort=False):
        primary_estimates = estimate_by_method(curve, target)
        secondary_estimates = {
            name: estimate_by_method(curve, target, name) for name in SECONDARY_METRICS
        }
        for method, required_samples in primary_estimates.items():
            method_fits = curve[curve.arm == method]
            ratio = required_samples.divide_by(primary_estimates[REFERENCE_METHOD])
            row = {**method_fits.iloc[0][KEY_COLUMNS], "target": target}
            row |= {"n_bound": required_samples.bound} | required_samples.to_columns("n")
            row |= {"bound": ratio.bound} | ratio.to_columns("ratio")
            for metric, estimates in secondary_estimates.items():
                ratio = estimates[method].divide_by(estimates[REFERENCE_METHOD])
                row |= {f"{metric}_bound": ratio.bound} | ratio.to_columns(f"{metric}_ratio")
            for name in DIAGNOSTICS:
                row |= estimate_mean(method_fits[name]).to_error_columns(name)
            rows.append(row)
    return pd.DataFrame(rows)


def tabulate_targets(fits: pd.DataFrame, targets: list[float]) -> pd.DataFrame:
    """Tabulate the paper's methods at every target, in the base setting at its largest size."""
    base_fits = fits[(fits.kind == "base") & fits.arm.isin(PAPER_METHODS)]
    base_fits = base_fits[base_fits.size_x == base_fits.size_x.max()]
    rows = pd.concat(tabulate_required_samples(base_fits, value) for value in sorted(set(targets)))
    return rows.filter(regex="^(size_x|arm|target|replicates|bound|n$|n_|ratio)")


def tabulate_exponents(fits: pd.DataFrame, target: float) -> pd.DataFrame:
    """Tabulate each setting's scaling exponents in |X|.

    Sizes differ in their replicate counts, so the jackknife omits one group of replicates.
    """
    keys = ["setting", "kind", "size_x", "arm", "n", "jackknife_group"]
    group_means = fits.groupby(keys, sort=False).share.mean().reset_index()
    curves = group_means.rename(columns={"jackknife_group": "replicate"})
    return pd.concat(
        tabulate_scaling_exponents(rows, "size_x", target).assign(setting=setting, kind=kind)
        for (setting, kind), rows in curves.groupby(["setting", "kind"], sort=False)
    )


if __name__ == "__main__":
    job = start()
    fits = add_optional_columns(load_parts(job.input.fits))
    target = job.params.target
    all_targets = [target, *job.params.other_targets]
    save_table(tabulate_learning_curves(fits), job.output.learning_curves)
    save_table(tabulate_required_samples(fits, target), job.output.efficiency_needed)
    save_table(tabulate_exponents(fits, target), job.output.efficiency_exponents)
    save_table(tabulate_targets(fits, all_targets), job.output.efficiency_targets)
