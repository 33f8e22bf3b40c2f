"""One side of a fitted model: its encoder in input units, and statistics of its clusters."""

from math import inf
from typing import Any

import numpy as np
import pandas as pd

from gsib.distributions.checks import FloatArray
from gsib.features.regression import CenteredFeatures
from gsib.features.scaling import Matrix, Scaling, compute_moments
from gsib.features.search import LinearEncoder
from gsib.features.validation import find_categories, get_feature_names, validate_features


class FittedSide:
    """The columns of `data`; after `set_encoder`, also their encoder and cluster means."""

    def __init__(self, name: str, data: Any) -> None:
        self.name = name
        self.categories = find_categories(data)
        self.feature_names = self.categories or get_feature_names(data)

    def set_encoder(
        self, encoder: LinearEncoder, is_hard: bool, scaled_matrix: Matrix, scaling: Scaling
    ) -> None:
        """Store `encoder` of `scaled_matrix`, with its nonempty clusters by decreasing size."""
        q = encoder.encode_matrix(scaled_matrix, is_hard)
        fractions = q.mean(axis=1)
        order = np.argsort(-fractions, kind="stable")[: np.count_nonzero(fractions)]
        sorted_encoder = LinearEncoder(encoder.weights[order], encoder.intercepts[order])
        self.encoder = sorted_encoder.to_unscaled_features(scaling)
        self.is_hard = is_hard
        self.fractions = fractions[order]
        mean, variance, _ = compute_moments(scaled_matrix)
        deviation = np.sqrt(variance)
        unit = 1 / np.where(deviation > 0, scaling.factor, inf)
        self.mean = scaling.shift + mean * unit
        self.deviation = deviation * unit
        offsets = (
            CenteredFeatures(scaled_matrix).compute_covariance(q[order]) / self.fractions[:, None]
        )
        self.z_scores = offsets / np.where(deviation > 0, deviation, inf)

    def encode_features(self, data: Any) -> FloatArray:
        """Return p(t|x) with a row for each row of `data`, which must have the fitted columns."""
        matrix = validate_features(data, self.name, self.categories)
        if matrix.shape[1] != len(self.mean):
            raise ValueError(
                f"{self.name} has {matrix.shape[1]} features, but FeatureBottleneck is expecting "
                f"{len(self.mean)} features as input. Reshape your data if it is a single row."
            )
        if self.feature_names and get_feature_names(data) not in (None, self.feature_names):
            raise ValueError(
                f"the columns of {self.name} must have the fitted names in the same order, "
                f"{self.feature_names}, got {get_feature_names(data)}"
            )
        return self.encoder.encode_matrix(matrix, self.is_hard).T

    def describe_clusters(self, feature_count: int) -> pd.DataFrame:
        """Return the `feature_count` features of the largest |z-score| in each cluster."""
        varying_indices = np.flatnonzero(self.deviation)
        ranking = np.argsort(-abs(self.z_scores[:, varying_indices]), kind="stable")[
            :, :feature_count
        ]
        clusters = np.indices(ranking.shape)[0].ravel()
        features = varying_indices[ranking].ravel()
        z_scores = self.z_scores[clusters, features]
        weights = self.encoder.weights - self.fractions @ self.encoder.weights
        names = self.feature_names or range(len(self.mean))
        return pd.DataFrame(
            {
                "side": self.name.lower(),
                "cluster": clusters,
                "share": self.fractions[clusters],
                "feature": [names[index] for index in features],
                "mean": self.mean[features] + z_scores * self.deviation[features],
                "overall_mean": self.mean[features],
                "difference": z_scores,
                "weight": weights[clusters, features] * self.deviation[features],
            }
        )
