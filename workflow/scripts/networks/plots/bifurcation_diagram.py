import pandas as pd
from matplotlib.figure import Figure

from gsib.plots.palette import GREY, ORANGE
from gsib.plots.style import panels

SOURCE_LABELS = {
    "symmetric": "symmetric\nsources",
    "task": "voting\ntask",
    "random": "random\ntables",
}


def draw(
    network_clusters: pd.DataFrame, network_bifurcations: pd.DataFrame, network_onsets: pd.DataFrame
) -> Figure:
    figure, (cluster_axes, lead_axes) = panels(1, 2, height=2.8, width_ratios=[1.7, 1])
    cluster_axes.plot(network_clusters.beta, network_clusters.posterior, ".", color="black", ms=2)
    axis_transform = cluster_axes.get_xaxis_transform()
    cluster_axes.vlines(
        network_bifurcations.beta, 0, 1, GREY, ":", lw=0.7, transform=axis_transform
    )
    cluster_axes.set(xscale="log", xlabel=r"$\beta$", ylabel="$p(y = 1|t)$ of each cluster")
    cluster_axes.set_title("(a) The optimal clusters of the voting task")
    cluster_axes.xaxis.set_major_formatter("{x:g}")

    bifurcations = pd.concat([network_onsets, network_bifurcations.assign(source="task")])
    for column, source in enumerate(SOURCE_LABELS):
        relative_leads = bifurcations.sooner[bifurcations.source == source].to_numpy()
        jittered_x = [
            column + 0.6 * ((rank + 0.5) / len(relative_leads) - 0.5)
            for rank in range(len(relative_leads))
        ]
        lead_axes.plot(jittered_x, relative_leads, "o", color="black", ms=2.5)
    lead_axes.axhline(0, color=ORANGE, lw=0.8, zorder=1)
    lead_axes.set_xticks(range(len(SOURCE_LABELS)), SOURCE_LABELS.values())
    lead_axes.yaxis.set_major_formatter(lambda fraction, _: f"{100 * fraction:g}%")
    lead_axes.set(ylabel="lead over the eigenvalue condition", title="(b) Each bifurcation")
    return figure
