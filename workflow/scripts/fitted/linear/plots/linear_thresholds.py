import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from gsib.plots.palette import GREY, MARKERS
from gsib.plots.style import panels, plot_error_bars

TITLES = {"pca": "PCA, high-variance signal", "pls": "PLS", "independent": "Gaussian IB and CCA"}


def draw(linear_overlaps: pd.DataFrame) -> Figure:
    figure, grid = panels(1, len(TITLES), height=2.5, sharex=True, sharey=True)
    for axes, (method, title) in zip(grid, TITLES.items(), strict=True):
        overlaps = linear_overlaps[linear_overlaps.arm == method].sort_values("multiple")
        axes.plot(overlaps.multiple, overlaps.overlap_theory, color="black", label="theory")
        for marker, (p, rows) in zip(MARKERS, overlaps.groupby("p"), strict=False):
            style = {"marker": marker, "label": f"$p$ = {p:,}"}
            plot_error_bars(axes, rows.multiple, rows.overlap_mc, rows.overlap_se, **style)
        axes.axvline(1, color=GREY, linewidth=0.6, zorder=0)
        axes.set(title=title, xscale="log", xlabel="$N$ / threshold")
        axes.xaxis.set(major_locator=LogLocator(2), minor_locator=NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
    grid[0].set(ylabel="overlap")
    grid[-1].legend(loc="lower right")
    return figure
