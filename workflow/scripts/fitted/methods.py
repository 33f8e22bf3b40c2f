"""The registry of methods that fit two encoders to a sample. Tables name them in column `arm`."""

from typing import Literal, NamedTuple

import gsib
from gsib.plots.palette import GREEN, INDEPENDENT, ORANGE, PINK, SIMULTANEOUS


class Method(NamedTuple):
    label: str
    colour: str
    marker: str
    solver: Literal["symmetric", "one_sided", "sequential", "propagation"]
    loss: gsib.Statistic | None = None  # the objective at β = ∞
    bias_correction: bool = False  # the Miller–Madow term, which requires hard encoders


METHODS = {
    "simultaneous": Method("GSIB", SIMULTANEOUS, "o", "symmetric", gsib.gsib_loss()),
    "independent": Method("two GIBs", INDEPENDENT, "s", "one_sided", gsib.two_gib_loss()),
    "corrected": Method(
        "two GIBs, corrected", PINK, "^", "one_sided", gsib.two_gib_loss(), bias_correction=True
    ),
    "double_clustering": Method("double clustering", ORANGE, "v", "sequential"),
    "propagation": Method("belief propagation", GREEN, "D", "propagation"),
}
PAPER_METHODS = "simultaneous", "independent"
OBJECTIVES = {name: method.loss for name, method in METHODS.items() if method.loss is not None}
