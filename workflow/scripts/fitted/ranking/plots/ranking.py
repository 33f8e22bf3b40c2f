import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SAMPLE_SIZE_LABEL, SIMULATION_STYLE, add_legend, select_evenly_spaced
from fitted.plot_styles import plot_learning_curves
from gsib.plots.palette import MARKERS
from gsib.plots.style import panels


def draw(ranking: pd.DataFrame) -> Figure:
    alternatives = ranking.groupby("rival", sort=False)
    figure, grid = panels(2, len(alternatives), height=4.0, sharex=True, sharey="row")
    markers = dict(zip(select_evenly_spaced(ranking.size_x, 3), MARKERS[::2], strict=False))
    for (error_axes, rate_axes), (alternative, rows) in zip(grid.T, alternatives, strict=True):
        for size, marker in markers.items():
            curves = rows[rows.size_x == size]
            plot_learning_curves(error_axes, curves, "difference_rms", marker=marker)
            plot_learning_curves(rate_axes, curves, "wrong", marker=marker)
        error_axes.set(title=f"planted against {alternative}", yscale="log")
        rate_axes.set(xlabel=SAMPLE_SIZE_LABEL)
    grid[0, 0].set(ylabel="RMS error of the\ndifference in loss (nats)")
    grid[1, 0].set(ylabel="ranking error rate")
    entries = {
        f"{size:,} symbols": SIMULATION_STYLE | {"marker": marker}
        for size, marker in markers.items()
    }
    add_legend(figure, entries)
    return figure
