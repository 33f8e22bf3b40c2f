"""The interface that the estimators of tables share: scikit-learn's, and symbols with names."""

import copy
import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, consensus_score
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import gsib
from gsib import BlockModel, Bottleneck, SymmetricBottleneck
from gsib.solvers.parameters import resolve_thread_count

ALL_ESTIMATORS = pytest.mark.parametrize("estimator", [Bottleneck, SymmetricBottleneck, BlockModel])
TWO_SIDED_ESTIMATORS = pytest.mark.parametrize("estimator", [SymmetricBottleneck, BlockModel])
SOURCE = gsib.families.planted((40, 60), seed=0)


def get_expected_failures(estimator):
    if isinstance(estimator, Bottleneck):
        return {"check_clustering": "it fits points with negative coordinates, which are no counts"}
    return {}


@parametrize_with_checks(
    [Bottleneck(n_trials=1), SymmetricBottleneck(n_trials=1), BlockModel(n_trials=1)],
    expected_failed_checks=get_expected_failures,
)
def test_estimator_passes_scikit_learn_checks(estimator, check):
    check(estimator)


def draw_frame(seed, n=5000):
    table = pd.DataFrame(gsib.sample(SOURCE.joint, n, seed).toarray())
    return table.add_prefix("x", axis=0).add_prefix("y", axis=1)


def shuffle_frame(frame):
    return frame.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)


def test_fit_predict_recovers_classes():
    """What `check_clustering` asks, on counts."""
    labels = Bottleneck(4).fit_predict(draw_frame(0).to_numpy().tolist())
    assert labels.dtype == np.int64
    assert adjusted_rand_score(labels, SOURCE.labels(4)[0]) == 1


@pytest.mark.parametrize(("alpha", "beta"), [(1, np.inf), (0, 20), (1, 12), (0.5, 12)])
def test_transform_and_score_reproduce_fit(alpha, beta):
    table = np.random.default_rng(0).poisson(30 * np.random.default_rng(1).gamma(0.4, size=(20, 9)))
    one_sided, symmetric = (
        estimator(3, alpha, beta).fit(table) for estimator in (Bottleneck, SymmetricBottleneck)
    )
    for model, encoder in ((one_sided, one_sided.encoder_), (symmetric, symmetric.encoder_x_)):
        assert model.relevance_ > 0.1
        assert model.score(table) == pytest.approx(model.relevance_, abs=1e-12)
        assert model.transform(table) == pytest.approx(encoder, abs=1e-5)


@ALL_ESTIMATORS
def test_score_of_noise_is_near_zero(estimator):
    train, test = np.random.default_rng(0).poisson(1, (2, 800, 10))
    model = estimator(3).fit(train)
    assert model.score(test) < 0.005
    assert model.score(test[:-1]) < 0.005  # as new rows


@ALL_ESTIMATORS
def test_cross_validation_scores_new_rows(estimator):
    counts = gsib.sample(gsib.families.planted((200, 20), seed=0).joint, 20_000)
    assert cross_val_score(estimator(4), counts, cv=3) == pytest.approx(0.446, abs=0.04)


@ALL_ESTIMATORS
@pytest.mark.parametrize("names", ["text", "default", "tuples"])
def test_reordered_frame_is_matched_by_name(estimator, names):
    train, test = draw_frame(0), draw_frame(1)
    if names == "default":
        train, test = pd.DataFrame(train.to_numpy()), pd.DataFrame(test.to_numpy())
    if names == "tuples":
        train.index = test.index = pd.MultiIndex.from_product([list("abcd"), range(10)])
    model = pickle.loads(pickle.dumps(estimator(4).fit(train)))
    assert model.score(test.to_numpy()) > 0.4
    assert model.score(shuffle_frame(test)) == pytest.approx(model.score(test.to_numpy()))
    expected = pd.Series(model.predict(test), test.index)[shuffle_frame(test).index]
    assert list(model.predict(shuffle_frame(test))) == list(expected)


