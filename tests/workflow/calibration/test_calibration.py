import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest

from calibration import outcomes
from calibration.rates import tabulate_rates
from calibration.scenarios import COUNT_PROCESSES, NULL_SCENARIOS, create_mean_table


def tabulate_hits(measure, hit_count, table_count):
    hits = np.arange(table_count) < hit_count
    return tabulate_rates(pd.DataFrame({"measure": measure, "hit": hits})).iloc[0]


@pytest.mark.parametrize("hit_count", [0, 7, 40])
def test_tabulate_rates_gives_exact_binomial_intervals(hit_count):
    row = tabulate_hits("true_counts", hit_count, 40)
    expected = binomtest(hit_count, 40).proportion_ci()
    assert (row.share_low, row.share_high) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("measure", "hit_count", "table_count", "expected"),
    [
        ("coverage_simultaneous", 950, 1000, "met"),
        ("coverage_simultaneous", 910, 1000, "missed"),
        ("coverage_difference", 990, 1000, "met"),
        ("coverage_simultaneous", 95, 99, "untested"),
        ("false_structure", 12, 1000, "met"),
        ("false_structure", 25, 1000, "missed"),
    ],
)
def test_tabulate_rates_verdict_follows_the_counts(measure, hit_count, table_count, expected):
    assert tabulate_hits(measure, hit_count, table_count).verdict == expected


@pytest.mark.parametrize("name", COUNT_PROCESSES)
def test_count_process_is_overdispersed_about_its_mean_table(name):
    process = COUNT_PROCESSES[name]
    rng = np.random.default_rng(0)
    p = create_mean_table((8, 12), 2, 0.6, process.exponent)
    tables = [process.sample(p, 2000, process.levels[1], rng).counts.toarray() for _ in range(100)]
    mean, deviation = np.mean(tables, axis=0), np.std(tables, axis=0)
    assert (abs(mean - p * mean.sum()) < 0.45 * deviation).all()
    assert (deviation**2).sum() > 1.2 * mean.sum()


def test_null_scenarios_seldom_give_structure():
    results = [
        outcomes.measure_false_findings(create_case(np.random.default_rng(seed)), 4, seed)
        for create_case in NULL_SCENARIOS.values()
        for seed in range(2)
    ]
    assert sum(result["false_structure"] for result in results) <= 1


def test_count_processes_give_structure_with_covering_intervals():
    processes = enumerate(3 * list(COUNT_PROCESSES.values()))
    cases = [process.create_case(4, 0.6, np.random.default_rng(i)) for i, process in processes]
    results = pd.DataFrame([outcomes.measure_coverage(case, 4, 0) for case in cases])
    assert results.structure.all()
    assert (results.filter(like="coverage").sum() >= binom.ppf(0.01, len(cases), 0.92)).all()
