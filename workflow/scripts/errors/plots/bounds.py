import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import (
    PAPER_BOUND_STYLE,
    SAMPLE_SIZE_LABEL,
    SIMULATION_STYLE,
    add_legend,
    select_evenly_spaced,
)
from errors.plot_styles import METHODS
from errors.selections import select_sweep
from gsib.plots.style import panels, plot_error_bars

TIGHTER_BOUND_STYLE = {"linestyle": "-."}


def draw(errors: pd.DataFrame) -> Figure:
    rows = select_sweep(errors, "grid").sort_values("n")
    plotted = select_evenly_spaced(rows.size_x, 3)
    figure, (axes_row,) = panels(1, len(plotted), height=2.6, sharey=True, squeeze=False)
    for axes, size in zip(axes_row, plotted, strict=True):
        for name, (_, colour) in METHODS.items():
            series = rows[(rows.size_x == size) & (rows.statistic == name)]
            plot_error_bars(axes, series.n, series.quantile_mc, series.quantile_se, color=colour)
            axes.loglog(series.n, series.bound_paper, color=colour, **PAPER_BOUND_STYLE)
            axes.loglog(series.n, series.bound_tighter, color=colour, **TIGHTER_BOUND_STYLE)
        axes.set(title=f"$|X| = |Y|$ = {size:,}", xlabel=SAMPLE_SIZE_LABEL)
    axes_row[0].set_ylabel("|error| of the loss (nats)")
    add_legend(
        figure,
        {
            "measured quantile": SIMULATION_STYLE,
            "Eq. 33, 34": PAPER_BOUND_STYLE,
            "our bound": TIGHTER_BOUND_STYLE,
        },
    )
    return figure
