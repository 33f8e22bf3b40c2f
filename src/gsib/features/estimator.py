"""The bottleneck with linear encoders, as a scikit-learn estimator."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from math import inf
from numbers import Real
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import ThreadpoolController

from gsib.distributions.checks import (
    Alpha,
    FloatArray,
    IntArray,
    Seed,
    validate_alphas,
    validate_beta,
    validate_integer,
    validate_size_pair,
)
from gsib.features.fitted_side import FittedSide
from gsib.features.losses import (
    Loss,
    Relevance,
    compute_cluster_information,
    create_gaussian_relevance,
)
from gsib.features.scaling import Matrix, scale_features
from gsib.features.search import Initialization, LinearEncoder, Problem, Search, Strategy
from gsib.features.selection import STRATEGIES, select_cluster_counts, select_strategy
from gsib.features.validation import check_rows_are_paired, validate_features, validate_groups
from gsib.information.entropy import mutual_information

MAX_CLUSTER_COUNT = 256
TRIVIAL_LOSS_TOLERANCE = 1e-6
OPTIONS = {
    "method": ("simultaneous", "independent"),
    "strategy": ("auto", *STRATEGIES),
    "init": get_args(Initialization),
}

get_thread_controller = cache(ThreadpoolController)


class FeatureBottleneck(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """GSIB on paired rows of features: the encoders softmax(W x + b) that minimize Eq. 8,

        H(Tx) − αx H(Tx|X) + H(Ty) − αy H(Ty|Y) − β I(Tx;Ty),   or −I(Tx;Ty) at β = ∞.

    At β = ∞ or α = 0 an encoder is hard: a row goes to the cluster with the largest W x + b.

    Parameters
    ----------
    n_clusters : int or pair of int
        The maximum number of clusters of each side.
    alpha : float or pair of float
        α, from 0 to 1.
    beta : float
        β, from 0 to infinity.
    method : {"simultaneous", "independent"}
        "independent" fits two GIBs (Eq. 3), each against the other side's features.
    ridge : float, optional
        Added to the covariance of the scaled features. None selects it by held-out error.
    n_trials : int
        The number of starts, and the maximum number of validation folds.
    strategy : {"auto", "variate", "scores", "features"}
        The encoders' inputs during the search. "auto" selects them by cross-validation.
    init : {"both", "cca", "random"}
        The starts: k-means on canonical variates, random partitions, or both.
    decoder : callable, optional
        For "independent": maps the other side's scaled features to a relevance, as the default
        `gsib.features.losses.create_gaussian_relevance` does.
    random_state : int, Generator, RandomState or None
        The seed.

    Attributes
    ----------
    labels_x_, labels_y_ : ndarray of shape (n_samples,)
        The most probable cluster of each fitted row. Clusters are numbered by falling size.
    coef_x_, intercept_x_, coef_y_, intercept_y_ : ndarray
        W and b, in the units of the input.
    ridge_ : float
        The larger of the two sides' ridges.
    loss_, relevance_ : float
        The loss and I(Tx;Ty) in nats on the fitted rows, where both are optimistic.
    is_trivial_ : bool
        Whether a side has a single cluster.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X, Y = rng.normal(size=(2, 1000, 10))
    >>> state = rng.integers(2, size=1000)
    >>> X[:, 3] += 10 * state
    >>> Y[:, 7] -= 10 * state
    >>> model = gsib.FeatureBottleneck(n_clusters=2).fit(X[:500], Y[:500])
    >>> round(model.score(X[500:], Y[500:]), 2)  # ln 2
    0.69
    >>> model.describe(top=1).feature.tolist()
    [3, 3, 7, 7]
    """

    def __init__(
        self,
        n_clusters: Any = 8,
        alpha: Alpha = 1.0,
        beta: float = inf,
        *,
        method: Literal["simultaneous", "independent"] = "simultaneous",
        ridge: float | None = None,
        n_trials: int = 8,
        strategy: Strategy | Literal["auto"] = "auto",
        init: Initialization = "both",
        decoder: Callable[[Matrix], Relevance] | None = None,
        random_state: Seed | np.random.RandomState = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.method = method
        self.ridge = ridge
        self.n_trials = n_trials
        self.strategy = strategy
        self.init = init
        self.decoder = decoder
        self.random_state = random_state

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Fit both encoders.

        Parameters
        ----------
        X, Y : array, sparse matrix or DataFrame of shape (n_samples, n_features)
            Paired rows. A vector is one feature, or one indicator per category if categorical.
        groups : array of shape (n_samples,), optional
            Rows of one group are held out together in model selection.

        Returns
        -------
        FeatureBottleneck
        """
        sides = FittedSide("X", X), FittedSide("Y", Y)
        x = validate_features(X, "X", sides[0].categories)
        y = validate_features(Y, "Y", sides[1].categories)
        check_rows_are_paired(X, Y, x.shape[0], y.shape[0])
        matrices, scalings = zip(scale_features(x), scale_features(y), strict=True)
        problems = self._create_problems(matrices, validate_groups(groups, x.shape[0]))
        for side, scaling in zip(sides, scalings, strict=True):
            if not scaling.factor.any():
                raise ValueError(f"every column of {side.name} is constant: nothing to cluster")
        with get_thread_controller().limit(limits=1):  # the core count cannot change the result
            encoders, losses, ridges = zip(*map(self._solve_problem, problems), strict=True)
            for index, encoder in enumerate(chain(*encoders)):
                is_hard = self.beta == inf or validate_alphas(self.alpha)[index] == 0
                sides[index].set_encoder(encoder, is_hard, matrices[index], scalings[index])
        self.n_features_in_ = x.shape[1]
        self._sides = sides
        q, r = self.predict_proba(X, Y)
        self.labels_x_, self.labels_y_ = q.argmax(axis=1), r.argmax(axis=1)
        self.coef_x_, self.intercept_x_ = sides[0].encoder
        self.coef_y_, self.intercept_y_ = sides[1].encoder
        self.ridge_ = max(ridges)
        self.loss_ = sum(losses) * (self.beta if self.beta < inf else 1)
        self.relevance_ = mutual_information(q.T @ r)
        self.is_trivial_ = min(q.shape[1], r.shape[1]) == 1
        self._n_features_out = q.shape[1]
        return self

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The column names of X. The attribute exists only if they are all strings."""
        names = self._sides[0].feature_names
        if not names or not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_ needs an X whose column names are strings")
        return np.array(names, dtype=object)

    def transform(self, X: Any) -> FloatArray:
        """Return p(tx|x) for the rows of `X`.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features_x)

        Returns
        -------
        ndarray of shape (n_samples, n_clusters)
        """
        check_is_fitted(self)
        return self._sides[0].encode_features(X)

    def predict_proba(self, X: Any, Y: Any = None) -> Any:
        """Return p(tx|x) for the rows of `X`, or the pair p(tx|x), p(ty|y) if `Y` is given.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features_x)
        Y : array-like of shape (n_samples, n_features_y), optional

        Returns
        -------
        ndarray of shape (n_samples, n_clusters), or a pair of them
        """
        check_is_fitted(self)
        q = self._sides[0].encode_features(X)
        if Y is None:
            return q
        r = self._sides[1].encode_features(Y)
        check_rows_are_paired(X, Y, len(q), len(r))
        return q, r

    def predict(self, X: Any, Y: Any = None) -> Any:
        """Return the cluster of each row of `X`, or the labels of both sides if `Y` is given.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features_x)
        Y : array-like of shape (n_samples, n_features_y), optional

        Returns
        -------
        ndarray of shape (n_samples,), or a pair of them
        """
        if Y is None:
            return self.predict_proba(X).argmax(axis=1)
        return tuple(encoder.argmax(axis=1) for encoder in self.predict_proba(X, Y))

    def predict_y(self, Y: Any) -> IntArray:
        """Return the most probable cluster of each row of `Y`.

        Parameters
        ----------
        Y : array-like of shape (n_samples, n_features_y)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self)
        return self._sides[1].encode_features(Y).argmax(axis=1)

    def score(self, X: Any, Y: Any = None, *, y: Any = None) -> float:
        """Return the plug-in I(Tx;Ty) on paired rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features_x)
        Y, y : array-like of shape (n_samples, n_features_y)
            scikit-learn passes `Y` as `y`.

        Returns
        -------
        float
            In nats.
        """
        if Y is None and y is None:
            raise ValueError("score needs the rows of both sides, got Y=None")
        q, r = self.predict_proba(X, y if Y is None else Y)
        return mutual_information(q.T @ r)

    def describe(self, top: int = 5) -> pd.DataFrame:
        """List the features whose mean in a cluster differs most from their overall mean.

        Parameters
        ----------
        top : int
            The number of features for each cluster.

        Returns
        -------
        DataFrame
            `difference` and `weight` are in standard deviations of the feature.
        """
        check_is_fitted(self)
        tables = [side.describe_clusters(validate_integer(top, "top")) for side in self._sides]
        return pd.concat(tables, ignore_index=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _create_problems(
        self, matrices: Sequence[Matrix], groups: IntArray | None
    ) -> list[Problem]:
        """Validate the parameters, and return one two-sided problem or two one-sided ones."""
        alphas, beta = validate_alphas(self.alpha), validate_beta(self.beta)
        counts = validate_size_pair(self.n_clusters, "n_clusters")
        validate_integer(self.n_trials, "n_trials")
        for name, options in OPTIONS.items():
            if getattr(self, name) not in options:
                raise ValueError(f"{name} must be one of {options}, got {getattr(self, name)!r}")
        if max(counts) > MAX_CLUSTER_COUNT:
            raise ValueError(f"n_clusters must be at most {MAX_CLUSTER_COUNT}, got {max(counts)}")
        if (row_count := matrices[0].shape[0]) < 2 * max(counts):
            raise ValueError(
                f"n_clusters={max(counts)} needs at least {2 * max(counts)} rows, "
                f"got n_samples={row_count}"
            )
        ridge = self.ridge
        if not (ridge is None or (isinstance(ridge, Real) and 0 < float(ridge) < inf)):
            raise ValueError(f"ridge must be a positive number or None, got {ridge!r}")
        seed = int(np.random.default_rng(self.random_state).integers(2**63))
        loss = Loss(compute_cluster_information, alphas, beta)
        problem = Problem(matrices, lambda _: loss, counts, groups, ridge, self.init, seed)
        if self.method == "simultaneous":
            return [problem]
        decoder = self.decoder or create_gaussian_relevance

        def create_one_sided_problem(side: int) -> Problem:
            return problem._replace(
                matrices=[matrices[side], matrices[1 - side]],
                create_loss=lambda other: Loss(decoder(other), (alphas[side],), beta),
                cluster_counts=[counts[side]],
            )

        return [create_one_sided_problem(0), create_one_sided_problem(1)]

    def _solve_problem(self, problem: Problem) -> tuple[list[LinearEncoder], float, float]:
        """Return the encoders, their loss over β, and their ridge."""
        if 0 < self.beta < inf and min(problem.cluster_counts) > 1:
            problem = problem._replace(cluster_counts=select_cluster_counts(problem))
        if self.beta > 0 and min(problem.cluster_counts) > 1:
            trial_count = int(self.n_trials)
            strategy = self.strategy
            if strategy == "auto":
                strategy = select_strategy(problem, max_fold_count=trial_count)
            search = Search(problem)
            solution = search.find_solution(strategy, trial_count)
            encoders = search.to_linear_encoders(solution)
            loss = search.loss.evaluate_encoders(problem.encode_rows(encoders, search.loss))[0]
            if loss < -TRIVIAL_LOSS_TOLERANCE:
                return encoders, loss, max(inputs.ridge for inputs in solution.inputs)
        matrices = problem.matrices[: len(problem.cluster_counts)]
        trivial_encoders = [LinearEncoder(np.zeros((1, m.shape[1])), np.zeros(1)) for m in matrices]
        return trivial_encoders, 0.0, self.ridge or np.nan
