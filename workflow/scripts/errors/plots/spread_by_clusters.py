import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SIMULATION_STYLE, THEORY_STYLE, add_legend
from errors.plot_styles import METHODS, set_cluster_ticks
from errors.selections import select_sweep
from gsib.plots.palette import GREY
from gsib.plots.style import panels, plot_error_bars


def draw(errors: pd.DataFrame, error_ratios: pd.DataFrame) -> Figure:
    rows = select_sweep(errors, "clusters").query("n == n.max()").sort_values("clusters_x")
    figure, (cluster_axes, ratio_axes) = panels(1, 2, height=2.4)
    for name, (_, colour) in METHODS.items():
        series = rows[rows.statistic == name]
        plot_error_bars(
            cluster_axes, series.clusters_x, series.spread_mc, series.spread_se, color=colour
        )
        cluster_axes.semilogx(series.clusters_x, series.spread_theory, color=colour)
    cluster_axes.set(ylabel="s.d. of the loss (nats)", ylim=(0, None))
    set_cluster_ticks(cluster_axes, rows)
    ranked = error_ratios.dropna(subset="spread_ratio").sort_values("spread_ratio")
    ratio, error = ranked.spread_ratio, ranked.spread_ratio_se
    plot_error_bars(
        ratio_axes, range(1, len(ranked) + 1), ratio, error, color="black", markersize=1.5
    )
    ratio_axes.axhspan(0.1, 10, color=GREY, alpha=0.15, linewidth=0)
    ratio_axes.set(yscale="log", xlabel="configurations, sorted", ylabel="s.d.: two GIBs / GSIB")
    add_legend(figure, {"simulation": SIMULATION_STYLE, "theory": THEORY_STYLE})
    return figure