@TWO_SIDED_ESTIMATORS
def test_compression_aligns_fitted_encoders_by_name(estimator):
    model = estimator(4).fit(draw_frame(0))
    test = draw_frame(1)
    subtable = test.iloc[3:, :-2]
    for encoders in (
        (model.encoder_x_, model.encoder_y_),
        (model.row_labels_.copy(), copy.deepcopy(model.column_labels_)),
        pickle.loads(pickle.dumps((model.row_labels_, model.column_labels_))),
        [
            gsib.encoders.softened(labels, 0.1)
            for labels in (model.row_labels_, model.column_labels_)
        ],
    ):
        positional_compression = gsib.Compression(
            subtable.to_numpy(), encoders[0][3:], encoders[1][:-2]
        )
        named_compression = gsib.Compression(shuffle_frame(subtable), *encoders)
        assert named_compression.value(gsib.I_TX_TY) == pytest.approx(
            positional_compression.value(gsib.I_TX_TY)
        )
    with pytest.raises(ValueError, match="no entry for the symbol 'new'"):
        gsib.Compression(test.rename({"x0": "new"}), model.encoder_x_, model.encoder_y_)
    renamed_frame = test.rename(index={"x0": "new"}, columns={"y0": "new"})
    assert model.score(renamed_frame) == pytest.approx(model.score(test), abs=0.03)


def test_plain_iteration_and_curve_align_by_name():
    frame = draw_frame(0)
    model = SymmetricBottleneck(4).fit(frame)
    start = model.encoder_x_, model.encoder_y_
    losses = [
        gsib.plain_iteration(table, *start, beta=20, max_steps=1).losses[0]
        for table in (frame, shuffle_frame(frame))
    ]
    assert losses[0] == pytest.approx(losses[1])
    point = gsib.symmetric_information_curve(frame, [20], n_clusters=4).iloc[0]
    compression = gsib.Compression(shuffle_frame(frame), point.encoder_x, point.encoder_y)
    assert compression.value(gsib.I_TX_TY) == pytest.approx(point.relevance)


def test_reordering_duplicate_names_raises_error():
    frame = pd.DataFrame([[9, 1], [8, 2], [1, 5]], index=list("aab"))
    model = SymmetricBottleneck(2).fit(frame)
    assert model.score(frame) == pytest.approx(model.relevance_)
    with pytest.raises(ValueError, match="'a' is used twice"):
        model.score(frame[::-1])


@ALL_ESTIMATORS
def test_methods_accept_keyword_x_and_request_no_metadata(estimator):
    frame = draw_frame(0)
    model = estimator(4, n_trials=1).fit(X=frame)
    assert np.array_equal(model.predict(X=frame), model.transform(X=frame).argmax(axis=1))
    assert model.score(X=frame) == pytest.approx(model.relevance_)
    routing = model.get_metadata_routing()
    for method in ("fit", "transform", "predict", "score"):
        assert getattr(routing, method).requests == {}


def test_named_results_behave_as_arrays():
    model = Bottleneck(4).set_output(transform="pandas").fit(draw_frame(0))
    assert type(model.labels_.max()) is np.int64
    assert type(model.encoder_ * 2) is np.ndarray
    assert list(model.feature_names_in_) == list(draw_frame(0).columns)
    assert model.transform(draw_frame(1)).index.equals(draw_frame(1).index)
    assert not hasattr(model.fit(np.eye(5)), "feature_names_in_")


@TWO_SIDED_ESTIMATORS
def test_biclusters_match_planted_blocks(estimator):
    source = gsib.families.planted((12, 18), groups=3, strength=0.9)
    counts = gsib.sample(source.joint, 3000).toarray()
    model = estimator(3).fit(counts)
    row_labels, column_labels = source.labels(3)
    blocks = [(row_labels == a, column_labels == b) for a in range(3) for b in range(3)]
    assert consensus_score(model.biclusters_, tuple(map(np.array, zip(*blocks, strict=True)))) == 1
    assert {model.get_shape(i) for i in range(9)} == {(4, 6)}
    assert sum(model.get_submatrix(i, counts).sum() for i in range(9)) == 3000
    assert list(model.get_indices(5)[1]) == list(np.flatnonzero(model.columns_[5]))


def test_thread_count_follows_joblib():
    assert [resolve_thread_count(n) for n in (None, 3, -1)] == [1, 3, joblib.cpu_count()]
    assert resolve_thread_count(-2) == max(joblib.cpu_count() - 1, 1)
    with joblib.parallel_config(n_jobs=2):
        assert resolve_thread_count(None) == 2
