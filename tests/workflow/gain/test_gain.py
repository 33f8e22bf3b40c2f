from itertools import combinations, permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare, entropy
from sklearn.metrics import adjusted_rand_score, mutual_info_score

import gsib
from fitted.gain import grid
from fitted.gain.compare_methods import tabulate_ratios
from fitted.gain.estimation import estimate_squared_error
from fitted.gain.fitting import count_collisions, fit_labels
from fitted.gain.grid import Case, Comparison, Curve, Goal
from fitted.gain.local_search import InformationSearch
from fitted.gain.measure_learning_curves import SampleLimits, get_curve_id, measure_learning_curve
from fitted.gain.model import Model, count_pairs

CONFIG = yaml.safe_load((Path(__file__).parents[3] / "config/config.yaml").read_bytes())["gain"]
CASE = Case((4, 2, 1), 0.6, (7, 5), 4, 3, beta_multiple=2)
ESTIMATORS = ["plug_in", *grid.CORRECTED_ESTIMATORS]


def create_curve(task, case, method, estimator="plug_in"):
    return Curve(task, case, method, estimator, replicate_count=4, max_repeat_count=1)


def compute_symbol_joint(model):
    x, y = (np.repeat(labels, model.case.block_size) for labels in model.planted_labels)
    return model.joint[np.ix_(x, y)] / np.outer(np.bincount(x)[x], np.bincount(y)[y])


def compute_information(table):
    return entropy(table.sum(axis=0)) + entropy(table.sum(axis=1)) - entropy(table.ravel())


def find_symbol_blocks(model):
    """Return the block of each symbol of X and of Y, as a sample reveals it."""
    sample = model.draw_sample(5000, 0)
    return [side.blocks[np.unique(side.symbols, return_index=True)[1]] for side in sample]


def test_draw_sample_follows_joint_and_blocks_ignore_block_size():
    model = Model(CASE)
    x, y = model.draw_sample(50_000, 0)
    p = compute_symbol_joint(model)
    observed_counts = count_pairs(x.symbols, y.symbols, p.shape).toarray()
    assert chisquare(observed_counts.ravel(), 50_000 * p.ravel()).pvalue > 0.001
    assert (x.symbols // CASE.block_size == x.blocks).all()
    assert (
        Model(CASE._replace(block_size=99)).draw_sample(100, 0)[1].blocks == y.blocks[:100]
    ).all()
    assert model.collision_alphabet_size == pytest.approx(1 / (p.sum(axis=0) ** 2).sum())


def test_wrong_fraction_moves_that_fraction_of_symbols_to_other_classes():
    model = Model(Case((2, 1, 1), 0.6, (6, 6), 10, 3, wrong_fraction=0.2))
    for labels, blocks in zip(model.planted_labels, find_symbol_blocks(model), strict=True):
        assert (labels[blocks] != np.repeat(labels, 10)).mean() == 0.2


def test_collision_alphabet_size_of_words_matches_sampled_collision_rate():
    model = Model(Case((1, 1), 0.6, (4, 4), 1, 2, word_length=8))
    words = model.draw_words(model.draw_sample(20_000, 0)[1], 0)
    frequencies = np.bincount(np.packbits(words)) / len(words)
    assert model.collision_alphabet_size == pytest.approx(1 / (frequencies**2).sum(), rel=0.05)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=12, max_size=12), st.sampled_from([0, 0.25]))
def test_scores_match_symbol_level_joint(labels, wrong_fraction):
    model = Model(CASE._replace(wrong_fraction=wrong_fraction))
    labels = np.split(np.array(labels), [7])
    p = compute_symbol_joint(model)
    symbol_blocks = find_symbol_blocks(model)

    def compute_terms(block_labels):
        q, r = (
            np.eye(4)[side[blocks]]
            for side, blocks in zip(block_labels, symbol_blocks, strict=True)
        )
        cost = entropy(p.sum(axis=1) @ q) + entropy(p.sum(axis=0) @ r)
        one_sided_loss = cost - model.beta / 2 * (
            compute_information(q.T @ p) + compute_information(p @ r)
        )
        return np.array(
            [compute_information(q.T @ p @ r), one_sided_loss, compute_information(q.T @ p)]
        )

    scores = model.compute_scores(labels, False, ["shared", "own", "x_alone"])
    expected = compute_terms(labels) / compute_terms(model.planted_labels)
    assert list(scores.values()) == pytest.approx(expected, abs=1e-9)


