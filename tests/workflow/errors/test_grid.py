from pathlib import Path

import yaml

from errors import grid

CONFIG = yaml.safe_load((Path(__file__).parents[3] / "config/config.yaml").read_text())


def test_grid_omits_points_above_limit_except_at_smallest_n():
    overrides = {"sizes": [8, 1024], "samples": [100, 1000], "max_size_times_n": 8000}
    points = {
        (configuration.sampling.distribution.size_x, configuration.sampling.n)
        for configuration in grid.list_configurations(CONFIG["errors"] | overrides)
        if any(loss.sweep == "grid" for loss in configuration.losses)
    }
    assert points == {(8, 100), (8, 1000), (1024, 100)}
