"""Analyze independent draws from known distributions."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from calibration.outcomes import Outcomes, measure_coverage, measure_false_findings
from calibration.scenarios import Case, create_table
from common.job import save_table, seed_for, start
from gsib.distributions.families import FAMILIES
from gsib.distributions.sampling import sample

FAMILY_NAMES = "planted", "zipf", "smooth", "dirichlet", "independent"


def simulate_analysis(settings: Any, family: str, is_selected: bool, seed: int) -> Outcomes:
    rng = np.random.default_rng(seed)
    joint = FAMILIES[family](settings.regime["size"], settings.groups, settings.strength, rng).joint
    table = create_table(sample(joint, settings.regime["n"], rng))
    case = Case(table, joint, settings.groups if family == "planted" else None)
    measure = measure_false_findings if family == "independent" else measure_coverage
    return measure(case, None if is_selected else settings.groups, seed)


if __name__ == "__main__":
    job = start()
    rows = []
    for family, clusters in product(FAMILY_NAMES, ("chosen", "given")):
        keys = job.params.regime | {"family": family, "clusters": clusters}
        replicate_key = (
            "given_noise" if (family, clusters) == ("independent", "given") else clusters
        )
        for replicate in range(job.params.tables[replicate_key]):
            seed = seed_for(job.params.seed, draw=replicate, **keys)
            outcomes = simulate_analysis(job.params, family, clusters == "chosen", seed)
            rows += [keys | {"measure": measure, "hit": hit} for measure, hit in outcomes.items()]
    save_table(pd.DataFrame(rows), job.output[0])