def test_count_collisions_matches_enumerated_pairs():
    rows, columns = np.random.default_rng(0).integers(4, size=(2, 15))
    expected = np.zeros((4, 4))
    for first, second in permutations(range(15), 2):
        expected[rows[first], rows[second]] += columns[first] == columns[second]
    assert (count_collisions(count_pairs(rows, columns, (4, 4))).toarray() == expected).all()
    assert not count_collisions(sp.csr_array(np.eye(3))).nnz


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_local_search_result_is_improved_by_no_move_or_swap(estimator):
    x, y = Model(Case((2, 1, 1), 0.6, (9, 9), 16, 3)).draw_sample(250, 0)
    table = count_pairs(x.blocks, y.symbols, (9, 144))
    starts = list(np.random.default_rng(0).integers(3, size=(2, 9)))
    result = InformationSearch(table, 3, estimator).maximize_information(starts)

    def estimate_information(labels):
        return gsib.mutual_information(np.eye(3)[labels].T @ table, estimator)

    moves = [np.where(np.arange(9) == row, t, result.labels) for row in range(9) for t in range(3)]
    for pair in map(list, combinations(range(9), 2)):
        moves.append(result.labels.copy())
        moves[-1][pair] = result.labels[pair[::-1]]
    assert result.information == pytest.approx(estimate_information(result.labels))
    assert max(map(estimate_information, moves)) == pytest.approx(result.information)


def test_swaps_escape_local_maximum_of_single_moves():
    model = Model(Case((1, 1), 0.9, (8, 8), 20_000, 2))
    x, y = model.draw_sample(10_000, 0)
    search = InformationSearch(count_pairs(x.blocks, y.symbols, (8, 160_000)), 2, "plug_in")
    start = np.array([1, 0, 0, 1, 0, 1, 0, 1])
    assert (search.maximize_information([start], use_swaps=False).labels == start).all()
    labels = search.maximize_information([start]).labels
    assert adjusted_rand_score(labels, model.planted_labels[0]) == 1


@pytest.mark.parametrize(("multiple", "prefers_planted"), [(0.85, False), (1.15, True)])
def test_plug_in_prefers_planted_labels_only_above_balance_point(multiple, prefers_planted):
    model = Model(Case((4, 2, 1, 1), 0.6, (8, 8), 2048, 4))
    n = round(multiple * model.compute_balance_point() * model.case.symbol_count)
    x, y = model.draw_sample(n, 0)
    planted, balanced = (
        mutual_info_score(labels[x.blocks], y.symbols)
        for labels in (model.planted_labels[0], np.array([0, 1, 2, 2, 3, 1, 2, 2]))
    )
    assert (planted > balanced) == prefers_planted


def test_balance_point_of_equal_classes_is_nan():
    assert np.isnan(Model(Case((1, 1, 1), 0.6, (9, 9), 4, 3)).compute_balance_point())


@pytest.mark.parametrize(
    ("task", "method", "estimator"),
    [
        *(
            ("chosen_count", method, "plug_in")
            for method in ("simultaneous", "independent", "validated")
        ),
        *(("pooled", method, "plug_in") for method in ("other_pools", "coincidences")),
        *(("pooled", method, "nsb") for method in ("simultaneous", "independent")),
        ("lopsided", "propagation", "plug_in"),
    ],
)
def test_fit_labels_recovers_planted_classes_from_large_sample(task, method, estimator):
    case = Case((1, 1, 1), 0.6, (12, 12), 1, 6 if task == "chosen_count" else 3, beta_multiple=2)
    labels = fit_labels(create_curve(task, case, method, estimator), 20_000, 0)
    names = ["shared", "own", "x_alone", "count"]
    scores = Model(case).compute_scores(labels, method == "simultaneous", names)
    assert scores == pytest.approx(dict.fromkeys(names, 1))


