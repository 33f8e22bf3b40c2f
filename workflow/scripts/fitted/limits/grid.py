"""The planted tables of the limits study, and the sample sizes at which each is fitted."""

from math import ceil, log2
from typing import Any, NamedTuple

import gsib
from common.distributions import Distribution
from gsib.planning.limits import Limits

STEPS_PER_DOUBLING = 2
ORACLE_MARGIN = 1.5  # the minimum ratio of the largest N to the oracle's sample complexity


class PlantedTable(NamedTuple):
    """The fields are table columns, and keywords of `seed_for`."""

    size_x: int
    size_y: int
    groups: int
    strength: float

    @property
    def distribution(self) -> Distribution:
        return Distribution("planted", *self)

    @property
    def limits(self) -> Limits:
        return gsib.plan((self.size_x, self.size_y), self.groups, self.strength).limits

    def get_sample_sizes(self, target: float) -> list[int]:
        """Return a geometric grid through the threshold, and the size of the larger alphabet.

        The grid starts one step below the threshold, and ends beyond the oracle's N for `target`.
        """
        threshold = self.limits.threshold
        max_multiple = max(
            ORACLE_MARGIN * self.limits.find_oracle_sample_size(target) / threshold, 2
        )
        step_count = ceil(STEPS_PER_DOUBLING * log2(max_multiple))
        sample_sizes = {
            round(threshold * 2 ** (index / STEPS_PER_DOUBLING))
            for index in range(-1, step_count + 1)
        }
        return sorted(sample_sizes | {max(self.size_x, self.size_y)})


def parse_tables(config: dict[str, Any]) -> list[PlantedTable]:
    """Return the distinct entries of `config["tables"]`, validated."""
    tables = []
    for index, entry in enumerate(config["tables"]):
        size_x, size_y = entry["shape"]
        table = PlantedTable(size_x, size_y, entry["groups"], float(entry["strength"]))
        table.distribution.validate_sizes(f"config.limits.tables[{index}]", table.groups)
        tables.append(table)
    return list(dict.fromkeys(tables))
