"""The IB curve for 4,096 inputs against its budget, and critical β against naive bisection.

    python benchmarks/limit.py

No peer finds critical β, so the baseline bisects on the fixed-point iteration, as a user would.
"""

from functools import partial, reduce
from itertools import pairwise

import numpy as np
from scipy.special import expit, softmax

import gsib
from timing import measure_min_cpu_time

BUDGET_SECONDS = 10  # seconds, for 100 values of β
BETAS = np.geomspace(1, 250, 100)


def bisect_first_critical_beta(p: np.ndarray) -> float:
    """Return the minimum β at which 2,000 IB iterations from T = X retain any information."""
    p = p / p.sum()
    rows = p / p.sum(axis=1, keepdims=True)
    low, high = 1.0, 10.0
    while high - low > 1e-4:
        beta = (low + high) / 2
        encoder = np.eye(len(p))
        for _ in range(2000):
            joint = encoder.T @ p + 1e-300
            p_t = joint.sum(axis=1)
            encoder = softmax(np.log(p_t) + beta * rows @ np.log(joint.T / p_t), axis=1)
        low, high = (low, beta) if gsib.mutual_information(joint) > 1e-9 else (beta, high)
    return high


def create_distinct_posteriors(size: int) -> np.ndarray:
    return expit(np.outer(np.random.default_rng(0).normal(0, 2, size), [-1, 1]))


task = gsib.voting_task()
gsib.information_curve(create_distinct_posteriors(300), [2, 20])  # compile
print("The IB curve at 100 values of β")
for name, table in {
    "voting task, 4,096 inputs": task.joint,
    "a sample of 65,536 from it": gsib.sample(task.joint, 65536),
    "410 distinct posteriors": create_distinct_posteriors(410),
    "4,096 distinct posteriors": create_distinct_posteriors(4096),
}.items():
    seconds, _ = measure_min_cpu_time(partial(gsib.information_curve, table, BETAS), repeats=1)
    print(f"  {name:28} {seconds:6.2f} s, {seconds / BUDGET_SECONDS:.2f} of the budget")

print("The first critical β: seconds and error, for gsib and then for naive bisection")
factors = [np.array([[1 - flip, flip], [flip, 1 - flip]]) for flip in (0.1, 0.2, 0.3)]
for name, (table, exact_beta) in {
    "two symmetric factors": (reduce(np.kron, factors[:2]), 1.5625),
    "three symmetric factors": (reduce(np.kron, factors), 1.5625),
    "asymmetric": (np.array([[2.0, 0], [1, 1]]), np.log(2) / np.log(4 / 3)),
}.items():
    gsib_seconds, critical_betas = measure_min_cpu_time(partial(gsib.critical_betas, table, 2.5))
    baseline_seconds, baseline_beta = measure_min_cpu_time(
        partial(bisect_first_critical_beta, table), repeats=1
    )
    print(
        f"  {name:28} {gsib_seconds:6.2f} s {abs(critical_betas[0] - exact_beta):.0e}   "
        f"{baseline_seconds:6.2f} s {abs(baseline_beta - exact_beta):.0e}   "
        f"{baseline_seconds / gsib_seconds:.0f} times as fast"
    )

print("All critical β up to 20")
for name, table in {
    "voting task": task.joint,
    "410 distinct posteriors": create_distinct_posteriors(410),
    "4,096 distinct posteriors": create_distinct_posteriors(4096),
    "random 32 × 32": np.random.default_rng(0).gamma(0.5, size=(32, 32)),
}.items():
    seconds, critical_betas = measure_min_cpu_time(
        partial(gsib.critical_betas, table, 20), repeats=1
    )
    print(f"  {name:28} {seconds:6.2f} s for {len(critical_betas)}")

print("Every information of a 12-10-8-4-1 network")
rng = np.random.default_rng(0)
weights = [rng.normal(size=shape) for shape in pairwise([12, 10, 8, 4, 1])]
network = weights, [rng.normal(size=weight.shape[1]) for weight in weights], task.inputs
for name, build in {
    "8 levels": partial(gsib.quantised_chain, *network, 8),
    "stochastic": partial(gsib.stochastic_chain, *network),
}.items():
    seconds, _ = measure_min_cpu_time(lambda build=build: build().information(task.joint))
    print(f"  {name:28} {seconds:6.2f} s")