@pytest.mark.parametrize("method", ["simultaneous", "independent"])
def test_squared_error_of_plug_in_matches_theory(method):
    model = Model(CASE._replace(block_size=20))
    labels = [np.repeat(side, 20) for side in model.planted_labels]
    compression = gsib.Compression(compute_symbol_joint(model), *labels)
    losses = {
        "simultaneous": gsib.gsib_loss(1, model.beta),
        "independent": gsib.two_gib_loss(1, model.beta / 2),
    }
    curve = create_curve("fixed", model.case, method)
    errors = [estimate_squared_error(curve, 5000, seed) for seed in range(40)]
    expected = gsib.rms_error(losses[method], compression, 5000)
    assert np.sqrt(np.mean(errors)) == pytest.approx(expected, rel=0.03)


def test_ratio_is_large_only_without_block_targets():
    curve = create_curve("pooled", Case((3, 1), 0.7, (8, 8), 256, 2), "independent")
    comparison = Comparison("any", curve, Goal("shared", 0.9))
    comparisons = [comparison, comparison.replace_baseline(method="other_pools")]
    measurements = pd.concat(
        measure_learning_curve(curve, [comparison.goal], SampleLimits(10**5, 1), 0)
        for curve in {*comparisons[0].curves, *comparisons[1].curves}
    )
    ratios = tabulate_ratios(comparisons, measurements).set_index("rival").ratio
    assert ratios["independent"] > 5 > 2 > ratios["other_pools"]


def test_best_estimator_is_selected_on_validation_curves_only():
    def create_measurements(curve):
        required_size = 100 if curve.method == "simultaneous" else 1000
        if curve.method == "independent":
            is_fastest = curve.estimator == ("nsb" if curve.is_validation else "chao")
            required_size /= 2 if is_fastest else 1
        rows = [
            (n, r, 0.9 + np.log(n / required_size) / 100) for n in (10, 10**4) for r in range(3)
        ]
        rows = pd.DataFrame(rows, columns=["n", "replicate", "share"])
        return rows.assign(score="shared", curve=get_curve_id(curve))

    comparisons = [
        comparison
        for comparison in grid.list_comparisons(CONFIG)
        if (comparison.case_name, comparison.goal) == (grid.EQUAL, ("shared", 0.9))
        and comparison.baseline.case.block_size == 512
    ]
    curves = {curve for comparison in comparisons for curve in comparison.curves}
    ratios = tabulate_ratios(comparisons, pd.concat(map(create_measurements, curves)))
    best_row = ratios.set_index("rival").loc["best"]
    assert (best_row.estimator, best_row.ratio) == ("nsb", pytest.approx(10))


def test_validation_curve_uses_other_samples():
    curve = create_curve("fixed", CASE, "independent")
    test_scores, validation_scores = (
        measure_learning_curve(variant, [Goal("squared_error", 0.5)], SampleLimits(16, 1), 0).share
        for variant in (curve, curve._replace(is_validation=True))
    )
    assert not set(test_scores) & set(validation_scores)


def test_batches_contain_each_curve_once_with_all_goals():
    tasks = [task for batch in grid.plan_batches(CONFIG).values() for task in batch]
    goals = dict(tasks)
    assert len(goals) == len(tasks)
    for comparison in grid.list_comparisons(CONFIG):
        assert all(comparison.goal in goals[curve] for curve in comparison.curves)


def test_fewer_blocks_than_classes_raise():
    with pytest.raises(ValueError, match=r"config.gain: .* 4 classes of masses, got 3"):
        grid.plan_batches(CONFIG | {"pooled": CONFIG["pooled"] | {"other_pools": [3]}})
