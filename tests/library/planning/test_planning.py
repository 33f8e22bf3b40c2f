"""The limits of fitting, and `gsib plan`."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import poisson

import gsib
from gsib.cli.main import main
from gsib.planning.evolution import bayes_share
from gsib.planning.limits import (
    _compute_mode_accuracy,
    _compute_posterior_accuracy,
    compute_planted_information,
)

MANUAL = (Path(__file__).parents[3] / "docs/planning.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("true_mean", "other_mean"), [(0.3, 0.1), (2.8, 0.4), (5.0, 3.0), (4.0, 1e-4)]
)
def test_label_accuracies_match_enumeration(true_mean, other_mean):
    counts = np.array(list(itertools.product(range(25), repeat=3)))
    probability = poisson.pmf(counts, [true_mean, other_mean, other_mean]).prod(axis=1)
    is_maximum = counts == counts.max(axis=1, keepdims=True)
    posterior = softmax(counts * np.log(true_mean / other_mean), axis=1)
    means = np.array([[true_mean]]), np.array([[other_mean]])
    assert _compute_mode_accuracy(*means, 3) == pytest.approx(
        probability @ (is_maximum[:, 0] / is_maximum.sum(axis=1))
    )
    assert _compute_posterior_accuracy(*means, 3) == pytest.approx(
        probability @ posterior[:, 0], abs=0.005
    )


def test_planted_information_matches_table():
    weights = gsib.families.planted(5, 5, 0.3).joint.weights
    assert compute_planted_information(5, 0.3) == pytest.approx(gsib.mutual_information(weights))
    assert compute_planted_information(4, 1.0) == pytest.approx(np.log(4))


@pytest.mark.parametrize(("family", "exponent"), [("planted", 0), ("zipf", 1)])
def test_oracle_share_matches_simulation(family, exponent):
    shape, n, rng = (6000, 30000), 100_000, np.random.default_rng(0)
    source = gsib.families.FAMILIES[family](shape, 3, 0.5)
    counts, groups = gsib.sample(source.joint, n, rng), source.labels(3)
    labels = [
        (table @ np.eye(3)[other_labels] + rng.random((table.shape[0], 3))).argmax(axis=1)
        for table, other_labels in ((counts, groups[1]), (counts.T, groups[0]))
    ]
    retained_information = gsib.Compression(source.joint, *labels).value(gsib.I_TX_TY)
    limits = gsib.plan(shape, 3, 0.5, zipf=exponent).limits
    assert limits.oracle_share(n) == pytest.approx(
        retained_information / limits.attainable, abs=0.015
    )


@pytest.mark.parametrize(
    ("per_symbol", "fraction"), [(2.7, 0), (4, 0.14), (5.66, 0.447), (8, 0.73)]
)
def test_density_evolution_matches_reference(per_symbol, fraction):
    limits, n = gsib.plan(4096, 4, 0.6).limits, 4096 * per_symbol
    assert bayes_share(limits, n) == pytest.approx(fraction, abs=0.015)
    assert fraction - 0.05 <= limits.predict_information_fraction(n) <= fraction


def test_threshold_has_unit_branching_ratio():
    """At the threshold, two strength-weighted steps of the walk have a branching ratio of one."""
    weights = np.arange(1.0, 201) ** -0.7
    p = weights / weights.sum()
    plan = gsib.plan((200, 50), 2, 0.4, margins=(weights, None))
    branching_ratio = (plan.threshold * p @ p) * (plan.threshold / 50) * 0.4**4
    assert branching_ratio == pytest.approx(1, abs=0.01)
    assert plan.share(plan.threshold) == 0 < plan.share(1.2 * plan.threshold)


def test_fit_at_threshold_and_planned_size_matches_plan():
    joint = gsib.families.planted((300, 2000), 5, 0.3).joint
    plan = gsib.plan((300, 2000), 5, 0.3)
    for n, fraction in ((plan.threshold, 0), (plan.samples, 0.9)):
        model = gsib.SymmetricBottleneck(5, n_trials=1).fit(gsib.sample(joint, n, 0))
        compression = gsib.Compression(joint, model.row_labels_, model.column_labels_)
        assert compression.value(gsib.I_TX_TY) / plan.limits.attainable == pytest.approx(
            fraction, abs=0.03
        )


@settings(max_examples=10, deadline=None, derandomize=True)
@given(
    shape=st.tuples(st.integers(12, 10**7), st.integers(12, 10**7)),
    clusters=st.integers(2, 12),
    strength=st.floats(0.01, 1),
    target=st.floats(0.05, 0.99),
    zipf=st.sampled_from([0, 0.5, 1.5]),
)
def test_plan_is_monotonic_and_symmetric(shape, clusters, strength, target, zipf):
    plan = gsib.plan(shape, clusters, strength, target, zipf=zipf)
    assert plan.threshold < plan.samples
    assert plan.share(0.99 * plan.samples - 1) < target <= plan.share(plan.samples)
    assert plan.share(plan.samples) <= plan.limits.oracle_share(plan.samples) + 1e-3
    transposed_plan = gsib.plan(shape[::-1], clusters, strength, target, zipf=zipf)
    assert transposed_plan.samples == pytest.approx(plan.samples, rel=0.02, abs=1)


def test_plan_with_zipf_weights_matches_exponent():
    weights = np.repeat(1 / np.arange(1, 501), 4)
    by_weights = gsib.plan(2000, 4, 0.5, margins=(weights, 7 * weights))
    assert by_weights.samples == pytest.approx(gsib.plan(2000, 4, 0.5, zipf=1).samples, rel=0.01)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shape": (10, 0)}, "shape must be an integer"),
        ({"shape": (10, 20, 30)}, "shape must be one value or a pair"),
        ({"shape": 10**13}, "exceeds the limit"),
        ({"n_clusters": 1}, "at least 2"),
        ({"n_clusters": 11}, "more clusters"),
        ({"n_clusters": (2, 3)}, "n_clusters must be equal"),
        ({"strength": 30}, "strength must be a number from 0.001 to 1, got 30"),
        ({"strength": float("nan")}, "strength"),
        ({"target": 1}, "target"),
        ({"zipf": -1}, "zipf must be"),
        ({"margins": np.ones(10)}, "must be a pair"),
        ({"margins": (np.ones(9), None)}, "margins for X must hold 10 numbers"),
        ({"margins": (None, [1] * 19 + [-1])}, "margins for Y .* -1 at index 19"),
        ({"margins": (np.eye(10)[0], None)}, "at least 2 positive weights, got 1"),
        ({"margins": (np.ones(10), None), "zipf": 1}, "not both"),
    ],
)
def test_plan_with_invalid_input_names_parameter(change, message):
    with pytest.raises(ValueError, match=message):
        gsib.plan(**{"shape": (10, 20), "n_clusters": 2, "strength": 0.5} | change)


def test_plan_command_output_matches_manual(capsys):
    command, expected_output = re.search(
        r"\$ gsib (plan .*?)\n(.*?)```", MANUAL, re.DOTALL
    ).groups()
    assert main(command.split()) == 0
    assert capsys.readouterr().out.startswith(expected_output)
    assert main([*command.split(), "--zipf", "0", "1", "--target", "0.5"]) == 0
    assert capsys.readouterr().out == f"{gsib.plan((300, 2000), 5, 0.3, 0.5, zipf=(0, 1))}\n"
    assert main([*command.split(), "--target", "90"]) == 1
    assert "target must be a number from 0.01 to 0.999" in capsys.readouterr().err


def test_planning_manual_examples_run():
    exec("\n".join(re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)), {})
