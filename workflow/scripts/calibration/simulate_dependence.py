"""Analyze dependent counts of every kind, with latent classes and without."""

from functools import partial

import numpy as np
import pandas as pd

from calibration.outcomes import get_cluster_count, measure_coverage, measure_false_findings
from calibration.scenarios import COUNT_PROCESSES, NULL_SCENARIOS
from common.job import save_table, seed_for, start

if __name__ == "__main__":
    job = start()
    settings = job.params
    related_scenarios = {
        name: partial(process.create_case, settings.groups, settings.strength)
        for name, process in COUNT_PROCESSES.items()
    }
    checks: dict = {measure_coverage: related_scenarios, measure_false_findings: NULL_SCENARIOS}
    rows = []
    for index, (measure, scenarios) in enumerate(checks.items()):
        for name, create_case in scenarios.items():
            for replicate in range(settings.tables):
                seed = seed_for(settings.seed, kind=name, check=index, draw=replicate)
                case = create_case(np.random.default_rng(seed))
                outcomes = measure(case, get_cluster_count(settings.groups, replicate), seed)
                rows += [
                    {"kind": name, "measure": key, "hit": hit} for key, hit in outcomes.items()
                ]
    save_table(pd.DataFrame(rows), job.output[0])
