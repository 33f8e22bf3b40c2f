import pandas as pd
from matplotlib.figure import Figure

from gsib.plots.palette import GREEN, PINK, SIMULTANEOUS, SKY
from gsib.plots.style import panels, plot_error_bars

SEARCH_STYLES = {
    "plain_soft": ("paper's iteration, soft start", PINK, "o", 0.8),
    "plain_hard": ("paper's iteration, hard start", GREEN, "s", 0.93),
    "moves": ("our solver, one hard start", SKY, "^", 1.07),
    "default": ("our solver, defaults", SIMULTANEOUS, "D", 1.25),
}
OUTCOME_LABELS = {"trivial": "fraction trivial", "best": "fraction at best loss"}


def draw(traps: pd.DataFrame) -> Figure:
    sizes = traps.query("alpha == 1").groupby("size")
    figure, grid = panels(2, len(sizes), height=3.9, sharex=True, sharey=True, squeeze=False)
    for column, (size, rows) in zip(grid.T, sizes, strict=True):
        for axes, outcome in zip(column, OUTCOME_LABELS, strict=True):
            for search, (label, colour, marker, shift) in SEARCH_STYLES.items():
                search_rows = rows[rows.arm == search]
                errors = [
                    (search_rows[outcome] - search_rows[f"{outcome}_{e}"]).abs()
                    for e in ("low", "high")
                ]
                style = {"color": colour, "marker": marker, "label": label}
                plot_error_bars(
                    axes, shift * search_rows.beta, search_rows[outcome], errors, **style
                )
        column[0].set_title(f"{size} symbols a side")
        column[1].set(xscale="log", xlabel="β")
    for axes, label in zip(grid[:, 0], OUTCOME_LABELS.values(), strict=True):
        axes.set_ylabel(label)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
