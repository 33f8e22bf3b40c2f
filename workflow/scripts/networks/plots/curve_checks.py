import pandas as pd
from matplotlib.figure import Figure

from gsib.plots.palette import GREEN, GREY
from gsib.plots.style import panels, plot_error_bars
from networks.plot_styles import DISTORTION_LABEL, RATE_LABEL, plot_ib_curve

MAX_MARKER_COUNT = 25


def draw(network_limit: pd.DataFrame, trained_gaps: pd.DataFrame) -> Figure:
    figure, (distortion_axes, slope_axes, plane_axes) = panels(1, 3, height=2.5)
    curve = network_limit
    markers = curve[:: 1 + len(curve) // MAX_MARKER_COUNT]
    marker_style = {"marker": "o", "linestyle": "none", "color": GREEN, "mfc": "none"}
    distortion_axes.plot(curve.beta, curve.distortion, "k-", label="$I(X;Y|T)$")
    distortion_axes.plot(markers.beta, markers.direct_distortion, label="mean KL", **marker_style)
    distortion_axes.set(ylabel="distortion (bits)", title="(a) Two forms of $D$")
    slope_axes.plot(curve.beta, 1 / curve.beta, "k-", label=r"$1/\beta$")
    slope_axes.plot(markers.chord_beta, -markers.chord_slope, label="chords", **marker_style)
    slope_axes.set(yscale="log", ylabel="$-dD/dR$", title="(b) Slope of the curve")
    for axes in distortion_axes, slope_axes:
        axes.set(xscale="log", xlabel=r"$\beta$")
        axes.xaxis.set_major_formatter("{x:g}")

    plot_ib_curve(plane_axes, curve, label=None)
    layers = trained_gaps[trained_gaps.training == "layerwise"]
    min_n = layers.n.min()
    for rows, label, color in [
        (layers[layers.n == min_n], f"$n$ = {min_n:,.0f}", GREY),
        (layers[layers.n.isna()], "population", GREEN),
    ]:
        style = {"linestyle": "-", "lw": 0.8, "color": color, "label": label}
        plot_error_bars(plane_axes, rows.complexity, rows.distortion, rows.distortion_se, **style)
        first_layer = rows.loc[rows.beta.idxmax(), ["complexity", "distortion"]]
        plane_axes.annotate("$h_1$", tuple(first_layer), (2, 4), textcoords="offset points")
    plane_axes.set(xlabel=RATE_LABEL, ylabel=DISTORTION_LABEL, title="(c) Successive layers")
    plane_axes.set(xlim=(0, None), ylim=(0, None))
    for axes in figure.axes:
        axes.legend(handlelength=1.2)
    return figure
