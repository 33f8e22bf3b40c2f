"""The iteration as Martini and Nemenman print it, with no safeguard against trivial points."""

from typing import Any, NamedTuple

import numpy as np

from gsib.distributions.checks import (
    Alpha,
    FloatArray,
    validate_alphas,
    validate_beta,
    validate_fraction,
    validate_integer,
)
from gsib.distributions.joint import to_count_matrix
from gsib.distributions.names import attach_symbols, get_axis_names
from gsib.progress import track_progress
from gsib.solvers.bottleneck import soft
from gsib.solvers.bottleneck.ordering import OrderedTable
from gsib.solvers.bottleneck.problem import Objective
from gsib.solvers.bottleneck.soft_kernels import Tolerance

ENCODER_NAMES = "encoder_x", "encoder_y"


class IterationResult(NamedTuple):
    encoder_x: FloatArray
    encoder_y: FloatArray | None
    losses: FloatArray
    converged: bool


@track_progress()
def plain_iteration(
    table: Any,
    encoder_x: Any,
    encoder_y: Any = None,
    *,
    alpha: Alpha = 1.0,
    beta: float,
    max_steps: int = 1000,
    tolerance: float = 1e-9,
) -> IterationResult:
    """Iterate Eq. 4–5 from `encoder_x`, or Eq. 9–12 from both encoders; Eq. 14–17 at α = 0.

    A step updates p(tx|x), and then p(ty|y) given the new p(tx|x). Clusters keep their indices,
    and symbols with no counts keep their initial rows.

    Parameters
    ----------
    table : array-like or sparse matrix
        Counts or probabilities, with X on the rows.
    encoder_x, encoder_y : array-like
        Initial labels or row-stochastic matrices. Without `encoder_y`, Y is uncompressed.
    alpha, beta : float
        The weights in the loss. With two encoders, `alpha` may be a pair.
    max_steps : int
        The maximum number of steps.
    tolerance : float
        The iteration stops when no probability changes by more than this.

    Returns
    -------
    IterationResult
        The final `encoder_x` and `encoder_y`, the `losses` after each step, and `converged`.

    Examples
    --------
    >>> table = [[0.45, 0.05], [0.05, 0.45]]
    >>> result = gsib.plain_iteration(table, [[0.6, 0.4], [0.4, 0.6]], beta=3)
    >>> result.converged, result.encoder_x.round(3).tolist()
    (True, [[0.994, 0.006], [0.006, 0.994]])
    """
    alphas = (validate_fraction(alpha, "alpha"),) if encoder_y is None else validate_alphas(alpha)
    objective = Objective(alphas, validate_beta(beta))
    max_steps = validate_integer(max_steps, "max_steps")
    tolerance = validate_fraction(tolerance, "tolerance")
    tolerances = Tolerance(probability=tolerance, loss=1e-3 * tolerance)
    ordered_table = OrderedTable(to_count_matrix(table), get_axis_names(table), rng=None)
    problem = ordered_table.create_problem([])
    results: list[Any] = [None, None]
    encoders = []
    for side, encoder in enumerate([encoder_x, encoder_y][: len(alphas)]):
        results[side] = ordered_table.validate_encoder(side, encoder, ENCODER_NAMES[side])
        encoders.append(results[side][ordered_table.symbols[side]].T.copy())
    losses: list[float] = []
    converged = False
    while not converged and len(losses) < max_steps:
        steps = min(soft.get_max_steps_per_call(problem, encoders), max_steps - len(losses), 1000)
        encoders, history, converged = soft.run_iteration(
            problem, objective, encoders, steps, tolerances, is_accelerated=False
        )
        losses += history
    for side, encoder in enumerate(encoders):
        results[side][ordered_table.symbols[side]] = encoder.T
        results[side] = attach_symbols(results[side], ordered_table.names[side])
    return IterationResult(results[0], results[1], np.array(losses), converged)
