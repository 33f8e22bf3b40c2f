import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SIMULATION_STYLE, add_legend
from errors.plot_styles import METHODS
from errors.selections import MIN_EXPECTED_COUNT
from gsib.plots.palette import GREY, MARKERS
from gsib.plots.style import panels, plot_error_bars


def draw(collapse: pd.DataFrame) -> Figure:
    figure, axes_row = panels(1, 2, sharey=True)
    markers = dict(zip(collapse.family.unique(), MARKERS * 9, strict=False))
    for axes, (name, (label, colour)) in zip(axes_row, METHODS.items(), strict=True):
        for family, series in collapse[collapse.statistic == name].groupby("family"):
            line_style = {"color": colour, "alpha": 0.55, "markersize": 3, "markeredgewidth": 0}
            resolved_rows, unresolved_rows = series[series.resolved], series[~series.resolved]
            marker = markers[family]
            plot_error_bars(
                axes,
                resolved_rows.min_expected_count,
                resolved_rows.ratio,
                resolved_rows.ratio_se,
                marker=marker,
                **line_style,
            )
            upper_limits = unresolved_rows.ratio + 2 * unresolved_rows.ratio_se
            axes.plot(unresolved_rows.min_expected_count, upper_limits, "_", color=colour)
        axes.axhline(1, color="black", linewidth=0.7, zorder=0)
        axes.axvline(MIN_EXPECTED_COUNT, color=GREY, linewidth=0.7, linestyle=":")
        axes.set(title=label, xscale="log", xlabel="minimum expected count of a cell")
    axes_row[0].set(ylabel="simulated bias / leading order", ylim=(0, None))
    legend_entries = {
        family: SIMULATION_STYLE | {"marker": marker} for family, marker in markers.items()
    }
    add_legend(
        figure, legend_entries | {"upper limit": SIMULATION_STYLE | {"marker": "_"}}, methods=False
    )
    return figure
