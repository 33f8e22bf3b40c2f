"""The bias-corrected I(T;Y) of a GIB that treats each binary word Y as an unstructured symbol."""

from collections.abc import Sequence

import numpy as np

from gsib.distributions.checks import FloatArray
from gsib.features.losses import Relevance, ValueAndGradients, create_plug_in_relevance
from gsib.features.scaling import Matrix

SHIFT_FRACTIONS = (1 / 3, 2 / 3)  # of the rows, for the circular shifts that estimate the bias


def create_shuffle_relevance(matrix: Matrix) -> Relevance:
    """Return the plug-in I(T;Y) minus its mean over circular shifts of the encoder's rows.

    Unlike a permutation, a shift preserves the serial dependence of overlapping windows.
    """
    compute_plug_in = create_plug_in_relevance(matrix)
    shifts = [round(fraction * matrix.shape[0]) for fraction in SHIFT_FRACTIONS]

    def compute_relevance(encoders: Sequence[FloatArray]) -> ValueAndGradients:
        value, (gradient,) = compute_plug_in(encoders)
        for shift in shifts:
            null_value, (null_gradient,) = compute_plug_in([np.roll(encoders[0], shift, axis=1)])
            value -= null_value / len(shifts)
            gradient -= np.roll(null_gradient, -shift, axis=1) / len(shifts)
        return value, [gradient]

    return compute_relevance
