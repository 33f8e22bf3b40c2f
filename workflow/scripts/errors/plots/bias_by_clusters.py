import pandas as pd
from matplotlib.figure import Figure

from errors.plot_styles import plot_bias_panels, set_cluster_ticks
from errors.selections import select_sweep


def draw(errors: pd.DataFrame) -> Figure:
    rows = select_sweep(errors, "clusters")
    figure = plot_bias_panels(rows, "clusters_x", "clusters $K = M$", by="n", title="$N$")
    for axes in figure.axes:
        set_cluster_ticks(axes, rows)
    return figure
