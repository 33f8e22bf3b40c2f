import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import PAPER_BOUND_STYLE, add_legend
from errors.plot_styles import METHODS, set_cluster_ticks
from errors.selections import select_sweep
from gsib.plots.style import panels


def draw(errors: pd.DataFrame) -> Figure:
    figure, (by_alpha, by_clusters) = panels(1, 2, height=2.4)
    cluster_rows = select_sweep(errors, "clusters").query("n == n.max()").sort_values("clusters_x")
    for name, (_, colour) in METHODS.items():
        line_style = PAPER_BOUND_STYLE | {"color": colour, "marker": "."}
        series = select_sweep(errors, "alpha").query("statistic == @name").sort_values("alpha")
        by_alpha.plot(series.alpha, series.bound_paper / series.bound_paper.iloc[-1], **line_style)
        series = cluster_rows[cluster_rows.statistic == name]
        by_clusters.loglog(series.clusters_x, series.deviation_paper, **line_style)
    by_alpha.set(xlabel=r"$\alpha$", ylabel="bound, relative to the largest α")
    by_clusters.set(ylabel="bound on the deviation (nats)")
    set_cluster_ticks(by_clusters, cluster_rows)
    add_legend(figure, {"paper, Eq. 33 and 34": PAPER_BOUND_STYLE})
    return figure
