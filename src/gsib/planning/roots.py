"""Root finding on a logarithmic scale, for sample sizes and other positive quantities."""

from collections.abc import Callable
from functools import cache
from math import exp, log

import numpy as np
lazy from scipy.optimize import elementwise

INITIAL_LOG_STEP = 0.1
MAX_BRACKET_ITERATIONS = 10  # the step doubles, so this spans a factor of e^±100


def find_root(
    function: Callable[[float], float], target: float, initial_guess: float, precision: float = 1e-4
) -> float:
    """Return a positive argument at which an increasing `function` has just reached `target`.

    `precision` is the tolerance of the argument's logarithm. `function` may be discontinuous.
    """
    residual = np.vectorize(cache(lambda log_x: function(exp(log_x)) - target), otypes=[float])
    start = log(initial_guess)
    # The function is increasing, so the bracket needs to grow in one direction only.
    if residual(start) < 0:
        bracket_options = {"xl0": start, "xr0": start + INITIAL_LOG_STEP, "xmin": start}
    else:
        bracket_options = {"xl0": start - INITIAL_LOG_STEP, "xr0": start, "xmax": start}
    bracket = elementwise.bracket_root(residual, **bracket_options, maxiter=MAX_BRACKET_ITERATIONS)
    if not bracket.success:
        raise ValueError(f"target={target:g} is not crossed near initial_guess={initial_guess:g}")
    root = elementwise.find_root(residual, bracket.bracket, tolerances={"xatol": precision})
    return exp(root.x if root.f_x >= 0 else root.bracket[1])
