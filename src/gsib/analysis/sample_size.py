"""What more data would give: learning curves, the required N, and the collision alphabet size."""

from math import inf, sqrt
from typing import Literal, NamedTuple

import numpy as np

from gsib.analysis import pilot
from gsib.analysis.datasets import Dataset, Method, SymbolDataset
from gsib.analysis.evaluation import Evaluation
from gsib.analysis.scoring import Estimate, estimate_difference

MAX_HALVING_COUNT = 3
CURVE_FOLD_COUNTS = {"simultaneous": 2, "independent": 1}  # only the first decides the advice
MIN_TRAINING_SIZE = 20
NEGLIGIBLE_FRACTION = 0.05  # of the information
DEFICIT_EXPONENTS = 1.0, 0.75, 0.5  # the deficit of a fit falls as N to minus this power
RANGE_FACTORS = 1 / 1.5, 1, 1.5


class CurvePoint(NamedTuple):
    """`loss` is the information lost by training on only `sample_size` observations."""

    sample_size: int
    loss: Estimate
    training_information: float


def measure_learning_curve(evaluation: Evaluation, method: Method) -> list[CurvePoint]:
    """Refit to a half, a quarter and so on of the first folds' training data, largest first."""
    fitter, cluster_counts, *_ = evaluation.decision.selection
    fold_count = min(fitter.comparison_fold_count, CURVE_FOLD_COUNTS[method])
    reference = fitter.cross_fit(method, cluster_counts, fold_count)
    size = int(reference.results[0].training_table.sum())
    curve = [
        CurvePoint(size, Estimate(0, 0, 0), evaluation.cross_fits[method].training_information)
    ]
    min_size = max(MIN_TRAINING_SIZE, 2 * max(cluster_counts))
    while len(curve) <= MAX_HALVING_COUNT and size >= 2 * min_size and min(cluster_counts) > 1:
        halved_fit = fitter.cross_fit(method, cluster_counts, fold_count, len(curve))
        size = int(halved_fit.results[0].training_table.sum())
        if not 0 < size < curve[-1].sample_size:  # a single group cannot be halved by blocks
            break
        loss = estimate_difference(reference, halved_fit)
        curve.append(CurvePoint(size, loss, halved_fit.training_information))
    return curve


def advise_on_more_data(
    evaluation: Evaluation, curve: list[CurvePoint]
) -> Literal["yes", "no", "unclear"]:
    """Answer "no" only if the finest clusters tried gain little even on their training data.

    That value is biased upward, so it bounds what such clusters could keep with unlimited data.
    """
    if not evaluation.decision.has_structure or evaluation.row_dependence.has_too_few_blocks:
        return "unclear"
    information = evaluation.estimates["simultaneous"].value
    upper_bound = evaluation.decision.selection.finest.training_information
    if upper_bound <= (1 + NEGLIGIBLE_FRACTION) * information:
        return "no"
    return "yes" if len(curve) > 1 and curve[1].loss.low > 0 else "unclear"


def estimate_samples_to_find(
    evaluation: Evaluation, curve: list[CurvePoint]
) -> pilot.SampleSizeRange | None:
    """Return the N for `pilot.TARGET_FRACTION`: by theory for a table, or else from `curve`."""
    if not evaluation.decision.has_structure or evaluation.row_dependence.has_too_few_blocks:
        return None
    fitter = evaluation.decision.selection.fitter
    if not isinstance(fitter.dataset, SymbolDataset) or fitter.split.has_dependent_rows:
        return extrapolate_curve(evaluation.estimates["simultaneous"].value, curve)
    marginals = [fitter.dataset.count_distinct_values(side) for side in (0, 1)]
    sizes = pilot.estimate_required_samples(evaluation.cross_fits["simultaneous"], marginals)
    if fitter.split.kind != "cells" or not sizes.low:
        return sizes
    # Overdispersion is signal if it is a cell effect, and costs its full factor if it is noise.
    cluster_counts = evaluation.decision.selection.cluster_counts
    multinomial_fit = fitter.with_kind("counts").cross_fit("simultaneous", cluster_counts)
    low = min(sizes.low, pilot.estimate_required_samples(multinomial_fit, marginals).low or inf)
    factor = compute_design_effect(evaluation)
    return pilot.create_range(
        low, sqrt(factor) * (sizes.samples or inf), factor * (sizes.high or inf)
    )


def extrapolate_curve(information: float, curve: list[CurvePoint]) -> pilot.SampleSizeRange | None:
    """Assume that the deficit is a power law in N. Return None unless the curve is flattening."""
    if len(curve) < 3 or curve[1].loss.value > curve[2].loss.value / 2 or information <= 0:
        return None
    gain = curve[1].loss
    losses = np.maximum.accumulate([point.loss.value for point in curve])
    sizes = []
    scenarios = zip(
        (gain.low, gain.value, gain.high), DEFICIT_EXPONENTS, RANGE_FACTORS, strict=True
    )
    for last_gain, exponent, factor in scenarios:
        deficits = losses + max(last_gain / (2**exponent - 1), 1e-9)
        target_deficit = (1 - pilot.TARGET_FRACTION) * (information + deficits[0])
        nearest_index = abs(np.log(deficits / target_deficit)).argmin()
        growth_factor = (deficits[nearest_index] / target_deficit) ** (1 / exponent)
        sizes.append(max(factor * growth_factor * curve[nearest_index].sample_size, 1))
    low, samples, high = sorted(sizes)
    return pilot.create_range(low, samples, high) if high <= pilot.MAX_RANGE_RATIO * low else None


def compute_design_effect(evaluation: Evaluation) -> float:
    """Return the number of observations that are equivalent to one independent draw."""
    cross_fit = evaluation.cross_fits["simultaneous"]
    excess = sum(
        result.test_counts @ (result.dispersions - 1)
        for result in cross_fit.results
        if result.dispersions is not None
    )
    dispersion = 1 + float(excess) / cross_fit.sample_size
    return max(dispersion, cross_fit.split.copy_count, evaluation.row_dependence.design_effect)


def estimate_collision_alphabet_size(dataset: Dataset, side: int) -> float | None:
    """Return 1/Σp² from the pairs of observations with equal values, or None if there are none."""
    counts = dataset.count_distinct_values(side)
    collision_count = counts @ (counts - 1)
    return float(counts.sum() * (counts.sum() - 1) / collision_count) if collision_count else None
