import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import ALPHABET_SIZE_LABEL, select_evenly_spaced
from errors.plot_styles import plot_bias_panels
from errors.selections import select_sweep


def draw(errors: pd.DataFrame) -> Figure:
    grid = select_sweep(errors, "grid")
    plotted = grid[grid.n.isin(select_evenly_spaced(grid.n, 3))]
    return plot_bias_panels(plotted, "size_x", ALPHABET_SIZE_LABEL, by="n", title="$N$", height=2.8)
