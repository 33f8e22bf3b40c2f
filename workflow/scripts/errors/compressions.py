"""Construction of the library's objects from a configuration of the grid."""

import pickle
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import gsib
from common.distributions import Distribution
from common.job import Row, seed_for
from errors.grid import Configuration, Encoder
from errors.selections import LOSSES
from gsib import encoders
from gsib.distributions.families import Source
from gsib.information import statistics as library_statistics

TERMS = ["I_TX_TY", "I_TX_Y", "I_TY_X", "I_TX_X", "I_TY_Y"]
ROW_KEYS = [
    *Distribution._fields,
    "clusters",
    "encoder",
    "n",
    "statistic",
    "alpha",
    "beta",
    "sweeps",
]


def create_compression(
    source: Source, encoder: Encoder, cluster_count: int, seed: int
) -> gsib.Compression:
    """Apply `encoder` to both sides of `source`."""
    side_encoders: list[Any] = []
    for side, positions in enumerate((source.positions_x, source.positions_y)):
        labels = encoders.planted(positions, cluster_count)
        match encoder.kind:
            case "planted":
                side_encoders.append(labels)
            case "random":
                side_encoders.append(
                    encoders.random(len(labels), cluster_count, seed_for(seed, side=side))
                )
            case "uniform":
                side_encoders.append(encoders.uniform(len(labels), cluster_count))
            case "graded":
                side_encoders.append(encoders.softened(labels, positions))
            case "softened":
                side_encoders.append(encoders.softened(labels, encoder.uniform_weight))
    return gsib.Compression(source.joint, *side_encoders)


def generate_compressions(
    configurations: list[Configuration], distributions_path: str, seed: int
) -> Iterator[tuple[gsib.Compression, list[Configuration]]]:
    """Generate each compression with its configurations, loading one distribution at a time."""
    by_encoder = attrgetter("sampling.encoder", "sampling.cluster_count")
    with open(distributions_path, "rb") as file:
        for _, source_configurations in groupby(
            configurations, attrgetter("sampling.distribution")
        ):
            source = pickle.load(file)
            for (encoder, cluster_count), encoder_configurations in groupby(
                source_configurations, by_encoder
            ):
                yield (
                    create_compression(source, encoder, cluster_count, seed),
                    list(encoder_configurations),
                )


def list_statistics(configuration: Configuration) -> list[tuple[Row, gsib.Statistic]]:
    """List the key columns and the statistic of both losses at each (α, β), and of each term."""
    rows: list[tuple[Row, gsib.Statistic]] = []
    columns = configuration.sampling.to_columns()
    for (alpha, beta), losses in groupby(configuration.losses, attrgetter("alpha", "beta")):
        parameters = {
            "alpha": alpha,
            "beta": beta,
            "sweeps": " ".join(loss.sweep for loss in losses),
        }
        for name in LOSSES:
            statistic = getattr(library_statistics, name)(alpha, beta)
            rows.append((columns | {"statistic": name} | parameters, statistic))
    sweeps = " ".join(sorted({loss.sweep for loss in configuration.losses}))
    for name in TERMS:
        statistic = getattr(library_statistics, name)
        rows.append((columns | {"statistic": name, "sweeps": sweeps}, statistic))
    return rows
