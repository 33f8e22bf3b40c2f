"""The labels, line styles and axes that this study's figures share."""

from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes

from gsib.plots.palette import GREEN, GREY, ORANGE, PINK, SKY

BRANCH_COLOR = SKY  # as in the paper's Figure 2
BOUND_COLOR = "#C1121F"
MAX_TICK_COUNT = 6
RATE_LABEL = "rate $R = I(X;T)$ (bits)"
DISTORTION_LABEL = "distortion $D = I(X;Y|T)$ (bits)"


class LineStyle(NamedTuple):
    label: str
    color: str
    marker: str

    def to_keywords(self, **overrides: Any) -> dict[str, Any]:
        return self._asdict() | {"linestyle": "-"} | overrides


TRAINING_STYLES = {
    "bottleneck": LineStyle("bottleneck", GREEN, "o"),
    "layerwise": LineStyle("layer-wise", SKY, "v"),
    "deterministic": LineStyle("deterministic", ORANGE, "s"),
    "cross_entropy": LineStyle("cross-entropy", PINK, "D"),
    "ordinary": LineStyle("uncompressed baseline", "black", "^"),
    "input": LineStyle("raw input", GREY, "x"),
}
TASK_STYLES = {
    "independent": LineStyle("independent inputs", GREEN, "o"),
    "mixed": LineStyle("mixed", ORANGE, "s"),
    "staged": LineStyle("staged", SKY, "v"),
    "products": LineStyle("products", PINK, "D"),
}


def format_log_axis(axes: Axes, values: pd.Series) -> None:
    """Make the x-axis logarithmic, with ticks at up to `MAX_TICK_COUNT` of `values`."""
    distinct_values = sorted(values.unique())
    ticks = distinct_values[:: 1 + (len(distinct_values) - 1) // MAX_TICK_COUNT]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:,.10g}" for tick in ticks])
    axes.set_xticks([], minor=True)


def format_bifurcation_axis(axes: Axes, positions: pd.Series) -> None:
    """Label the x-axis by bifurcation, and shade the quarter interval after each one."""
    numbers = range(1, int(positions.max()) + 2)
    for number in numbers[:-1]:
        axes.axvspan(number, number + 0.25, color=GREY, alpha=0.15, lw=0)
    axes.set_xticks(numbers, [rf"$\beta_{number}$" for number in numbers])
    axes.set(xlim=(1, numbers[-1]), xlabel=r"$\beta$, relative to the task's bifurcations")


def plot_ib_curve(axes: Axes, curve: pd.DataFrame, label: str | None = "IB curve") -> None:
    """Draw `curve` on the rate–distortion plane, and shade the infeasible region below it."""
    axes.fill_between(curve.complexity, curve.distortion, color="0.93", lw=0)
    axes.plot(curve.complexity, curve.distortion, color="black", label=label, lw=1)
    axes.text(0.03, 0.03, "infeasible", color="0.4", transform=axes.transAxes)
