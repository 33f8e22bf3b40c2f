"""Line styles, axes and legends that the figures of fitted encoders share."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from common.plot_styles import add_legend
from fitted.methods import METHODS
from gsib.plots.style import plot_error_bars

METHOD_STYLES: dict[str, dict[str, Any]] = {
    name: {"color": method.colour, "marker": method.marker, "zorder": 2 + len(METHODS) - index}
    for index, (name, method) in enumerate(METHODS.items())
}
INFORMATION_FRACTION_LABEL = "population $I(T_X;T_Y)$ / attainable"
CONNECTED_STYLE: dict[str, Any] = {"linestyle": "-", "linewidth": 0.6, "markersize": 3}


def plot_learning_curves(axes: Axes, rows: pd.DataFrame, column: str, **options: Any) -> None:
    """Plot each method's `column` against N as connected points with standard errors."""
    for method, curve in rows.sort_values("n").groupby("arm"):
        line_style = METHOD_STYLES[method] | CONNECTED_STYLE | options
        plot_error_bars(axes, curve.n, curve[column], curve[f"{column}_se"], **line_style)
    axes.set(xscale="log")
    axes.tick_params(axis="x", which="minor", labelbottom=False)


def format_ratio_axis(axis: Axis) -> None:
    """Use decimal tick labels on a logarithmic axis that spans about one decade."""
    axis.set_major_locator(LogLocator(subs=(1, 1.3, 2, 3, 5, 7)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter("{x:g}")


def get_error_bar_lengths(rows: pd.DataFrame, column: str) -> list[pd.Series]:
    """Return the distances from `column` to the two ends of its confidence interval."""
    return [rows[column] - rows[f"{column}_low"], rows[f"{column}_high"] - rows[column]]


def add_method_legend(
    figure: Figure, methods: Iterable[str], extra_entries: dict[str, Any] | None = None
) -> None:
    """Add a legend of `methods`, in registry order, followed by `extra_entries`."""
    plotted_methods = set(methods)
    entries = {
        method.label: METHOD_STYLES[name] | CONNECTED_STYLE
        for name, method in METHODS.items()
        if name in plotted_methods
    }
    add_legend(figure, entries | (extra_entries or {}), methods=False)
