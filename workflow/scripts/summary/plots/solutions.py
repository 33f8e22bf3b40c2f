import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SIMULATION_STYLE, add_legend
from gsib.plots.palette import GREY, INDEPENDENT, SIMULTANEOUS
from gsib.plots.style import panels

TASK_LABELS = {
    "pooled": "block-constrained",
    "chosen_count": "model-order selection",
    "free": "unconstrained",
    "lopsided": "the smaller side alone",
}
OUTCOMES = {
    1: ("GSIB is better", SIMULTANEOUS),
    0: ("no clear difference", GREY),
    -1: ("two GIBs are better", INDEPENDENT),
}


def draw(solutions: pd.DataFrame) -> Figure:
    figure, grid = panels(1, 2, height=2.9, sharex=True, sharey=True)
    uses_method_loss = solutions.score == "own"
    metrics = {
        "by one metric for both": ~uses_method_loss,
        "by each method's own population loss": uses_method_loss,
    }
    for axes, (title, mask) in zip(grid, metrics.items(), strict=True):
        for position, encoders in enumerate(TASK_LABELS):
            rows = solutions[mask & (solutions.encoders == encoders)].sort_values("ratio")
            heights = position + 0.7 * (rows.ratio.rank(method="first") - 0.5) / len(rows) - 0.35
            colors = [OUTCOMES[outcome][1] for outcome in rows.outcome]
            axes.scatter(rows.ratio, heights, 7, colors, linewidths=0)
        axes.axvline(1, color="black", linewidth=0.6, zorder=0)
        axes.set(title=title, xscale="log", xlabel="samples needed, two GIBs / GSIB")
        axes.xaxis.set_major_formatter("{x:,g}×")
    grid[0].set_yticks(range(len(TASK_LABELS)), TASK_LABELS.values())
    grid[0].invert_yaxis()
    styles = {label: SIMULATION_STYLE | {"color": color} for label, color in OUTCOMES.values()}
    add_legend(figure, styles, methods=False)
    return figure
