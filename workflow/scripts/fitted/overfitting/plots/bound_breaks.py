import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import LEADING_ORDER_STYLE, PAPER_BOUND_STYLE, SIMULATION_STYLE, add_legend
from fitted.plot_styles import plot_learning_curves
from gsib.plots.palette import GREY, SIMULTANEOUS
from gsib.plots.style import panels

REFERENCE_LINES = {
    "bound_paper": ("Eq. 31", PAPER_BOUND_STYLE | {"color": SIMULTANEOUS}),
    "ln_clusters": ("ln 2, the maximum", LEADING_ORDER_STYLE | {"color": GREY}),
}


def draw(overfitting: pd.DataFrame) -> Figure:
    rows = overfitting.query("family == 'independent' and arm == 'simultaneous'")
    figure, axes = panels(height=2.5)
    plot_learning_curves(axes, rows, "excess", linestyle="none", markersize=4)
    for column, (_, line_style) in REFERENCE_LINES.items():
        axes.plot(rows.n, rows[column], **line_style)
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="$N = |X| = |Y|$", ylabel="in-sample − population\n$I(T_X;T_Y)$ (nats)")
    entries = {"fitted encoders": SIMULATION_STYLE | {"color": SIMULTANEOUS}}
    add_legend(figure, entries | dict(REFERENCE_LINES.values()), methods=False)
    return figure
