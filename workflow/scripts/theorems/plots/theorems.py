import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SAMPLE_SIZE_LABEL
from gsib.plots.palette import GREEN, INDEPENDENT, SIMULTANEOUS
from gsib.plots.style import panels, plot_error_bars

METHOD_STYLES = {
    "plug_in": {"label": "plug-in GIB", "color": INDEPENDENT, "marker": "s"},
    "collisions": {"label": "collision pairs", "color": GREEN, "marker": "^"},
    "simultaneous": {"label": "GSIB", "color": SIMULTANEOUS, "marker": "o"},
}


def draw(
    theorem_excess_loss: pd.DataFrame,
    theorem_sample_sizes: pd.DataFrame,
    theorem_bounds: pd.DataFrame,
) -> Figure:
    figure, (loss_axes, size_axes) = panels(1, 2)
    losses = theorem_excess_loss
    loss_axes.plot(losses.n, losses.bound, "--", color=SIMULTANEOUS, label="Theorem 1, upper bound")
    positive = losses[losses.loss > 0]
    plot_error_bars(
        loss_axes, positive.n, positive.loss, positive.loss_se, **METHOD_STYLES["simultaneous"]
    )
    loss_axes.set(xlabel=SAMPLE_SIZE_LABEL, ylabel="mean excess loss (nats)")

    for method, style in METHOD_STYLES.items():
        rows = theorem_sample_sizes[theorem_sample_sizes.method == method]
        errors = [rows.n - rows.n_low, rows.n_high - rows.n]
        plot_error_bars(size_axes, rows.block_size, rows.n, errors, **style)
    for column, number, colour in (("plug_in", 2, INDEPENDENT), ("any_method", 3, GREEN)):
        label = f"Theorem {number}, lower bound"
        sizes = theorem_bounds.block_size
        size_axes.plot(sizes, theorem_bounds[column], "--", color=colour, label=label)
    size_axes.set(xlabel="block size $m$", ylabel="samples for recovery, $N$")

    for axes, title in ((loss_axes, "a"), (size_axes, "b")):
        axes.set(xscale="log", yscale="log")
        axes.set_title(title, loc="left", fontweight="bold")
    size_axes.set_ylim(top=30 * size_axes.get_ylim()[1])  # space for the legend
    loss_axes.legend(loc="upper right")
    size_axes.legend(loc="upper left", fontsize="small")
    return figure
