"""The inference of `gsib.analyze` on one simulated case, compared with its population."""

from typing import Any

import numpy as np
import scipy.sparse as sp

import gsib
from calibration.scenarios import Case
from gsib.analysis.analyze import DEFAULT_MAX_CLUSTERS
from gsib.analysis.datasets import METHODS, Dataset, FeatureDataset, SymbolDataset
from gsib.analysis.evaluation import Settings, decide_finding, evaluate_dataset
from gsib.io.table import FeatureTable

type Outcomes = dict[str, bool]  # for each measure, whether this analysis counts toward it

SELECTION_PERIOD = 4  # one in so many replicates selects its cluster counts
TOLERANCE = 1e-9


def prepare_case(case: Case, cluster_count: int | None, seed: int) -> tuple[Dataset, Settings]:
    dataset: Dataset
    if isinstance(case.data, FeatureTable):
        dataset = FeatureDataset.from_features(case.data, {})
    else:
        dataset = SymbolDataset.from_counts(case.data)
    cluster_counts = None if cluster_count is None else (cluster_count, cluster_count)
    return dataset, Settings(cluster_counts, DEFAULT_MAX_CLUSTERS[type(dataset)], seed)


def get_cluster_count(class_count: int, replicate: int) -> int | None:
    return class_count if replicate % SELECTION_PERIOD else None


def measure_false_findings(case: Case, cluster_count: int | None, seed: int) -> Outcomes:
    """Classify the finding on unrelated variables. A winner is only ever named with structure."""
    decision = decide_finding(*prepare_case(case, cluster_count, seed))
    return {
        "false_structure": decision.has_structure,
        "null_inconclusive": decision.finding == "inconclusive",
    }


def measure_coverage(case: Case, cluster_count: int | None, seed: int) -> Outcomes:
    """Check each interval that is reported with structure against the saved encoders' values."""
    evaluation = evaluate_dataset(*prepare_case(case, cluster_count, seed))
    fitter, cluster_counts, *_ = evaluation.decision.selection
    has_too_few_blocks = evaluation.row_dependence.has_too_few_blocks
    outcomes = {"structure": evaluation.decision.has_structure, "no_interval": has_too_few_blocks}
    if cluster_count is None and case.class_count:
        outcomes["true_counts"] = cluster_counts == (case.class_count,) * 2
    if has_too_few_blocks or not evaluation.decision.has_structure:
        return outcomes
    values = [
        compute_population_information(
            fitter.dataset, fitter.fit_encoders(method, cluster_counts, None), case.population
        )
        for method in METHODS
    ]
    estimates = evaluation.estimates | {"difference": evaluation.advantage}
    for name, value in zip(estimates, [*values, values[0] - values[1]], strict=True):
        _, low, high = estimates[name]
        outcomes[f"coverage_{name}"] = bool(low - TOLERANCE <= value <= high + TOLERANCE)
    return outcomes


def compute_population_information(dataset: Any, encoders: Any, population: Any) -> float:
    if isinstance(dataset, SymbolDataset):
        x, y = (dataset.expand_labels(side, encoders[side]) for side in (0, 1))
        return gsib.Compression(population, x, y).value(gsib.I_TX_TY)
    x, y = (encoders[side].encode_inputs(population[side]) for side in (0, 1))
    return gsib.mutual_information(sp.csr_array((np.ones(len(x)), (x, y))))
