"""Tabulate each baseline's sample complexity relative to the simultaneous method's."""

from collections.abc import Iterator
from math import inf, nan

import pandas as pd

import gsib
from common.job import Row, load_parts, save_table, start
from common.sample_complexity import (
    REFERENCE_METHOD,
    estimate_required_samples,
    tabulate_sample_ratios,
)
from fitted.gain.grid import Comparison, Curve, Goal
from fitted.gain.measure_learning_curves import get_curve_id
from fitted.gain.model import get_model


def tabulate_ratios(comparisons: list[Comparison], measurements: pd.DataFrame) -> pd.DataFrame:
    """Return one row per comparison, and one per block size for the selected estimators."""
    rows = []
    for comparison in comparisons:
        if comparison.baseline.is_validation:
            continue
        baseline = comparison.baseline
        baseline_name = baseline.method if baseline.estimator == "plug_in" else baseline.estimator
        rows.append(_compute_ratio(comparison, comparison.reference, baseline_name, measurements))
    return pd.DataFrame([*rows, *_compare_selected_estimators(comparisons, measurements)])


def select_estimator(curves: list[Curve], goal: Goal, measurements: pd.DataFrame) -> str:
    """Return the estimator whose curve reaches `goal` from the fewest samples."""

    def get_log_sample_size(curve: Curve) -> float:
        rows = _select_measurements(curve, goal, measurements)
        required_samples = estimate_required_samples(rows, goal.threshold)
        return required_samples.logs[0] if required_samples.bound in ("none", "upper") else inf

    return min(curves, key=get_log_sample_size).estimator


def _compare_selected_estimators(
    comparisons: list[Comparison], measurements: pd.DataFrame
) -> Iterator[Row]:
    """Yield the baseline "best": each method's estimator is selected on its validation curves."""
    validation: dict[tuple[str, str], list[Comparison]] = {}
    for comparison in comparisons:
        if comparison.baseline.is_validation:
            key = comparison.baseline.task, comparison.case_name
            validation.setdefault(key, []).append(comparison)
    for (task, case_name), candidates in validation.items():
        reference_estimator, baseline_estimator = (
            select_estimator(list(curves), candidates[0].goal, measurements)
            for curves in zip(*(candidate.curves for candidate in candidates), strict=True)
        )
        for comparison in comparisons:
            baseline = comparison.baseline
            is_same_series = (baseline.task, comparison.case_name) == (task, case_name)
            # The block sizes of any one corrected estimator are those that all of them share.
            is_corrected_size = baseline.estimator == candidates[-1].baseline.estimator
            if is_same_series and is_corrected_size and comparison.varied_parameter == "symbols":
                selected_comparison = comparison.replace_baseline(estimator=baseline_estimator)
                reference = comparison.reference._replace(estimator=reference_estimator)
                yield _compute_ratio(selected_comparison, reference, "best", measurements)


def _select_measurements(curve: Curve, goal: Goal, measurements: pd.DataFrame) -> pd.DataFrame:
    is_selected = (measurements.curve == get_curve_id(curve)) & (measurements.score == goal.score)
    return measurements[is_selected]


def _compute_ratio(
    comparison: Comparison, reference: Curve, baseline_name: str, measurements: pd.DataFrame
) -> Row:
    goal = comparison.goal
    _, baseline = comparison.curves
    curves = pd.concat(
        _select_measurements(curve, goal, measurements).assign(arm=name)
        for name, curve in {REFERENCE_METHOD: reference, baseline_name: baseline}.items()
    )
    case = comparison.baseline.case
    model = get_model(case)
    attainable = model.planted_compression.value(gsib.I_TX_TY)
    return {
        "encoders": baseline.task,
        "case": comparison.case_name,
        "dial": comparison.varied_parameter,
        "symbols": case.word_length or case.symbol_count,
        "collision_alphabet_size": model.collision_alphabet_size,
        "pools": case.block_counts[0],
        "per_pool": case.block_size,
        "wrong_fraction": model.wrong_fraction,
        "attainable_fraction": attainable / gsib.mutual_information(model.joint),
        "cap": case.max_clusters,
        "beta": model.beta,
        "score": goal.score,
        "estimator": baseline.estimator,
        "simultaneous_estimator": reference.estimator,
        **tabulate_sample_ratios(curves, goal.threshold).iloc[0],
        "target": goal.target,
        "at_target": comparison.varied_parameter != "target",
        "n_rival_theory": _predict_sample_size(comparison)
        if baseline_name == "independent"
        else nan,
    }


def _predict_sample_size(comparison: Comparison) -> float:
    """Return the N below which the plug-in GIBs prefer a wrong partition, or NaN if unknown."""
    case = comparison.baseline.case
    model = get_model(case)
    if comparison.goal.score == "shared" and comparison.varied_parameter == "symbols":
        return case.symbol_count * model.compute_balance_point()
    if comparison.goal.score == "count":
        return case.symbol_count * model.compute_singleton_threshold()
    return nan


if __name__ == "__main__":
    job = start()
    ratios = tabulate_ratios(job.params.comparisons, load_parts(job.input.curves))
    save_table(ratios, job.output.gain_needed)
