"""The fitted clusters in a readable order, with their members or their defining features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from scipy.cluster.hierarchy import leaves_list, linkage
lazy from scipy.spatial.distance import pdist

from gsib.analysis.cross_fitting import CrossFitter, Encoders
from gsib.analysis.datasets import FeatureDataset, SymbolDataset, compute_feature_scales
from gsib.analysis.scoring import compute_log_ratio
from gsib.distributions.checks import FloatArray, IntArray


@dataclass(frozen=True)
class SymbolAssignments:
    """The rows or the columns of a table: one element for each symbol, in the table's order."""

    name: Sequence[str]
    cluster: IntArray
    count: IntArray
    fitted_count: IntArray
    typicality: FloatArray
    independent_cluster: IntArray

    def to_frame(self) -> pd.DataFrame:
        """Return the contents of rows.csv or columns.csv, as `pandas.DataFrame(self)` does."""
        return pd.DataFrame(vars(self) | {"name": list(self.name)})

    def generate_frames(self, row_count: int) -> Iterator[pd.DataFrame]:
        """Yield `to_frame()` in parts of `row_count` rows."""
        for start in range(0, len(self.name), row_count):
            yield pd.DataFrame({key: v[start : start + row_count] for key, v in vars(self).items()})

    def __iter__(self) -> Iterator[tuple]:
        return iter(self.to_frame().itertuples(index=False, name="Symbol"))

    def get_members(self, cluster: int) -> IntArray:
        """Return the indices of the cluster's observed symbols, the most typical first."""
        members = np.flatnonzero((self.cluster == cluster) & (self.count > 0))
        return members[np.argsort(-self.typicality[members], kind="stable")]


def order_clusters(encoders: Encoders, table: FloatArray) -> Encoders:
    """Renumber so that similar rows of `table` are adjacent, and columns follow their rows."""
    if min(table.shape) < 2:
        return encoders
    profiles = np.sqrt(table / np.maximum(table.sum(axis=1, keepdims=True), 1))
    rows = leaves_list(linkage(pdist(profiles), "average", optimal_ordering=True))
    columns = np.argsort(compute_log_ratio(table)[rows].argmax(axis=0), kind="stable")
    return encoders[0].reorder_clusters(rows), encoders[1].reorder_clusters(columns)


def tabulate_symbols(
    dataset: SymbolDataset, simultaneous: Encoders, independent: Encoders, table: FloatArray
) -> list[SymbolAssignments]:
    """Return both sides' assignments. Typicality is Σ_b p(x,b) ln[p(b|t(x)) / p(b)]."""
    cells = dataset.source.counts.tocoo()
    labels = [dataset.expand_labels(side, simultaneous[side]) for side in (0, 1)]
    log_ratios = compute_log_ratio(table)[labels[0][cells.row], labels[1][cells.col]]
    sides = []
    for side, names in enumerate((dataset.source.row_names, dataset.source.column_names)):
        counts = cells.sum(axis=1 - side).astype(np.int64)
        typicality = np.bincount(cells.coords[side], log_ratios * cells.data, len(names))
        other_labels = dataset.expand_labels(side, independent[side])
        sides.append(
            SymbolAssignments(
                names, labels[side], counts, counts, typicality / table.sum(), other_labels
            )
        )
    return sides


def tabulate_features(
    dataset: FeatureDataset, fitter: CrossFitter, simultaneous: Encoders, independent: Encoders
) -> list[pd.DataFrame]:
    """Return each row's clusters, and each feature's mean in each cluster."""
    labels = [*fitter.encode_entries(simultaneous), *fitter.encode_entries(independent)]
    titles = "x_cluster", "y_cluster", "x_independent_cluster", "y_independent_cluster"
    folds = np.zeros(len(dataset.counts), np.int64)
    for index, fold in enumerate(fitter.split.folds):
        folds[fold.test_indices] = index
    rows = {"line": dataset.source.x.index, **dict(zip(titles, labels, strict=True))}
    profiles = []
    for side, matrix in enumerate(dataset.inputs):
        overall_mean, deviation = compute_feature_scales(matrix)
        for cluster in np.unique(labels[side]):
            mean = matrix[labels[side] == cluster].mean(axis=0)
            profile = pd.DataFrame(
                {
                    "side": "xy"[side],
                    "cluster": cluster,
                    "feature": dataset.feature_maps[side].names,
                    "mean": mean,
                    "overall_mean": overall_mean,
                    "difference": (mean - overall_mean) / deviation,
                }
            )
            profiles.append(profile.sort_values("difference", key=abs, ascending=False))
    rows |= {"part": "fitted", "fold": folds}
    return [pd.DataFrame(rows), pd.concat(profiles, ignore_index=True)]
