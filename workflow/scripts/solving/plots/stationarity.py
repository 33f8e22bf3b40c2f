import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SIMULATION_STYLE, add_legend
from gsib.plots.palette import INDEPENDENT, SIMULTANEOUS
from gsib.plots.style import panels

MIN_SLOPE = 1e-12  # smaller slopes are rounding error
PANEL_STYLES = {False: ("IB and GIB", INDEPENDENT), True: ("SIB and GSIB", SIMULTANEOUS)}
PERTURBED_STYLE = SIMULATION_STYLE | {"marker": "^", "mfc": "white"}


def draw(planes: pd.DataFrame) -> Figure:
    figure, row = panels(1, 2, height=2.3, sharex=True, sharey=True)
    for axes, (symmetric, (title, colour)) in zip(row, PANEL_STYLES.items(), strict=True):
        solutions = planes[planes.symmetric == symmetric]
        axes.plot(solutions.beta, solutions.slope.clip(MIN_SLOPE), color=colour, **SIMULATION_STYLE)
        axes.plot(solutions.beta, solutions.slope_nearby, color=colour, **PERTURBED_STYLE)
        axes.set(title=title, xlabel=r"$\beta$", xlim=(0.9, 1.1 * planes.beta.max()), xscale="log")
    row[0].set(ylabel="slope of the loss (nats)", ylim=(MIN_SLOPE / 10, 1e3), yscale="log")
    add_legend(
        figure,
        {"at a solution": SIMULATION_STYLE, "at the same encoders, smoothed": PERTURBED_STYLE},
        False,
    )
    return figure
