"""The recordings, their folds, the decoders and scores, and the tables."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from gsib.features.losses import create_plug_in_relevance
from recording.decoders import create_shuffle_relevance
from recording.fit_recording import estimate_one_sided_information, measure_curves
from recording.settings import BIN_COUNT, validate_settings
from recording.tabulate_recording import tabulate_curves, tabulate_gains
from recording.windows import (
    Windows,
    create_windows,
    estimate_collision_alphabet_size,
    load_recording,
    split_rows,
)

SETTINGS = {"word_lengths": [42], "lag": 6, "folds": 5, "gap": 48, "samples": [60]}


@pytest.mark.parametrize(("recording", "spike_count"), [(1, 929), (2, 868)])
def test_load_recording_keeps_every_spike_and_stimulus_precedes_them(recording, spike_count):
    stimulus, spikes = load_recording(recording)
    assert len(stimulus) == len(spikes) == BIN_COUNT
    assert spikes.sum() == np.count_nonzero(spikes) == spike_count
    correlations = [np.corrcoef(np.roll(stimulus, lag), spikes)[0, 1] for lag in range(20)]
    assert 5 <= np.argmax(correlations) <= 7


@pytest.mark.parametrize("fold", range(5))
def test_split_rows_at_minimum_gap_shares_no_time_bin(fold):
    times = np.arange(BIN_COUNT)
    windows = create_windows(times, times, 42, 6)
    assert (windows.spikes == windows.stimulus + 6).all()
    train_rows, test_rows = split_rows(len(windows.spikes), fold, 5, SETTINGS["gap"])
    assert not np.isin(windows.select_rows(train_rows), windows.select_rows(test_rows)).any()
    assert (np.diff(test_rows) == 1).all()
    assert len(np.unique(train_rows)) == len(windows.spikes) - len(test_rows) - 2 * SETTINGS["gap"]


def test_validate_settings_accepts_exactly_the_available_rows():
    row_count = BIN_COUNT - 47
    train_count = min(len(split_rows(row_count, fold, 5, 48)[0]) for fold in range(5))
    validate_settings(SETTINGS | {"samples": [train_count]})
    with pytest.raises(ValueError, match=f"samples must be at most {train_count} "):
        validate_settings(SETTINGS | {"samples": [train_count + 1]})
    with pytest.raises(ValueError, match=r"gap must be at least .* 48, got 47"):
        validate_settings(SETTINGS | {"gap": 47})


def test_collision_alphabet_size_equals_pair_enumeration():
    words = np.random.default_rng(0).integers(2, size=(40, 3))
    collisions = [(first == second).all() for first, second in combinations(words, 2)]
    assert estimate_collision_alphabet_size(words) == pytest.approx(1 / np.mean(collisions))


def test_relevance_of_hard_encoder_matches_scikit_learn():
    rng = np.random.default_rng(0)
    words = rng.integers(2, size=(300, 9))
    labels = words[:, 0] + words[:, 8]
    symbols = words @ 2 ** np.arange(9)
    encoders = [np.eye(3)[:, labels]]
    expected = mutual_info_score(labels, symbols)
    bias = np.mean([mutual_info_score(np.roll(labels, shift), symbols) for shift in (100, 200)])
    assert create_plug_in_relevance(words)(encoders)[0] == pytest.approx(expected)
    assert create_shuffle_relevance(words)(encoders)[0] == pytest.approx(expected - bias)


@pytest.mark.parametrize("create_relevance", [create_plug_in_relevance, create_shuffle_relevance])
def test_relevance_gradient_matches_finite_difference(create_relevance):
    rng = np.random.default_rng(0)
    relevance = create_relevance(rng.integers(2, size=(50, 3)))
    encoder, other_encoder = (rng.dirichlet(np.ones(3), 50).T for _ in range(2))
    step = 1e-5 * (other_encoder - encoder)
    difference = (relevance([encoder + step])[0] - relevance([encoder - step])[0]) / 2
    assert np.vdot(relevance([encoder])[1][0], step) / 50 == pytest.approx(difference, rel=1e-4)


@pytest.mark.parametrize(("flip_probability", "expected"), [(0.0, np.log(2)), (0.5, 0.0)])
def test_one_sided_information_matches_binary_channel(flip_probability, expected):
    rng = np.random.default_rng(0)
    words = rng.normal(size=(4000, 3)) / 10 + rng.integers(2, size=(4000, 1))
    labels = (words.mean(axis=1) > 0.5) ^ (rng.random(4000) < flip_probability)
    rows = split_rows(4000, 0, 2, 1)
    estimate = estimate_one_sided_information(labels, words, *rows)
    assert estimate == pytest.approx(expected, abs=0.01)
    assert estimate_one_sided_information(np.zeros(4000, int), words, *rows) == 0


def test_measure_curves_on_planted_bit_gives_ln_2_for_every_method():
    rng = np.random.default_rng(0)
    states = rng.integers(2, size=(600, 1))
    windows = Windows(6 * states + rng.normal(size=(600, 4)), np.tile(states, 4).astype(float))
    settings = {"folds": 2, "gap": 1, "samples": [200], "clusters": 2, "trials": 2}
    scores = pd.DataFrame(measure_curves(windows, settings, seed=0))
    assert set(scores.method) == {"simultaneous", "plug_in", "shuffle", "gaussian"}
    assert scores.information.to_numpy() == pytest.approx(np.log(2), abs=0.03)


def test_tables_recover_known_ratio_and_lead():
    delays = {"simultaneous": 1, "plug_in": 4, "gaussian": 1000}
    scores = pd.DataFrame(
        {"recording": 1, "word_length": 10, "collision_alphabet_size": 11.0}
        | {"method": method, "n": n, "fold": fold}
        | dict.fromkeys(["information", "one_sided"], np.log(n / delays[method]) + fold / 100)
        for method, n, fold in product(delays, [10, 100, 1000, 10000], range(3))
    )
    gains = tabulate_gains(scores, [0.5]).query("score == 'information'").set_index("rival")
    assert gains.ratio["plug_in"] == pytest.approx(4)
    assert gains.bound.to_dict() == {"plug_in": "none", "gaussian": "lower"}
    assert gains.n_simultaneous["plug_in"] == pytest.approx(100, rel=0.01)
    curves = tabulate_curves(scores).query("method == 'plug_in'")
    assert curves.information_lead_low.to_numpy() == pytest.approx(np.log(4))
    assert curves.information_se.to_numpy() == pytest.approx(0.01 / np.sqrt(3))
