"""The fitted encoders: their use on new rows, and their storage as JSON."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import tau
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp

from gsib.distributions.checks import FloatArray, IntArray
from gsib.distributions.joint import Matrix
from gsib.io.pairs import join_symbols
from gsib.io.reader import read_sides

MODEL_FILENAME = "model.json"
MAX_DENSE_CATEGORY_COUNT = 64
NO_CLUSTER = -1


@dataclass(frozen=True)
class SymbolEncoder:
    """The cluster of each named symbol."""

    names: Sequence[str]
    labels: IntArray

    @property
    def cluster_count(self) -> int:
        return int(self.labels.max()) + 1

    def encode_inputs(self, symbols: Any) -> IntArray:
        return self.labels[symbols]

    def reorder_clusters(self, order: IntArray) -> Self:
        return replace(self, labels=np.argsort(order)[self.labels])

    def encode_frame(self, frame: pd.DataFrame) -> IntArray:
        """Return each row's cluster, or `NO_CLUSTER` for a missing or unknown symbol."""
        labels = pd.Series(self.labels, list(self.names))
        labels = labels[~labels.index.duplicated()]
        symbols = np.asarray(join_symbols(frame), dtype=object)
        return labels.reindex(symbols, fill_value=NO_CLUSTER).to_numpy()

    def to_dict(self) -> dict[str, Any]:
        return {"names": list(self.names), "labels": self.labels.tolist()}


@dataclass(frozen=True)
class FeatureMap:
    """The map from columns to features: numbers, angles as (cos, sin), and one-hot categories."""

    numbers: list[str]
    periods: dict[str, float]
    categories: dict[str, list[str]]

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, periods: dict[str, float]) -> Self:
        numbers = [name for name in frame.select_dtypes(float) if name not in periods]
        categories = {
            str(name): sorted(column.unique())
            for name, column in frame.select_dtypes("category").items()
        }
        return cls(numbers, {name: periods[name] for name in frame if name in periods}, categories)

    @property
    def names(self) -> list[str]:
        angles = [f"{function}({name})" for function in ("cos", "sin") for name in self.periods]
        levels = [f"{name} = {v}" for name, values in self.categories.items() for v in values]
        return [*self.numbers, *angles, *levels]

    def compute_features(self, frame: pd.DataFrame) -> Matrix:
        """Return the feature matrix. A missing value or an unknown category gives NaN."""
        angles = frame[list(self.periods)].to_numpy(float) * tau / list(self.periods.values())
        numbers = np.hstack([frame[self.numbers].to_numpy(float), np.cos(angles), np.sin(angles)])
        indicators = []
        for name, values in self.categories.items():
            codes = pd.Index(values).get_indexer(frame[name].astype(object))
            cells = np.arange(len(frame)), np.maximum(codes, 0)
            entries = np.where(codes < 0, np.nan, 1)
            indicators.append(sp.csr_array((entries, cells), (len(frame), len(values))))
        if sum(map(len, self.categories.values())) > MAX_DENSE_CATEGORY_COUNT:
            return sp.hstack([sp.csr_array(numbers), *indicators], format="csr")
        return np.hstack([numbers, *(block.toarray() for block in indicators)])


@dataclass(frozen=True)
class LinearEncoder:
    """Assigns a row to the cluster with the largest `weights @ features + intercepts`."""

    feature_map: FeatureMap
    weights: FloatArray
    intercepts: FloatArray

    @property
    def cluster_count(self) -> int:
        return len(self.intercepts)

    @property
    def feature_names(self) -> list[str]:
        return self.feature_map.names

    def get_features(self, frame: pd.DataFrame) -> Matrix:
        return self.feature_map.compute_features(frame)

    def encode_inputs(self, features: Any) -> IntArray:
        """Return each row's cluster, or `NO_CLUSTER` if a feature is NaN."""
        scores = features @ self.weights.T + self.intercepts
        return np.where(np.isnan(scores[:, 0]), NO_CLUSTER, scores.argmax(axis=1))

    def reorder_clusters(self, order: IntArray) -> Self:
        return replace(self, weights=self.weights[order], intercepts=self.intercepts[order])

    def encode_frame(self, frame: pd.DataFrame) -> IntArray:
        return self.encode_inputs(self.get_features(frame))

    def to_dict(self) -> dict[str, Any]:
        parameters = {"weights": self.weights.tolist(), "intercepts": self.intercepts.tolist()}
        return {"feature_map": asdict(self.feature_map)} | parameters


type Encoder = SymbolEncoder | LinearEncoder


@dataclass(frozen=True)
class Model:
    """The simultaneous encoders, and in `schema` the type of each column that they read."""

    schema: list[dict[str, Any]]
    x: Encoder
    y: Encoder

    def predict(self, source: Any, **options: Any) -> pd.DataFrame:
        """Label each side that the file or frame `source` holds. The index is the line number."""
        labels = {}
        frames = read_sides(source, self.schema, **options)
        for side, encoder, frame in zip("xy", (self.x, self.y), frames, strict=True):
            if frame is not None:
                clusters = pd.Series(encoder.encode_frame(frame), frame.index, "Int64")
                labels[f"{side}_cluster"] = clusters.mask(clusters == NO_CLUSTER)
        return pd.DataFrame(labels).rename_axis("line")

    def to_json(self) -> str:
        return json.dumps({"schema": self.schema, "x": self.x.to_dict(), "y": self.y.to_dict()})


def load_model(directory: str | Path) -> Model:
    """Read the model of an output directory."""
    path = Path(directory).expanduser() / MODEL_FILENAME
    if not path.exists():
        if path.with_name("summary.json").exists():
            raise ValueError(
                f"{directory} holds no model: results of formats 1 and 2 do not store one. "
                "Run the analysis again."
            )
        raise ValueError(f"{directory} is not an output directory: it has no {MODEL_FILENAME}")
    try:
        fields = json.loads(path.read_text())
        return Model(fields["schema"], _parse_encoder(fields["x"]), _parse_encoder(fields["y"]))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not a valid model: {error!r}") from None


def _parse_encoder(fields: dict[str, Any]) -> Encoder:
    if "names" in fields:
        return SymbolEncoder(fields["names"], np.array(fields["labels"], np.int64))
    weights, intercepts = (np.array(fields[key], float) for key in ("weights", "intercepts"))
    return LinearEncoder(FeatureMap(**fields["feature_map"]), weights, intercepts)
