"""The contents of summary.json. docs/analysis.md defines each field."""

from importlib.metadata import version
from math import log, sqrt
from typing import Any

import numpy as np

from gsib.analysis import sample_size
from gsib.analysis.datasets import METHODS, FeatureDataset, Method
from gsib.analysis.evaluation import Evaluation, Settings
from gsib.analysis.scoring import Estimate, compute_information, estimate_matching_fraction
from gsib.estimation.moments import samples_needed
from gsib.information.compression import Compression
from gsib.information.statistics import gsib_loss, two_gib_loss

type Summary = dict[str, Any]

FORMAT = 3  # of the output directory; it rises if a field is removed or changes meaning
LOSSES = {"simultaneous": gsib_loss(), "independent": two_gib_loss()}
UPPER_LIMIT_Z_SCORE = 1.645


def create_summary(evaluation: Evaluation, settings: Settings, target_error: float) -> Summary:
    """Return every field but `notes`, `lag` and `circular`, which describe the preparation."""
    decision = evaluation.decision
    selection = decision.selection
    dataset, split = selection.fitter.dataset, selection.fitter.split
    n = int(dataset.counts.sum())
    if isinstance(dataset, FeatureDataset):
        features = [feature_map.names for feature_map in dataset.feature_maps]
        shape = list(map(len, features))
    else:
        features = None
        shape = list(dataset.source.counts.shape)
    curves = {method: sample_size.measure_learning_curve(evaluation, method) for method in METHODS}
    curve = curves["simultaneous"]
    required_samples = sample_size.estimate_samples_to_find(evaluation, curve)
    effective_size = n / sample_size.compute_design_effect(evaluation)
    block_count = evaluation.cross_fits["simultaneous"].degrees_of_freedom + 1
    has_gain = decision.has_structure and not evaluation.row_dependence.has_too_few_blocks
    return {
        "format": FORMAT,
        "gsib_version": version("gsib"),
        "source": dataset.source.source,
        "seed": settings.seed,
        "unit": "nats",
        "variables": list(dataset.source.variables),
        "features": features,
        "shape": shape,
        "samples": n,
        "effective_samples": round(effective_size),
        "assume_independent": settings.assume_independent,
        "folds": len(split.folds),
        "held_out_by": split.kind,
        "held_out_samples": n,
        "held_out_units": block_count if split.has_dependent_rows else None,
        "is_recording": evaluation.row_dependence.is_recording,
        "too_few_blocks": evaluation.row_dependence.has_too_few_blocks,
        "clusters": list(selection.cluster_counts),
        "max_clusters": None if settings.cluster_counts else settings.max_clusters,
        "capped_by_samples": selection.is_capped_by_samples,
        "finding": decision.finding,
        "structure_found": decision.has_structure,
        "p_value": selection.p_value,
        "groups_p_value": decision.groups_p_value,
        "whole_table_p_value": decision.table_p_value,
        "max_information": _bound_information(evaluation, effective_size),
        "max_clusters_tried": list(selection.finest_counts),
        "target_error": target_error,
        **{m: _summarize_method(evaluation, m, curves[m], target_error) for m in METHODS},
        "if_independent": _to_score(evaluation.conditional) if evaluation.conditional else None,
        "advantage": _to_score(evaluation.advantage),
        "winner": evaluation.winner,
        **_summarize_clusters(evaluation),
        "last_doubling": _to_score(curve[1].loss) if has_gain and len(curve) > 1 else None,
        "more_data": sample_size.advise_on_more_data(evaluation, curve),
        "samples_to_find": None if required_samples is None else required_samples._asdict(),
        **_summarize_collisions(evaluation),
    }


def _to_score(estimate: Estimate) -> Summary:
    return {"held_out": float(estimate.value), "interval": list(map(float, estimate[1:]))}


