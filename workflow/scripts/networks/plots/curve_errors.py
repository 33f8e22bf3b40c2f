import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from gsib.plots.palette import GREEN, GREY, PINK
from gsib.plots.style import panels, plot_error_bars
from networks.plot_styles import RATE_LABEL, format_log_axis

ENCODER_STYLES = {
    "fixed": {"linestyle": "-", "color": GREEN},
    "fitted": {"linestyle": ":", "color": PINK, "marker": "s", "mfc": "white"},
}


def draw(network_scaling: pd.DataFrame, network_limit: pd.DataFrame) -> Figure:
    figure, (cluster_axes, input_axes, cardinality_axes) = panels(1, 3, height=2.4)
    input_axes.sharey(cluster_axes)
    sweeps = dict(list(network_scaling.groupby("along")))
    for axes, parameter in (cluster_axes, "clusters"), (input_axes, "size_x"):
        for encoder, rows in sweeps[parameter].groupby("encoder"):
            style = {"label": f"{encoder} encoders"} | ENCODER_STYLES[encoder]
            plot_error_bars(axes, rows[parameter], rows.rms, rows.rms_se, **style)
        format_log_axis(axes, sweeps[parameter][parameter])
    if (network_scaling.rms > 0).all():
        cluster_axes.set_yscale("log")
        ticks = LogLocator(subs=(1, 2, 5))
        cluster_axes.yaxis.set(major_locator=ticks, major_formatter="{x:g}", minor_formatter="")
    cluster_axes.set(xlabel="clusters $K$", ylabel="largest RMS error (bits)")
    cluster_axes.set_title(f"(a) $|X|$ = {sweeps['clusters'].size_x.iloc[0]:,}")
    cluster_axes.legend(loc="upper left", handlelength=1.2)
    input_axes.set(xlabel="inputs $|X|$", title=f"(b) $K$ = {sweeps['size_x'].clusters.iloc[0]}")

    rate = network_limit.complexity
    cardinality_axes.plot(rate, network_limit.effective_clusters, "k-", label="effective $K$")
    cardinality_axes.plot(rate, 2**rate, "--", color=GREY, label="$2^R$")
    cardinality_axes.set(xlabel=RATE_LABEL, ylabel="clusters", title="(c) Along the IB curve")
    cardinality_axes.legend()
    return figure
