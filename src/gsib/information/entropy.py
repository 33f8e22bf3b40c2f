"""Entropy and mutual information of a table, in nats."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import entr, xlogy

from gsib.distributions.checks import FloatArray
from gsib.distributions.joint import Matrix, to_count_matrix, to_joint
lazy from gsib.information.estimators import estimate_table_information


def compute_entropy(probabilities: FloatArray | sp.csr_array) -> float:
    """Return H = −Σ p ln p over all cells of a normalised array."""
    cells = probabilities if isinstance(probabilities, np.ndarray) else probabilities.data
    return float(entr(cells).sum())


def compute_row_entropies(matrix: Matrix) -> FloatArray:
    """Return −Σ p ln p for each row of a dense or sparse row-stochastic matrix."""
    if isinstance(matrix, np.ndarray):
        return entr(matrix).sum(axis=1)
    terms = sp.csr_array(matrix, dtype=np.float64, copy=True)
    entr(terms.data, out=terms.data)
    return terms.sum(axis=1)


def mutual_information(table: Any, estimator: str = "plug_in") -> float:
    """Compute I(X;Y) = Σ p(x,y) ln[p(x,y) / (p(x) p(y))] (Eq. 1), or estimate it from counts.

    Parameters
    ----------
    table : array-like, sparse matrix, DataFrame or Mixture
        Counts or probabilities, with X on the rows.
    estimator : {"plug_in", "miller_madow", "grassberger", "chao", "nsb", "shuffle"}
        "plug_in" evaluates the formula on the normalised table. The others reduce its bias, and
        require integer counts of independent observations. "shuffle" subtracts the exact mean of
        the plug-in value over all pairings of the observations. The rest estimate
        H(X) + H(Y) − H(X,Y) term by term; "chao" is the estimator of Chao, Wang and Jost. "nsb"
        takes the alphabet sizes from the shape of `table`, so empty rows and columns count.

    Returns
    -------
    float
        Information in nats. A bias-corrected estimate can be negative.

    Examples
    --------
    >>> round(gsib.mutual_information([[1, 0, 1], [0, 1, 0]]), 6)
    0.636514
    >>> round(gsib.mutual_information([[2, 0], [0, 2]], estimator="shuffle"), 6)  # ⅔ ln 2
    0.462098
    """
    if estimator != "plug_in":
        return estimate_table_information(to_count_matrix(table), estimator)
    p = to_joint(table).p.tocoo()
    p_x, p_y = np.bincount(p.row, p.data), np.bincount(p.col, p.data)
    if min(np.count_nonzero(p_x), np.count_nonzero(p_y)) == 1:
        return 0.0
    return max(float(xlogy(p.data, p.data / p_x[p.row] / p_y[p.col]).sum()), 0.0)
