import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fitted.plot_styles import (
    METHOD_STYLES,
    add_method_legend,
    format_ratio_axis,
    get_error_bar_lengths,
)
from gsib.plots.palette import SIMULTANEOUS
from gsib.plots.style import panels, plot_error_bars

COLUMN_PREFIXES = {"metric: $I(T_X;T_Y)$": "", "metric: each method's objective": "own_loss_"}
METHOD_OFFSETS = {
    "independent": -0.24,
    "corrected": -0.08,
    "double_clustering": 0.08,
    "propagation": 0.24,
}
BOUND_MARKERS = {"lower": ">", "upper": "<"}
AXIS_MARGIN = 1.2  # the factor between the extreme ratios and the clipped bounds
MARKER_MARGIN = 1.05  # the factor between the clipped bounds and the axis limits


def draw(efficiency_needed: pd.DataFrame) -> Figure:
    max_sizes = efficiency_needed.groupby("setting").size_x.transform("max")
    rows = efficiency_needed[efficiency_needed.size_x == max_sizes].query("arm != 'simultaneous'")
    rows = rows.assign(position=pd.factorize(rows.setting)[0] + rows.arm.map(METHOD_OFFSETS))
    settings = rows.drop_duplicates("setting")
    ratios = pd.concat(
        rows[f"{prefix}ratio"][rows[f"{prefix}bound"] == "none"]
        for prefix in COLUMN_PREFIXES.values()
    )
    limits = min([*ratios, 1]) / AXIS_MARGIN, max([*ratios, 1]) * AXIS_MARGIN
    figure, row = panels(1, 2, height=1.2 + 0.2 * len(settings), sharex=True, sharey=True)
    for axes, (title, prefix) in zip(row, COLUMN_PREFIXES.items(), strict=True):
        _plot_ratios(axes, rows, prefix, limits)
        for position in range(0, len(settings), 2):
            axes.axhspan(position - 0.5, position + 0.5, color="0.95", linewidth=0)
        axes.axvline(1, color=SIMULTANEOUS, linewidth=0.8)
        axes.set(title=title, xlabel="sample complexity / GSIB's", xscale="log")
        format_ratio_axis(axes.xaxis)
        axes.tick_params(axis="y", length=0)
    labels = [f"{entry.setting} ({entry.size_x:,})" for entry in settings.itertuples()]
    row[0].set_yticks(np.arange(len(settings)), labels)
    row[0].set_xlim(limits[0] / MARKER_MARGIN, limits[1] * MARKER_MARGIN)
    row[0].set_ylim(len(settings) - 0.5, -0.5)
    add_method_legend(figure, rows.arm)
    return figure


def _plot_ratios(axes: Axes, rows: pd.DataFrame, prefix: str, limits: tuple[float, float]) -> None:
    column = f"{prefix}ratio"
    for (method, bound), points in rows.groupby(["arm", f"{prefix}bound"]):
        if bound == "none":
            errors = get_error_bar_lengths(points, column)
            style = METHOD_STYLES[method] | {"markersize": 3, "xerr": errors}
            plot_error_bars(axes, points[column], points.position, None, **style)
        elif bound in BOUND_MARKERS:
            style = METHOD_STYLES[method] | {"mfc": "white", "markersize": 4}
            style["marker"] = BOUND_MARKERS[bound]
            # Clipping to `limits` only weakens a bound, so the plotted bound still holds.
            clip_limit = {"upper": limits[1]} if bound == "lower" else {"lower": limits[0]}
            plot_error_bars(axes, points[column].clip(**clip_limit), points.position, None, **style)
