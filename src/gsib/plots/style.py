"""The shared figure style: points for simulation, lines for theory, dashes for bounds."""

from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gsib.plots.palette import GREEN, GREY, ORANGE, PINK, SKY

FIGURE_WIDTH = 6.5  # inches: the text width of the report, so 8 pt here is 8 pt on the page

RC_PARAMS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=[GREEN, PINK, ORANGE, SKY, GREY, "black"]),
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "svg.hashsalt": "gsib",
    "savefig.dpi": 200,
}


def panels(rows: int = 1, columns: int = 1, height: float = 2.8, **options: Any) -> tuple[Any, Any]:
    """Create a figure of the report's text width in the shared style.

    Parameters
    ----------
    rows, columns : int
        Shape of the grid of axes.
    height : float
        Height in inches.
    **options
        Passed to `Figure.subplots`.

    Returns
    -------
    figure : Figure
    axes : Axes or ndarray of Axes
    """
    mpl.rcParams.update(RC_PARAMS)
    figure = Figure(figsize=(FIGURE_WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def plot_error_bars(axes: Axes, x: Any, y: Any, error: Any, **options: Any) -> None:
    """Plot Monte Carlo values as points with error bars."""
    defaults: dict[str, Any] = {"linestyle": "none", "marker": "o", "elinewidth": 0.8}
    axes.errorbar(x, y, error, **defaults | options)