def _summarize_method(
    evaluation: Evaluation, method: Method, curve: list[sample_size.CurvePoint], target_error: float
) -> Summary:
    fitter, cluster_counts, *_ = evaluation.decision.selection
    encoders: Any = fitter.fit_encoders(method, cluster_counts, None)
    estimate = evaluation.estimates[method]
    points = []
    for size, loss, training_information in reversed(curve):
        value = estimate.value - loss.value
        margins = np.hypot(np.array(estimate[1:]) - estimate.value, loss.high - loss.value)
        point = np.clip(
            [value, value - margins[0], value + margins[1]], 0, log(min(cluster_counts))
        )
        score = _to_score(Estimate(*point))
        points.append({"samples": size, **score, "in_sample": training_information})
    required_samples = None
    if min(cluster_counts) > 1 and not isinstance(dataset := fitter.dataset, FeatureDataset):
        compression = Compression(dataset.table, encoders[0].labels, encoders[1].labels)
        required_samples = samples_needed(LOSSES[method], compression, target_error)
    return _to_score(estimate) | {
        "in_sample": compute_information(fitter.count_clusters(encoders)),
        "samples_needed": required_samples,
        "learning_curve": points,
    }


def _summarize_clusters(evaluation: Evaluation) -> Summary:
    """Return the fraction of matching observations, and the agreement between folds."""
    fitter, cluster_counts, *_ = evaluation.decision.selection
    if min(cluster_counts) == 1:
        return {"matching": None, "stability": None}
    matching_fraction, null_fraction = estimate_matching_fraction(
        evaluation.cross_fits["simultaneous"]
    )
    interval = [0.0, 1.0] if evaluation.row_dependence.has_too_few_blocks else matching_fraction[1:]
    fold_count = len(fitter.split.folds)
    indices = []
    for fold in range(fold_count):
        first, second = (
            fitter.fit_encoders("simultaneous", cluster_counts, index)
            for index in (fold, (fold + 1) % fold_count)
        )
        indices.append([_compute_rand_index(fitter, first[i], second[i], i) for i in (0, 1)])
    return {
        "matching": {
            "fraction": float(matching_fraction.value),
            "interval": list(map(float, interval)),
            "chance": null_fraction,
        },
        "stability": np.mean(indices, axis=0).tolist(),
    }


def _compute_rand_index(fitter: Any, first: Any, second: Any, side: int) -> float:
    """Return the adjusted Rand index of two encoders of one side, weighted by the counts."""
    inputs, counts = fitter.dataset.inputs[side], fitter.dataset.counts
    labels = first.encode_inputs(inputs), second.encode_inputs(inputs)
    joint_labels = labels[0] * second.cluster_count + labels[1]
    a, b, joint_pair_count = (
        ((np.bincount(codes, counts) / counts.sum()) ** 2).sum()
        for codes in (*labels, joint_labels)
    )
    return (
        float((joint_pair_count - a * b) / ((a + b) / 2 - a * b)) if min(a, b) < 1 - 1e-12 else 1.0
    )


def _bound_information(evaluation: Evaluation, effective_size: float) -> float | None:
    """Return a 95% upper limit on the finest clusters' information, from their training value."""
    if evaluation.decision.finding != "none":
        return None
    selection = evaluation.decision.selection
    root = sqrt(selection.finest.training_information) + UPPER_LIMIT_Z_SCORE / sqrt(effective_size)
    return min(root**2, log(min(selection.finest_counts)))


def _summarize_collisions(evaluation: Evaluation) -> Summary:
    """Return each side's collision alphabet size S, and the ratio of the two losses' biases.

    The biases are (K − 1)(S_y − 1) + (M − 1)(S_x − 1) and (K − 1)(M − 1), over 2N.
    """
    fitter, (k, m), *_ = evaluation.decision.selection
    x, y = (sample_size.estimate_collision_alphabet_size(fitter.dataset, side) for side in (0, 1))
    ratio = (y - 1) / (m - 1) + (x - 1) / (k - 1) if x and y and min(k, m) > 1 else None
    return {"collision_alphabet_sizes": [x, y], "predicted_sample_ratio": ratio}
