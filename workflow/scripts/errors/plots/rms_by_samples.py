import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SAMPLE_SIZE_LABEL
from errors.plot_styles import METHODS, add_rms_legend, plot_rms_components
from errors.selections import select_median_size
from gsib.plots.style import panels


def draw(errors: pd.DataFrame) -> Figure:
    rows = select_median_size(errors)
    figure, axes_row = panels(1, 2, sharey=True)
    for axes, (name, (label, colour)) in zip(axes_row, METHODS.items(), strict=True):
        plot_rms_components(axes, rows[rows.statistic == name], colour)
        axes.set(title=label, xlabel=SAMPLE_SIZE_LABEL)
    axes_row[0].set_ylabel("error of the loss (nats)")
    add_rms_legend(figure)
    return figure
