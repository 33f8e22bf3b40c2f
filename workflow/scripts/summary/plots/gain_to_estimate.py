import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from common.plot_styles import ALPHABET_SIZE_LABEL, SIMULATION_STYLE, THEORY_STYLE, add_legend
from gsib.plots.style import panels
from summary.plot_styles import RATIO_LABEL, format_ratio_axis, format_size_axis, plot_ratios


def draw(samples_needed: pd.DataFrame) -> Figure:
    figure, axes = panels(height=3.0)
    tolerances = samples_needed.groupby("tolerance")
    for rank, (tolerance, rows) in reversed(list(enumerate(tolerances))):
        color = colormaps["Oranges"](0.4 + 0.6 * (rank + 1) / len(tolerances))
        axes.plot(rows.symbols, rows.ratio_theory, color=color, label=f"{tolerance:g} nats")
        plot_ratios(axes, rows, "symbols", color=color, **SIMULATION_STYLE)
    format_ratio_axis(axes)
    format_size_axis(axes, samples_needed.symbols, ALPHABET_SIZE_LABEL, max_tick_count=9)
    axes.set(ylabel=RATIO_LABEL)
    axes.legend(title="tolerance", loc="upper left")
    add_legend(figure, {"simulation": SIMULATION_STYLE, "theory": THEORY_STYLE}, methods=False)
    return figure
