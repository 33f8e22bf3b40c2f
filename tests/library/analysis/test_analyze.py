"""`gsib.analyze` on tables of independent draws."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from sklearn.metrics import adjusted_rand_score

import gsib
from gsib.analysis.clusters import order_clusters
from gsib.analysis.datasets import SymbolDataset
from gsib.analysis.evaluation import Settings, evaluate_dataset
from gsib.analysis.model import SymbolEncoder
from gsib.analysis.preparation import round_counts
from gsib.io.reader import read_data

BLOCKS = gsib.sample(gsib.families.planted(12, 3).joint, 6000).toarray()


@pytest.fixture(scope="module")
def blocks():
    return gsib.analyze(BLOCKS)


@pytest.mark.parametrize("cluster_counts", [(2, 2), (3, 5), (6, 2), (7, 7)])
def test_analyze_planted_blocks_selects_their_counts(cluster_counts):
    rng = np.random.default_rng(1)
    rates = rng.permutation(np.linspace(1, 9, np.prod(cluster_counts))).reshape(cluster_counts)
    p = np.kron(rates, np.ones((5, 4)))
    summary = gsib.analyze(rng.poisson(p / p.sum() * 10**6)).summary
    assert tuple(summary["clusters"]) == cluster_counts
    assert summary["more_data"] == "no"
    assert summary["stability"] == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("joint", "n", "cluster_count"),
    [(gsib.families.planted(600, 4).joint, 4500, 4), (gsib.families.zipf(200).joint, 3000, 60)],
)
def test_analyze_sparse_table_interval_covers_the_saved_clusters(joint, n, cluster_count):
    result = gsib.analyze(gsib.sample(joint, n), cluster_count, independent=True)
    compression = gsib.Compression(joint, result.rows.cluster, result.columns.cluster)
    score = result.summary["simultaneous"]
    assert score["interval"][0] <= compression.value(gsib.I_TX_TY) <= score["interval"][1]
    assert score["held_out"] < score["in_sample"] / 2
    assert result.summary["more_data"] == "yes" or cluster_count > 4


def test_cross_fit_scores_every_count_once_by_a_fit_without_it():
    dataset = SymbolDataset.from_counts(read_data(BLOCKS))
    evaluation = evaluate_dataset(dataset, Settings((3, 3), 32))
    scored_counts = np.zeros_like(dataset.counts)
    for fold in evaluation.decision.selection.fitter.split.folds:
        scored_counts[fold.test_indices] += fold.test_counts
        unused_counts = dataset.counts - fold.training_counts
        assert np.array_equal(unused_counts[fold.test_indices], fold.test_counts)
    assert np.array_equal(scored_counts, dataset.counts)
    assert evaluation.cross_fits["simultaneous"].sample_size == 6000


@pytest.mark.parametrize("cluster_count", [None, 3])
@pytest.mark.parametrize(
    "table", [gsib.sample(gsib.families.independent(200).joint, 3000), np.full((30, 30), 40)]
)
def test_analyze_independent_table_finds_none_with_an_upper_limit(table, cluster_count):
    result = gsib.analyze(table, cluster_count)
    assert (result.summary["finding"], result.summary["winner"]) == ("none", None)
    assert str(result).startswith("No structure found")
    assert f"more than {result.summary['max_information']:.2g} nats" in str(result)
    assert "independent" not in str(result)


def test_max_information_undetected_clusters_lie_below_it():
    joint = gsib.families.planted(100, 4, 0.15).joint
    summary = gsib.analyze(gsib.sample(joint, 2000)).summary
    assert summary["finding"] == "none"
    assert gsib.mutual_information(joint.weights) < summary["max_information"] < np.log(8) / 4


def test_more_data_hidden_finer_split_is_not_ruled_out():
    coarse_blocks, fine_blocks = (
        np.kron(np.eye(k), np.ones((240 // k, 240 // k))) * k for k in (2, 8)
    )
    rates = 0.75 * coarse_blocks + 0.15 * fine_blocks + 0.1
    summary = gsib.analyze(np.random.default_rng(0).poisson(3000 * rates / rates.sum())).summary
    assert summary["clusters"] == [2, 2]
    assert summary["more_data"] != "no"


def test_more_data_local_minimum_is_not_attributed_to_the_data():
    table = np.kron(np.eye(12), np.ones((5, 5))) * 1000
    assert {gsib.analyze(table, 4, seed).summary["more_data"] for seed in range(3)} == {"no"}


def test_summary_planted_table_matches_closed_forms(blocks):
    assert blocks.summary["collision_alphabet_sizes"] == pytest.approx([12, 12], rel=0.01)
    assert blocks.summary["predicted_sample_ratio"] == pytest.approx(2 * 11 / 2, rel=0.01)
    expected = 0.6 + 0.4 / 3  # at the default strength
    low, high = blocks.summary["matching"]["interval"]
    assert low < expected < high < low + 0.04
    assert blocks.summary["matching"]["chance"] == pytest.approx(1 / 3, abs=0.01)


def test_stability_equals_the_adjusted_rand_index_between_folds():
    counts = gsib.sample(gsib.families.planted(200, 3).joint, 1500)
    dataset = SymbolDataset.from_counts(read_data(counts))
    fitter = evaluate_dataset(dataset, Settings((3, 3), 32)).decision.selection.fitter
    rows = dataset.inputs[0].repeat(dataset.counts)
    labels = [fitter.fit_encoders("simultaneous", (3, 3), i)[0].labels[rows] for i in range(5)]
    expected = np.mean([adjusted_rand_score(labels[i - 1], labels[i]) for i in range(5)])
    assert gsib.analyze(counts, 3).summary["stability"][0] == pytest.approx(expected, abs=0.005)
    assert expected < 0.9


def test_findings_one_cluster_is_not_attributed_to_the_data():
    assert "one cluster on a side" in str(gsib.analyze(BLOCKS, (1, 3)))
    assert "one cluster on a side" in str(gsib.analyze(BLOCKS, max_clusters=1))


@pytest.mark.filterwarnings("error")
def test_findings_empty_clusters_are_reported():
    result = gsib.analyze([[0, 0, 50], [0, 0, 0], [60, 0, 0]], 3, independent=True)
    assert "Only 2 × 2 of" in str(result)


@pytest.mark.filterwarnings("error")
def test_order_clusters_table_like_distances_gives_no_warning():
    encoders = [SymbolEncoder("ab", np.arange(2))] * 2
    rows, columns = order_clusters(encoders, np.array([[0.0, 9], [9, 0]]))
    assert rows.labels.tolist() == columns.labels[::-1].tolist()


def test_findings_small_dependent_table_is_not_called_independent():
    assert "X and Y are dependent" in str(gsib.analyze([[9, 1], [1, 9]]))


@pytest.mark.parametrize(
    "table", [[[1]], [[5, 9, 30]], [[1, 0, 1], [0, 1, 0]], [[300, 10, 0], [0, 0, 0], [10, 400, 0]]]
)
def test_save_degenerate_table_succeeds(table, tmp_path):
    for cluster_counts in (None, np.shape(table)):
        gsib.analyze(table, cluster_counts).save(tmp_path)
        assert json.loads((tmp_path / "summary.json").read_text())["samples"] == np.sum(table)


def test_samples_needed_gives_the_target_error(blocks):
    for method, loss, name in (
        ("simultaneous", gsib.gsib_loss(), "cluster"),
        ("independent", gsib.two_gib_loss(), "independent_cluster"),
    ):
        labels = getattr(blocks.rows, name), getattr(blocks.columns, name)
        compression = gsib.Compression(BLOCKS, *labels)
        estimates = gsib.resample(loss, compression, blocks.summary[method]["samples_needed"], 400)
        rms_error = np.sqrt(np.mean((estimates - compression.value(loss)) ** 2))
        assert rms_error == pytest.approx(0.01, rel=0.12)


def test_analyze_result_depends_only_on_the_seed(blocks, monkeypatch):
    monkeypatch.setattr("gsib.analysis.evaluation.MIN_THREADED_ENTRY_COUNT", 0)
    assert gsib.analyze(sp.coo_matrix(BLOCKS), threads=3).summary == blocks.summary
    assert gsib.analyze(BLOCKS, seed=1).summary["simultaneous"] != blocks.summary["simultaneous"]


def test_analyze_empty_rows_and_columns_change_nothing(blocks):
    cells = sp.coo_array(BLOCKS)
    table = sp.coo_array((cells.data, (cells.row * 1000, cells.col * 1000)), (10**5, 10**5))
    result = gsib.analyze(table)
    assert result.summary["simultaneous"] == blocks.summary["simultaneous"]
    assert result.rows.cluster[:12_000:1000].tolist() == blocks.rows.cluster.tolist()


def test_analyze_proportions_require_samples(blocks):
    with pytest.raises(ValueError, match=r"no N.*samples="):
        gsib.analyze(BLOCKS / 6000)
    with pytest.raises(ValueError, match=r"percentages.*samples="):
        gsib.analyze([[33, 33, 33], [10, 20, 70], [51, 25, 25]])
    summary = gsib.analyze(BLOCKS / 6000, samples=6000).summary
    assert summary["simultaneous"] == blocks.summary["simultaneous"]
    rounded_counts = round_counts(read_data(BLOCKS), 77, np.random.default_rng(0)).counts.toarray()
    assert rounded_counts.sum() == 77
    assert abs(rounded_counts - BLOCKS * 77 / 6000).max() < 1


def test_analyze_data_frame_keeps_names_and_drops_totals():
    rng = np.random.default_rng(0)
    result = gsib.analyze(pd.crosstab(*rng.choice(list("abc"), (2, 300)), margins=True))
    assert (result.rows.name, result.summary["samples"]) == (["a", "b", "c"], 300)
    assert "N = 300.\nLeft out the total row 'All'." in str(result)


def test_analyze_frame_of_two_integer_columns_requires_names():
    frame = pd.DataFrame(np.random.default_rng(0).integers(9, size=(500, 2)), columns=["a", "b"])
    with pytest.raises(ValueError, match="x="):
        gsib.analyze(frame)
    rows = gsib.analyze(frame, x="a", y="b").rows
    assert pd.DataFrame(rows)["count"].tolist() == frame.a.value_counts().sort_index().tolist()
    assert rows.to_frame().columns.tolist() == pd.DataFrame(rows).columns.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": (13, 2)}, "exceeds the number of symbols"),
        ({"seed": -1}, "seed"),
        ({"error": 0}, "error"),
        ({"samples": 1e20}, "limit"),
        ({"lag": 1}, "lag=1 needs one observation per row"),
        ({"lag": 0.5}, "lag must be an integer, got 0.5"),
        ({"circular": "a"}, "circular="),
    ],
)
def test_analyze_invalid_option_raises(options, message):
    with pytest.raises(ValueError, match=message):
        gsib.analyze(BLOCKS, **options)


def test_manual_names_every_stored_field(blocks):
    manual = (Path(__file__).parents[3] / "docs" / "analysis.md").read_text()
    fields = [*blocks.summary, *blocks.summary["simultaneous"], *vars(blocks.rows)]
    assert [field for field in fields if f"`{field}`" not in manual] == []
