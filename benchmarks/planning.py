"""Compare `gsib.plan` with simulation, on random settings.

    python benchmarks/planning.py [--seed SEED]

The method was developed on seed 0; the default seed is held out.
"""

import argparse

import numpy as np
import pandas as pd

import gsib
from planted_settings import KINDS, generate_settings, measure_sample_size

ESTIMATORS = {"BlockModel": gsib.BlockModel, "SymmetricBottleneck": gsib.SymmetricBottleneck}


def check_plan(seed: int) -> None:
    rng = np.random.default_rng(seed)
    rows = []
    for setting in list(generate_settings(KINDS, 6, rng)):
        rows.append(setting._asdict() | {"plan": setting.plan.samples})
        for name, estimator in ESTIMATORS.items():
            rows[-1][name] = setting.plan.samples / measure_sample_size(setting, estimator, rng)
    table = pd.DataFrame(rows).sort_values("kind").round(3)
    print("The planned N over the simulated N:", table.to_string(index=False), sep="\n")
    for name in ESTIMATORS:
        is_close = (table[name] - 1).abs() <= 0.15
        range_text = f"{table[name].min():.2f} to {table[name].max():.2f}"
        print(f"{name}: {range_text}; within 15% in {is_close.sum()} of {len(table)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2)
    check_plan(parser.parse_args().seed)
