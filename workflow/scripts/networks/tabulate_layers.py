"""The tables of T8 and T10: mean gaps over the tasks, and the tests of the layers' positions."""

import pandas as pd

from common.job import load_parts, save_table, start
from networks.layer_events import (
    Event,
    compute_linear_excess,
    find_departures,
    find_nearest_positions,
    tabulate_contrasts,
    tabulate_positions,
)
from networks.units import average_over_seeds


def average_over_tasks(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return average_over_seeds(rows.drop(columns="task"), keys).rename(columns={"seeds": "tasks"})


def tabulate_probes(probes: pd.DataFrame) -> dict[str, pd.DataFrame]:
    excess = compute_linear_excess(probes)
    events = [*find_nearest_positions(probes), *find_departures(excess)]
    return {
        "layer_gaps": average_over_tasks(probes, ["kind", "features", "units", "position"]),
        "layer_contrasts": tabulate_contrasts(probes),
        "layer_excess": average_over_tasks(excess, ["kind", "units", "position"]),
        "layer_placements": tabulate_positions(pd.DataFrame(events, columns=list(Event._fields))),
    }


if __name__ == "__main__":
    job = start()
    for name, rows in tabulate_probes(load_parts(job.input.probes)).items():
        save_table(rows, job.output[name])
