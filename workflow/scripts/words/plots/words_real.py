import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import SAMPLE_SIZE_LABEL
from gsib.plots.style import panels, plot_error_bars
from words.plot_styles import CONNECTED_STYLE, METHOD_STYLES, add_method_legend

SCORE_LABELS = {"held_out": "$I(T_X;T_Y)$, nats", "label": "$I(T;$ label$)$, nats"}


def draw(words_real_curves: pd.DataFrame) -> Figure:
    figure, grid = panels(len(SCORE_LABELS), words_real_curves.data.nunique(), 4.0, sharex=True)
    for column, (data, rows) in zip(grid.T, words_real_curves.groupby("data"), strict=True):
        for axes, (score, label) in zip(column, SCORE_LABELS.items(), strict=True):
            for method, curve in rows.sort_values("n").groupby("arm"):
                style = METHOD_STYLES[str(method)] | CONNECTED_STYLE
                plot_error_bars(axes, curve.n, curve[score], curve[f"{score}_se"], **style)
            axes.set(xscale="log", ylabel=label)
        column[0].set_title(data)
        column[-1].set_xlabel(SAMPLE_SIZE_LABEL)
    add_method_legend(figure, words_real_curves.arm)
    return figure
