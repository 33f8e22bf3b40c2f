"""The configurations of the fixed-encoder study, and their batches."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from math import nan
from typing import Any, NamedTuple

from common.batches import create_batches
from common.distributions import Distribution
from common.job import Row

# Costs are in units of one draw of a pair.
COST_PER_CELL = 8
CACHE_MISS_COST = 5
SETUP_COST_PER_SYMBOL = 100
MAX_CACHED_SYMBOL_COUNT = 2**15


class Encoder(NamedTuple):
    kind: str  # planted, random, graded, uniform or softened
    uniform_weight: float = 0.0  # the weight of the uniform encoder in a softened one

    @classmethod
    def from_config(cls, value: str | float) -> Encoder:
        """Parse an encoder kind, or a number as the softness of the planted encoder."""
        if isinstance(value, str):
            return cls(value)
        if value in (0, 1):
            return cls("uniform" if value else "planted")
        return cls("softened", value)

    @property
    def name(self) -> str:
        return f"softened {self.uniform_weight:.15g}" if self.kind == "softened" else self.kind

    @property
    def softness(self) -> float:
        """The position between the planted (0) and the uniform encoder (1), or NaN."""
        return {"planted": 0.0, "softened": self.uniform_weight, "uniform": 1.0}.get(self.kind, nan)


class Sampling(NamedTuple):
    """The parameters that determine the simulated samples."""

    distribution: Distribution
    cluster_count: int
    encoder: Encoder
    n: int

    def to_columns(self) -> Row:
        columns = {"clusters": self.cluster_count, "encoder": self.encoder.name, "n": self.n}
        return self.distribution._asdict() | columns


class Loss(NamedTuple):
    alpha: float
    beta: float
    sweep: str  # the sweep that requests this loss


class Configuration(NamedTuple):
    sampling: Sampling
    losses: list[Loss]
    replicate_count: int


def create_job_batches(settings: dict[str, Any]) -> dict[str, list[Configuration]]:
    """Group the configurations into jobs of about `draws_per_job` draws."""
    return create_batches(
        sorted(list_configurations(settings)), _estimate_cost, settings["draws_per_job"]
    )


def list_configurations(settings: dict[str, Any]) -> list[Configuration]:
    """List each distribution, encoder and N once, with the losses that the sweeps request."""
    replicate_settings = settings["replicates"]
    if replicate_settings["least"] > replicate_settings["most"]:
        raise ValueError(
            f"config.errors.replicates: least must not exceed most, got {replicate_settings}"
        )
    requested_losses: dict[Sampling, set[Loss]] = defaultdict(set)
    for sampling, loss in _generate_sweep_points(settings):
        if loss.sweep == "families" and sampling.distribution.is_too_large:
            continue
        # Every alphabet size retains the smallest N of the main grid.
        is_optional = loss.sweep == "grid" and sampling.n > min(settings["samples"])
        if is_optional and sampling.n * sampling.distribution.size_x > settings["max_size_times_n"]:
            continue
        sampling.distribution.validate_sizes(
            f"config.errors, in the sweep '{loss.sweep}'", sampling.cluster_count
        )
        requested_losses[sampling].add(loss)
    configurations = []
    for sampling, losses in requested_losses.items():
        budgeted_count = replicate_settings["draws"] // _count_draws(sampling)
        replicate_count = min(
            max(budgeted_count, replicate_settings["least"]), replicate_settings["most"]
        )
        # With few clusters the bias has few degrees of freedom, and needs more replicates.
        if any(loss.sweep == "clusters" for loss in losses):
            replicate_count = replicate_settings["most"]
        configurations.append(Configuration(sampling, sorted(losses), replicate_count))
    return configurations


def _generate_sweep_points(settings: dict[str, Any]) -> Iterator[tuple[Sampling, Loss]]:
    cluster_sweep = settings["clusters"]
    families = settings["families"]
    axes = {
        "grid": {"size": settings["sizes"], "n": settings["samples"]},
        "clusters": {
            "size": [cluster_sweep["size"]],
            "clusters": cluster_sweep["counts"],
            "n": cluster_sweep["samples"],
        },
        "families": {
            "family": families["names"],
            "shape": families["shapes"],
            "encoder": families["encoders"],
            "n": families["samples"],
        },
        # α weights H(T|X), whose estimate is exact unless it differs between symbols.
        "alpha": {"alpha": settings["alphas"], "encoder": ["graded"]},
        "beta": {"beta": settings["betas"]},
        "softness": {"encoder": settings["softness"]},
    }
    for sweep, value_lists in axes.items():
        for values in product(*value_lists.values()):
            point = (
                settings["base"]
                | {"encoder": "planted"}
                | dict(zip(value_lists, values, strict=True))
            )
            size_x, size_y = point.get("shape", [point["size"]] * 2)
            strength = float(point["strength"])
            encoder = Encoder.from_config(point["encoder"])
            distribution = Distribution(point["family"], size_x, size_y, point["groups"], strength)
            yield (
                Sampling(distribution, point["clusters"], encoder, point["n"]),
                Loss(float(point["alpha"]), float(point["beta"]), sweep),
            )


def _estimate_cost(configuration: Configuration) -> float:
    distribution = configuration.sampling.distribution
    symbol_count = distribution.size_x + distribution.size_y
    # A draw is several times slower if the counts do not fit in cache.
    per_draw = 1 if symbol_count < MAX_CACHED_SYMBOL_COUNT else CACHE_MISS_COST
    draw_count = configuration.replicate_count * _count_draws(configuration.sampling)
    return draw_count * per_draw + SETUP_COST_PER_SYMBOL * symbol_count


def _count_draws(sampling: Sampling) -> int:
    """Return the cost of one replicate in draws; a large sample is drawn cell by cell."""
    return min(
        sampling.n, COST_PER_CELL * sampling.distribution.size_x * sampling.distribution.size_y
    )
