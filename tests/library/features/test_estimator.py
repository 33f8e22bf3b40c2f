"""The bottleneck with linear encoders, refittedst planted classes and closed forms."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score, mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import gsib
from gsib.features import selection


def draw_planted(n, class_count=3, size=10, distance=6.0, seed=0):
    """Class g raises feature g of X, and feature g from the end of Y."""
    rng = np.random.default_rng(seed)
    state = rng.integers(class_count, size=n)
    x, y = rng.normal(size=(2, n, size))
    x[np.arange(n), state] += distance
    y[np.arange(n), -1 - state] += distance
    return x, y, state


def create_model(n_clusters=3, **options):
    return gsib.FeatureBottleneck(n_clusters, **{"ridge": 1.0, "n_trials": 2} | options)


def test_fit_with_high_variance_private_classes_finds_shared_classes():
    x, y, state = draw_planted(900)
    for side, private_classes in zip(
        (x, y), np.random.default_rng(1).integers(3, size=(2, 900, 1)), strict=True
    ):
        side[:, 3:7] += 20 * private_classes
    model = gsib.FeatureBottleneck(3).fit(x[:300], y[:300])
    labels = model.predict(x[300:], y[300:])
    assert min(adjusted_rand_score(state[300:], side) for side in labels) > 0.97
    assert model.score(x[300:], y[300:]) == pytest.approx(mutual_info_score(*labels))


def test_fit_on_two_gaussians_cuts_at_medians():
    """Sheppard: the signs of a pair with correlation ρ agree with probability 1 − arccos(ρ)/π."""
    x, noise = np.random.default_rng(0).normal(size=(2, 40_000))
    y = 0.8 * x + 0.6 * noise
    mismatch = np.arccos(0.8) / np.pi
    expected = gsib.mutual_information([[1 - mismatch, mismatch], [mismatch, 1 - mismatch]])
    model = create_model(2).fit(x[:20_000], y[:20_000])
    assert model.score(x[20_000:], y[20_000:]) == pytest.approx(expected, abs=0.015)


def test_fit_on_nearly_deterministic_relation_cuts_finely():
    """Six slices of the shared variable keep about 1.5 nats; a soft descent keeps far less."""
    rng = np.random.default_rng(0)
    sides = rng.normal(size=(2, 2300, 6))
    sides[1, :, 0] = sides[0, :, 0] + 0.05 * sides[1, :, 0]
    x, y = sides @ rng.normal(size=(2, 6, 6))
    model = gsib.FeatureBottleneck(6).fit(x[:300], y[:300])
    assert model.score(x[300:], y[300:]) > 1.35


def test_fit_on_indicators_recovers_planted_classes():
    counts = gsib.sample(gsib.families.planted(12, groups=3).joint, 3000).tocoo()
    x, y = (np.eye(12)[np.repeat(symbols, counts.data)] for symbols in counts.coords)
    expected = mutual_info_score(x.argmax(axis=1) % 3, y.argmax(axis=1) % 3)
    assert create_model().fit(x, y).relevance_ == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [0, 0.5, (1, 0.3)])
def test_loss_at_finite_beta_equals_equation_8(alpha):
    x, y, _ = draw_planted(200, distance=3)
    model = create_model(alpha=alpha, beta=10).fit(x, y)
    q, r = model.predict_proba(x, y)
    rows = gsib.Compression(np.eye(200), q, r)
    assert model.loss_ == pytest.approx(rows.value(gsib.gsib_loss(alpha=alpha, beta=10)))
    assert model.loss_ < 0
    logits = x @ model.coef_x_.T + model.intercept_x_
    assert np.allclose(q, softmax(logits, axis=1) if alpha else np.eye(3)[logits.argmax(axis=1)])


def test_fit_at_small_beta_drops_clusters():
    x, y, _ = draw_planted(300)
    model = create_model(6, alpha=0, beta=5).fit(x, y)
    assert (len(model.coef_x_), len(model.coef_y_)) == (3, 3)
    for trivial_model in (
        create_model(alpha=0, beta=1.9),
        create_model(beta=0),
        create_model((1, 3)),
    ):
        assert trivial_model.fit(x, y).is_trivial_
        assert trivial_model.loss_ == trivial_model.score(x, y) == 0


def test_describe_on_dataframe_reports_names_and_means():
    x, y, _ = draw_planted(300)
    frame = pd.DataFrame(50 + 7 * x, columns=list("abcdefghij")).assign(same=3.0)
    model = create_model().fit(frame, y)
    rows = model.describe(top=1).query("side == 'x'")
    assert sorted(rows.feature) == ["a", "b", "c"]
    assert rows.share.is_monotonic_decreasing
    for row in rows.itertuples():
        column, is_member = frame[row.feature], model.labels_x_ == row.cluster
        assert (row.mean, row.share) == pytest.approx((column[is_member].mean(), is_member.mean()))
        assert row.difference == pytest.approx((row.mean - column.mean()) / column.std(ddof=0))
        assert row.weight > 0
    assert "same" not in set(model.describe(top=99).feature)


def test_fit_with_other_units_or_storage_gives_same_labels():
    x, y, _ = draw_planted(200)
    x = np.maximum(x.round(), 0)
    expected = create_model().fit(x, y).labels_x_
    variants = [
        x * np.logspace(-150, 150, 10),
        x + 1e9,
        np.column_stack([x, np.full(200, 0.1), np.zeros(200)]),
        sp.coo_matrix(np.column_stack([x, np.full(200, 0.1), np.zeros(200)])),
        sp.csc_array(x.astype(np.int8)),
        x.astype(np.float32),
        pd.DataFrame(x).astype("Int64"),
        x.tolist(),
    ]
    for variant in variants:
        model = create_model().fit(variant, y)
        assert (model.labels_x_ == expected).all()
        assert (model.predict(variant, y)[0] == expected).all()


@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("outlier", [-9999, 1e9])
def test_fit_with_outlier_still_uses_feature(storage, outlier):
    x, y, _ = draw_planted(600)
    x[0, :3] = outlier
    assert create_model().fit(storage(x[:300]), y[:300]).score(x[300:], y[300:]) > 1.0


def test_fit_on_wide_sparse_input_makes_no_dense_copy():
    rng = np.random.default_rng(0)
    state = rng.integers(2, size=600)

    def draw_words():
        topic_words = 30 * state[:, None] + rng.integers(30, size=(600, 12))
        columns = np.hstack([topic_words, rng.integers(30_000, size=(600, 12))]).ravel()
        return sp.csr_array((np.ones(columns.size), (np.arange(600).repeat(24), columns)))

    x, y = draw_words(), draw_words()
    tracemalloc.start()
    model = create_model(2).fit(x[:400], y[:400])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 400 * x.shape[1]  # one side, dense
    assert model.score(x[400:], y[400:]) > 0.65


def test_score_on_held_out_noise_is_zero():
    x, y = np.random.default_rng(0).normal(size=(2, 2050, 80))
    model = create_model(strategy="features").fit(x[:50], y[:50])
    assert model.score(x[50:], y[50:]) < 0.01 < 0.5 < model.relevance_


def test_fit_after_pickle_and_clone_is_reproducible():
    x, y, _ = draw_planted(100, distance=2)
    model = pickle.loads(pickle.dumps(gsib.FeatureBottleneck(3).fit(x, y)))
    refitted_model = clone(model).fit(x, y)
    assert np.array_equal(model.coef_x_, refitted_model.coef_x_)


X, Y, _ = draw_planted(40)
X_WITH_NAN = np.where(np.arange(400).reshape(40, 10) == 52, np.nan, X)


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X_WITH_NAN, {}, "X is NaN at row 5, column 2"),
        (sp.csr_array(X_WITH_NAN), {}, "X is NaN at row 5, column 2"),
        (
            pd.DataFrame({"rate": np.nan_to_num(X_WITH_NAN[:, 2], nan=np.inf)}),
            {},
            "infinite.*'rate'",
        ),
        (pd.DataFrame({"spikes": [1] * 39 + [None]}, dtype="Int64"), {}, "row 39.*'spikes'"),
        (pd.DataFrame({"name": ["a", "b"] * 20}), {}, "column 'name' of X"),
        (None, {}, "X must have a row of features"),
        (X[:39], {}, "X has 39 rows and Y has 40"),
        (np.ones((40, 2)), {}, "every column of X is constant"),
        (X, {"n_clusters": 21}, "at least 42 rows"),
        (X, {"n_clusters": 300}, "at most 256, got 300"),
        (X, {"ridge": 0}, "ridge must be"),
        (np.ma.masked_invalid(X_WITH_NAN), {}, "X is masked at row 5"),
        (pd.Series(["a", "b"] * 19 + [None, "a"], dtype="category"), {}, "X is NaN at row 38"),
        (X, {"method": "apart"}, "method must be one of .* got 'apart'"),
        (X, {"alpha": 2}, "alpha must be"),
    ],
)
def test_fit_with_invalid_input_names_cause(x, options, message):
    with pytest.raises(ValueError, match=message):
        create_model(**options).fit(x, Y)


def test_estimator_with_mismatched_rows_or_columns_raises():
    x, y = pd.DataFrame(X).add_prefix("f"), pd.DataFrame(Y)
    with pytest.raises(NotFittedError):
        create_model().predict(x, y)
    with pytest.raises(ValueError, match="same index in different orders"):
        create_model().fit(x, y[::-1])
    with pytest.raises(ValueError, match="a label for each of the 40 rows"):
        create_model().fit(x, y, groups=[1, 2])
    model = create_model().fit(x, y)
    with pytest.raises(ValueError, match=r"Y has 9 features, but .* expecting 10"):
        model.predict(x, Y[:, 1:])
    with pytest.raises(ValueError, match="fitted names"):
        model.predict(x[x.columns[::-1]], y)


@pytest.mark.parametrize(("alpha", "n", "distance"), [(0, 300, 6), (0.5, 1000, 3), (1, 300, 4)])
def test_fit_at_beta_10_returns_three_planted_clusters(alpha, n, distance):
    x, y, _ = draw_planted(n, distance=distance)
    model = gsib.FeatureBottleneck(8, alpha, beta=10).fit(x, y)
    assert (len(model.coef_x_), len(model.coef_y_)) == (3, 3)


def test_fit_on_two_dimensional_relation_gives_rank_two_encoder():
    rng = np.random.default_rng(0)
    velocity = rng.normal(size=(1500, 2))
    spikes = rng.poisson(np.exp(0.3 * velocity @ rng.normal(size=(2, 40))))
    weights = gsib.FeatureBottleneck(8).fit(spikes, velocity).coef_y_
    singular_values = np.linalg.svd(weights - weights.mean(axis=0), compute_uv=False)
    assert singular_values[1] > 0.3 * singular_values[0]


def test_independent_method_on_x_ignores_cluster_count_of_y():
    x, y, state = draw_planted(300)
    first, second = (
        gsib.FeatureBottleneck((3, count), method="independent").fit(x, y) for count in (2, 3)
    )
    assert np.array_equal(first.coef_x_, second.coef_x_)
    assert adjusted_rand_score(state, second.labels_x_) > 0.97
    assert adjusted_rand_score(state, second.labels_y_) > 0.97


def test_predict_on_one_side_matches_paired_prediction():
    x, y, _ = draw_planted(100, distance=2)
    model = create_model(random_state=np.random.RandomState(0)).fit(x, y)
    labels_x, labels_y = model.predict(x, y)
    assert np.array_equal(model.predict(x), labels_x)
    assert np.array_equal(model.predict_y(y), labels_y)
    assert np.array_equal(model.transform(x), np.eye(3)[labels_x])


def test_grid_search_over_pipeline_selects_planted_count():
    x, y, _ = draw_planted(200)
    pipeline = make_pipeline(StandardScaler(), create_model())
    search = GridSearchCV(pipeline, {"featurebottleneck__n_clusters": [2, 3]}, cv=2).fit(x, y)
    assert search.best_estimator_[-1].n_clusters == 3
    assert search.transform(x).shape == (200, 3)


@pytest.mark.parametrize("names", [["rest", "walk", "run"], [30, 10, 20]])
def test_fit_with_categorical_y_uses_one_indicator_per_category(names):
    x, _, state = draw_planted(200)
    y = pd.Series(np.array(names)[state], dtype="category")
    model = create_model().fit(x, y)
    assert model.coef_y_.shape == (3, 3)
    assert adjusted_rand_score(state, model.labels_y_) == 1
    assert set(model.describe(top=1).query("side == 'y'").feature) == set(names)
    assert np.array_equal(model.predict_y([names[1]]), model.labels_y_[state == 1][:1])


@pytest.mark.parametrize("create_frame", [pl.DataFrame, pa.table])
def test_fit_with_polars_or_arrow_matches_pandas(create_frame):
    columns = dict(zip("abcdefghij", X.T, strict=True))
    expected = create_model().fit(pd.DataFrame(columns), Y).describe()
    pd.testing.assert_frame_equal(create_model().fit(create_frame(columns), Y).describe(), expected)


def test_select_strategy_with_groups_never_splits_group(monkeypatch):
    x, y, _ = draw_planted(60)
    train_sets = []
    search_class = selection.Search

    def record_search(problem):
        train_sets.append(problem.matrices[0])
        return search_class(problem)

    monkeypatch.setattr(selection, "Search", record_search)
    create_model(ridge=None).fit(x.repeat(3, 0), y.repeat(3, 0), groups=np.arange(60).repeat(3))
    assert {count for rows in train_sets for count in pd.Series(rows[:, 0]).value_counts()} == {3}


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.integers(2, 4),
    st.integers(0, 12),
    st.sampled_from(["simultaneous", "independent"]),
    st.sampled_from([3.0, np.inf]),
    st.integers(0, 999),
)
def test_fit_on_small_degenerate_input_gives_finite_encoders(count, extra_rows, method, beta, seed):
    rng = np.random.default_rng(seed)
    n = 2 * count + extra_rows
    x, y = (rng.random((n, rng.integers(1, 4))) < rng.random() for _ in range(2))
    x[0], y[0] = ~x[1], ~y[1]
    groups = np.arange(n) % 2 if seed % 3 == 0 else None
    model = gsib.FeatureBottleneck(count, beta=beta, method=method, n_trials=2).fit(x, y, groups)
    assert np.isfinite(model.coef_x_).all()
    assert np.isfinite(model.intercept_y_).all()
    assert 0 <= model.relevance_ <= np.log(count) + 1e-9


@parametrize_with_checks(
    [gsib.FeatureBottleneck(2, n_trials=1, strategy="variate")],
    expected_failed_checks=lambda _: {
        "check_fit1d": "a vector is one feature",
        "check_estimator_sparse_array": "it takes predict_proba for a classifier's",
        "check_estimator_sparse_matrix": "it takes predict_proba for a classifier's",
    },
)
def test_estimator_passes_scikit_learn_check(estimator, check):
    check(estimator)
