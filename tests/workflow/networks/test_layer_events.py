"""Synthetic gaps, with their events planted at known positions between the bifurcations."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest

from common.estimates import compute_binomial_interval
from networks.layer_events import compute_linear_excess, find_departures, tabulate_contrasts
from networks.tabulate_layers import tabulate_probes
from networks.training_rules import evaluate_layer_positions, evaluate_separability

POSITIONS = 1 + (np.arange(24) + 0.5) / 8


def create_probes(position, task_count=12):
    """Every layer is optimal at `position`, and the linear one has an excess gap from there on."""
    cells = product(range(task_count), [0, 8], POSITIONS)
    rows = pd.DataFrame(cells, columns=["task", "features", "position"])
    gap = 0.1 * ((rows.features == 0) & (rows.position > position - 0.01))
    return rows.assign(kind="mixed", units=2, gap=gap, missed=(rows.position - position).abs() / 4)


@pytest.mark.parametrize(
    ("position", "task_count", "expected"),
    [
        (2.0625, 12, ("confirmed", "confirmed")),
        (1.1875, 12, ("confirmed", "qualified")),
        (2.5625, 12, ("refuted", "refuted")),
        (2.9375, 12, ("qualified", "refuted")),
        (2.0625, 3, ("inconclusive", "inconclusive")),
    ],
)
def test_planted_position_decides_both_claims(position, task_count, expected):
    tables = tabulate_probes(create_probes(position, task_count))
    verdicts = evaluate_layer_positions(tables).verdict, evaluate_separability(tables).verdict
    assert verdicts == expected


def test_layers_tied_everywhere_match_null_and_are_inconclusive():
    tables = tabulate_probes(create_probes(2).assign(missed=0.0, gap=0.0))
    assert tables["layer_placements"].share[0] == pytest.approx(0.25)
    assert tables["layer_contrasts"].tied_layers.eq(1).all()
    assert evaluate_layer_positions(tables).verdict == "inconclusive"


def test_contrast_with_uniform_optima_is_one_half():
    optima = 1.5 + (np.arange(16) + 0.25) / 8
    probes = pd.concat(create_probes(x, 1).assign(task=task) for task, x in enumerate(optima))
    assert tabulate_contrasts(probes).share.tolist() == [0.5] * 4


def test_layers_without_optimum_are_excluded():
    tables = tabulate_probes(create_probes(9).assign(gap=0.0))
    assert tables["layer_placements"].tasks.max() == tables["layer_contrasts"].tasks.max() == 0


def test_departure_ignores_temporary_excess():
    rows = create_probes(3.0625)
    rows.loc[(rows.features == 0) & (rows.position < 1.5), "gap"] = 0.1
    assert {event.position for event in find_departures(compute_linear_excess(rows))} == {3.0625}


@pytest.mark.parametrize("success_count", [0, 5, 12])
def test_binomial_interval_matches_scipy(success_count):
    expected = tuple(binomtest(success_count, 12).proportion_ci())
    assert compute_binomial_interval(success_count, 12) == pytest.approx(expected)


def test_power_counts_only_decided_tasks():
    probes = create_probes(2.0625, 20)
    probes.loc[probes.task >= 12, ["missed", "gap"]] = 0.0
    tables = tabulate_probes(probes)
    contrast = tables["layer_contrasts"].iloc[0]  # of 12 tasks, 10 wins confirm and 6 refute
    assert contrast.power_to_confirm == pytest.approx(binom.sf(9, 12, 0.8))
    assert contrast.power_to_refute == pytest.approx(binom.cdf(6, 12, 0.5))
    departure = tables["layer_placements"].query("event == 'leaves'").iloc[0]  # 2 refute
    assert departure.power_to_confirm == pytest.approx(binom.sf(9, 12, 0.8))
    assert departure.power_to_refute == pytest.approx(binom.cdf(2, 12, 0.25))
