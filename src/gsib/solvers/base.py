"""Base classes of the table estimators: scikit-learn's interface, with symbols matched by name."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.base import (
    BaseEstimator,
    BiclusterMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted

from gsib.distributions.checks import FloatArray, IntArray
from gsib.distributions.encoders import encode_one_hot, validate_encoder
from gsib.distributions.joint import Matrix, to_count_matrix, to_dense
from gsib.distributions.names import (
    UNKNOWN_INDEX,
    attach_symbols,
    find_indices,
    get_axis_names,
    get_symbols,
)
from gsib.distributions.sampling import MAX_SAMPLES
from gsib.information.compression import Compression
from gsib.information.entropy import mutual_information
from gsib.solvers.bottleneck.ordering import OrderedTable

FOLD_COUNT = 10  # for scoring a row that was not fitted


class TableEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A subclass calls `_store_fit_metadata`, and defines `_encode_rows` and `_get_encoders`."""

    def transform(self, X: Any) -> FloatArray:
        """Compute p(t|x) for each row from its counts.

        Parameters
        ----------
        X : array-like or sparse matrix
            Counts over the fitted columns.

        Returns
        -------
        ndarray of shape (n_rows, n_clusters)

        Examples
        --------
        >>> model = gsib.Bottleneck(2).fit([[9, 1], [8, 2], [1, 5]])
        >>> model.transform([[0, 3], [7, 1]]).tolist()
        [[0.0, 1.0], [1.0, 0.0]]
        """
        return self._encode_rows(self._align_columns(X))

    def predict(self, X: Any) -> IntArray:
        """Find the most probable cluster of each row from its counts.

        Parameters
        ----------
        X : array-like or sparse matrix
            Counts over the fitted columns.

        Returns
        -------
        ndarray of shape (n_rows,)

        Examples
        --------
        >>> model = gsib.Bottleneck(2).fit([[9, 1], [8, 2], [1, 5]])
        >>> model.predict([[0, 3], [7, 1]]).tolist()
        [1, 0]
        """
        return self._encode_rows(self._align_columns(X)).argmax(axis=1)

    def score(self, X: Any, y: None = None) -> float:
        """Compute the information that the fitted clusters retain on other counts.

        Fitted rows keep their clusters. They are matched by name, or else by position if `X` has
        the fitted shape. Any other row is cross-validated: each tenth of its counts is scored
        under the cluster that the rest predicts.

        Parameters
        ----------
        X : array-like or sparse matrix
            Counts or probabilities.
        y : ignored

        Returns
        -------
        float
            I(T;Y) or I(Tx;Ty), in nats.

        Examples
        --------
        >>> model = gsib.SymmetricBottleneck(2).fit([[9, 1], [8, 2], [1, 5]])
        >>> round(model.score([[5, 0], [5, 0], [0, 10]]), 4)  # ln 2
        0.6931
        """
        check_is_fitted(self)
        counts = to_count_matrix(X)
        column_map = self._create_column_map(X, counts.shape[1])
        row_indices = self._find_fitted_rows(X, counts.shape[0])
        is_new = row_indices == UNKNOWN_INDEX
        encoder_x, encoder_y = self._get_encoders()
        joint = to_dense(encoder_x[row_indices[~is_new]].T @ counts[~is_new])
        if is_new.any():
            joint += self._cross_validate_rows(counts[is_new], column_map)
        if encoder_y is None:
            return mutual_information(joint)
        cluster_joint = joint @ column_map @ encoder_y
        cluster_joint[:, 0] += joint @ (1 - column_map.sum(axis=1))  # new columns: largest cluster
        return mutual_information(cluster_joint)

    @property
    def compression_(self) -> Compression:
        """The fitted table with the encoders, for `gsib.bias` and the other error formulas."""
        encoder_x, encoder_y = self._get_encoders()
        if encoder_y is None:
            encoder_y = np.ones((self.n_features_in_, 1))
        return Compression(self._p, encoder_x, encoder_y)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        return tags

    def _encode_rows(self, rows: sp.csr_array) -> FloatArray:
        """Return p(t|x) for rows of counts over the fitted columns."""
        raise NotImplementedError

    def _get_encoders(self) -> tuple[Matrix, Matrix | None]:
        """Return the encoders that are scored. None leaves Y uncompressed."""
        raise NotImplementedError

    def _to_scored_encoder(self, encoder: FloatArray) -> FloatArray:
        """Return the encoder that is scored for rows with these p(t|x)."""
        return encoder

    def _store_fit_metadata(self, table: OrderedTable, row_cluster_count: int) -> None:
        self._p = table.p
        self._names = table.names
        self._n_features_out = row_cluster_count
        self.n_features_in_ = table.shape[1]
        if getattr(table.names.columns, "inferred_type", None) == "string":
            self.feature_names_in_ = np.asarray(table.names.columns, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _align_columns(self, X: Any) -> sp.csr_array:
        check_is_fitted(self)
        counts = to_count_matrix(X, allow_zeros=True)
        return counts @ self._create_column_map(X, counts.shape[1])

    def _create_column_map(self, X: Any, column_count: int) -> sp.csr_array:
        """Return the indicator matrix from the columns of `X` to the fitted columns."""
        names = get_axis_names(X).columns
        indices = find_indices(names, self._names.columns)
        if indices is None:
            if column_count != self.n_features_in_:
                raise ValueError(
                    f"X has {column_count} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input: one for each fitted column"
                )
            indices = np.arange(column_count)
        if (indices == UNKNOWN_INDEX).all():
            raise ValueError(f"X has no column with a fitted name; its first is {names[0]!r}")
        return encode_one_hot(indices, self.n_features_in_)

    def _find_fitted_rows(self, X: Any, row_count: int) -> IntArray:
        indices = find_indices(get_axis_names(X).rows, self._names.rows)
        if indices is not None:
            return indices
        if row_count == self._p.shape[0]:
            return np.arange(row_count)
        return np.full(row_count, UNKNOWN_INDEX)

    def _cross_validate_rows(self, counts: sp.csr_array, column_map: sp.csr_array) -> FloatArray:
        """Return the counts of (t, y). Proportions cannot be split, and are taken as exact."""
        if (counts.data % 1).any() or counts.sum() > MAX_SAMPLES:
            return self._to_scored_encoder(self._encode_rows(counts @ column_map)).T @ counts
        rng = np.random.default_rng(0)
        fold = counts.copy()
        remaining_counts = counts.data.astype(np.int64)
        joint = np.zeros((self._n_features_out, counts.shape[1]))
        for remaining_fold_count in range(FOLD_COUNT, 0, -1):
            fold.data = rng.binomial(remaining_counts, 1 / remaining_fold_count)
            remaining_counts -= fold.data
            encoder = self._encode_rows((counts - fold) @ column_map)
            joint += self._to_scored_encoder(encoder).T @ fold
        return joint


class CoClusterer(BiclusterMixin, TableEstimator):
    """An estimator with clusters on both sides.

    Of K × M biclusters, number i is the block of row cluster i // M and column cluster i % M, as
    in scikit-learn's `SpectralBiclustering`.
    """

    @property
    def rows_(self) -> Any:
        """For each bicluster, whether each row is in it."""
        return self._get_bicluster_labels()[0][:, None] == np.asarray(self.row_labels_)

    @property
    def columns_(self) -> Any:
        """For each bicluster, whether each column is in it."""
        return self._get_bicluster_labels()[1][:, None] == np.asarray(self.column_labels_)

    def get_indices(self, i: int) -> tuple[IntArray, IntArray]:
        """Find the rows and columns of a bicluster.

        Parameters
        ----------
        i : int
            The index of the bicluster.

        Returns
        -------
        row_indices, column_indices : ndarray
            Indices into the fitted table.

        Examples
        --------
        >>> model = gsib.SymmetricBottleneck(2).fit([[9, 1], [8, 2], [1, 5]])
        >>> model.get_indices(0)
        (array([0, 1]), array([0]))
        """
        check_is_fitted(self)
        row_label, column_label = (labels[i] for labels in self._get_bicluster_labels())
        row_indices = np.flatnonzero(self.row_labels_ == row_label)
        return row_indices, np.flatnonzero(self.column_labels_ == column_label)

    def _get_bicluster_labels(self) -> tuple[IntArray, IntArray]:
        k, m = self.encoder_x_.shape[1], self.encoder_y_.shape[1]
        return np.divmod(np.arange(k * m), m)

    def _store_encoders(self, encoder_x: FloatArray, encoder_y: FloatArray) -> None:
        self.encoder_x_ = attach_symbols(encoder_x, self._names.rows)
        self.encoder_y_ = attach_symbols(encoder_y, self._names.columns)
        self.row_labels_ = to_labels(self.encoder_x_)
        self.column_labels_ = to_labels(self.encoder_y_)

    def _get_encoders(self) -> tuple[Matrix, Matrix]:
        encoder_x, encoder_y = (
            validate_encoder(self._to_scored_encoder(np.asarray(encoder)), len(encoder))
            for encoder in (self.encoder_x_, self.encoder_y_)
        )
        return encoder_x, encoder_y


def to_labels(encoder: FloatArray) -> IntArray:
    """Return the most probable cluster of each symbol, with the encoder's symbol names."""
    return attach_symbols(encoder.argmax(axis=1), get_symbols(encoder))
