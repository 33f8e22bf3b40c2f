"""A joint distribution as the config specifies it."""

from typing import NamedTuple

from common.job import seed_for
from gsib.distributions.checks import Seed
from gsib.distributions.families import FAMILIES, MAX_DIRICHLET_CELLS, Source


class Distribution(NamedTuple):
    family: str
    size_x: int
    size_y: int
    groups: int
    strength: float

    @property
    def is_too_large(self) -> bool:
        return self.family == "dirichlet" and self.size_x * self.size_y > MAX_DIRICHLET_CELLS

    def validate_sizes(self, config_key: str, cluster_count: int) -> None:
        """Raise before any job starts if the distribution cannot be created or compressed."""
        if self.family not in FAMILIES:
            raise ValueError(
                f"{config_key}: the family {self.family!r} is not one of {list(FAMILIES)}"
            )
        if self.is_too_large:
            raise ValueError(
                f"{config_key}: a Dirichlet table has at most {MAX_DIRICHLET_CELLS} cells, "
                f"not {self.size_x} × {self.size_y}"
            )
        size = min(self.size_x, self.size_y)
        for name, count in (("groups", self.groups), ("clusters", cluster_count)):
            if count > size:
                raise ValueError(f"{config_key}: {count} {name} exceed the alphabet size {size}")

    def create_seeded_source(self, seed: int) -> Source:
        """Create the distribution, with a seed derived from the run's `seed` and the fields."""
        return self.create_source(seed_for(seed, **self._asdict()))

    def create_source(self, seed: Seed) -> Source:
        """Create the distribution with exactly this `seed`."""
        shape = self.size_x, self.size_y
        source = FAMILIES[self.family](shape, self.groups, self.strength, seed)
        positions = len(source.positions_x), len(source.positions_y)
        for part, actual_shape in (
            ("a table", tuple(source.joint.shape)),
            ("positions", positions),
        ):
            if actual_shape != shape:
                raise ValueError(
                    f"family {self.family!r} must return {shape[0]} × {shape[1]} symbols, "
                    f"got {part} of {actual_shape[0]} × {actual_shape[1]}"
                )
        return source
