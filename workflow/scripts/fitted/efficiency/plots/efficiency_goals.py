import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fitted.plot_styles import (
    CONNECTED_STYLE,
    METHOD_STYLES,
    add_method_legend,
    get_error_bar_lengths,
)
from gsib.plots.palette import SIMULTANEOUS
from gsib.plots.style import panels, plot_error_bars


def draw(efficiency_targets: pd.DataFrame, efficiency_needed: pd.DataFrame) -> Figure:
    max_size = efficiency_targets.size_x.max()
    by_target = efficiency_targets.query("bound == 'none'")
    asymmetric = efficiency_needed.query("smaller_side_bound == 'none'")
    panel_count = 2 if len(asymmetric) else 1
    figure, (row,) = panels(1, panel_count, height=2.5, sharey=True, squeeze=False)
    _plot_ratios(row[0], by_target, "target", "ratio")
    row[0].set(title=f"both encoders, $|X|$ = {max_size:,}", xlabel="target fraction", xlim=(0, 1))
    row[0].xaxis.set_major_formatter(PercentFormatter(1))
    if len(asymmetric):
        sizes = asymmetric[["size_x", "size_y"]]
        asymmetric = asymmetric.assign(aspect_ratio=sizes.max(axis=1) / sizes.min(axis=1))
        for _, setting_rows in asymmetric.groupby("setting"):
            _plot_ratios(row[1], setting_rows, "aspect_ratio", "smaller_side_ratio")
        row[1].set_xscale("log", base=2)
        row[1].xaxis.set_major_formatter("{x:g}")
        row[1].set(title="the smaller alphabet's encoder alone", xlabel="larger alphabet / smaller")
    row[0].set(ylabel="sample complexity / GSIB's")
    add_method_legend(figure, {*efficiency_targets.arm, *asymmetric.arm} - {"simultaneous"})
    return figure


def _plot_ratios(axes: Axes, rows: pd.DataFrame, x_column: str, ratio_column: str) -> None:
    for method, curve in rows[rows.arm != "simultaneous"].sort_values(x_column).groupby("arm"):
        line_style = METHOD_STYLES[method] | CONNECTED_STYLE
        errors = get_error_bar_lengths(curve, ratio_column)
        plot_error_bars(axes, curve[x_column], curve[ratio_column], errors, **line_style)
    axes.axhline(1, color=SIMULTANEOUS, linewidth=0.8)
