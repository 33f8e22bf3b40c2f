"""The charts of an analysis page. In SVG their text stays text, so any script can be shown."""

import io
import warnings
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.collections import PatchCollection
from matplotlib.colors import BoundaryNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, NullLocator

from gsib.distributions.checks import FloatArray, IntArray
from gsib.plots import palette
from gsib.plots.style import panels, plot_error_bars

WIDTH = 4.2  # inches: at the width of a phone, 8 pt is then still 9 pixels or more
CELL_SIZE = 0.17  # inches: the minimum that fits a cluster's label
LABEL_SIZE = 1.9  # inches beside the cells
MAX_LABEL_LENGTH = 28
COLOUR_COUNT = 11
HISTOGRAM_BIN_COUNT = 40
CLUSTER_COLOURS = (
    palette.GREEN,
    palette.PINK,
    palette.ORANGE,
    palette.SKY,
    palette.GREY,
    "#332288",
    "#882255",
)
TEXT_PARAMS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.usetex": False,
}


class Projection(NamedTuple):
    """One side's rows in one or two coordinates, with their clusters."""

    title: str
    axis_names: list[str]
    coordinates: FloatArray
    clusters: IntArray


@mpl.rc_context(TEXT_PARAMS)
def plot_cluster_table(
    counts: FloatArray, expected: FloatArray, titles: Sequence[str], labels: Sequence[list[str]]
) -> Figure:
    """Draw a square for each pair of clusters, coloured by `counts / expected`."""
    height, width = counts.shape
    figure, axes = panels(height=LABEL_SIZE + 0.7 + max(CELL_SIZE * height, 1.6))
    figure.set_figwidth(max(WIDTH, LABEL_SIZE + CELL_SIZE * width))
    log_ratios = np.log(np.maximum(counts / expected, 1e-9))
    weights = np.maximum(counts, expected)
    sizes = 0.95 * (weights / weights.max()) ** 0.25
    typical_limit = np.quantile(abs(log_ratios), 0.9, weights=weights, method="inverted_cdf")
    limit = np.clip(typical_limit, 0.04, np.log(16))
    squares = PatchCollection(
        [
            Rectangle((j - size / 2, i - size / 2), size, size)
            for (i, j), size in np.ndenumerate(sizes)
        ],
        array=log_ratios.clip(-limit, limit).ravel(),
        cmap="RdBu_r",
        norm=BoundaryNorm(np.linspace(-limit, limit, COLOUR_COUNT + 1) * 1.1, 256),
        edgecolor=palette.GREY,
        linewidth=0.2,
    )
    axes.add_collection(squares)
    axes.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    for axis, title, names, rotation in zip(
        (axes.yaxis, axes.xaxis), titles, labels, (0, 90), strict=True
    ):
        axis.set_ticks(range(len(names)), list(map(_shorten_label, names)), rotation=rotation)
        axis.set_label_text(f"cluster of {_shorten_label(title)}")
    bar = figure.colorbar(
        squares, label="observed ÷ expected by chance", location="top", fraction=0.05
    )
    ticks = np.linspace(-limit, limit, 3)
    low, _, high = (f"{ratio:.{3 if limit < 0.4 else 2}g}" for ratio in np.exp(ticks))
    bar.set_ticks(ticks.tolist(), labels=[f"≤ {low}", "1", f"≥ {high}"])
    bar.minorticks_off()
    return figure


@mpl.rc_context(TEXT_PARAMS)
def plot_projections(projections: Sequence[Projection]) -> Figure:
    """Draw each side's rows by cluster: as points, or as a histogram if it has one coordinate."""
    figure, grid = panels(len(projections), height=2.8 * len(projections), squeeze=False)
    figure.set_figwidth(WIDTH)
    for axes, (title, axis_names, coordinates, clusters) in zip(
        grid.flat, projections, strict=True
    ):
        bins = np.histogram_bin_edges(coordinates[:, 0], HISTOGRAM_BIN_COUNT)
        styles = zip(np.unique(clusters), cycle(CLUSTER_COLOURS), cycle(palette.MARKERS))
        for cluster, colour, marker in styles:
            points = coordinates[clusters == cluster].T
            if len(axis_names) == 1:
                height = axes.hist(points[0], bins, color=colour, alpha=0.7)[0].max() / 2
            else:
                axes.plot(*points, marker, color=colour, alpha=0.7, markersize=3, markeredgewidth=0)
                height = np.median(points[1])
            box = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour}
            axes.text(np.median(points[0]), height, cluster, ha="center", va="center", bbox=box)
        x_name, y_name, *_ = (_shorten_label(name, 48) for name in [*axis_names, "rows"])
        axes.set(title=_shorten_label(title, 56), xlabel=x_name, ylabel=y_name)
    return figure


@mpl.rc_context(TEXT_PARAMS)
def plot_states(titles: Sequence[str], states: Sequence[IntArray]) -> Figure:
    """Draw each side's cluster against the row number."""
    figure, grid = panels(2, height=3.2, sharex=True)
    figure.set_figwidth(WIDTH)
    for axes, title, clusters in zip(grid, titles, states, strict=True):
        axes.plot(clusters, drawstyle="steps-mid", color=palette.GREY, linewidth=0.3)
        for cluster, colour in zip(range(clusters.max() + 1), cycle(CLUSTER_COLOURS)):
            rows = np.flatnonzero(clusters == cluster)
            axes.plot(rows, clusters[rows], "|", color=colour, markersize=5)
        axes.set(title=_shorten_label(title, 56), ylabel="cluster")
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    grid[-1].set_xlabel("row, in order of time")
    return figure


@mpl.rc_context(TEXT_PARAMS)
def plot_learning_curves(summary: Mapping[str, Any]) -> Figure:
    """Draw both methods' held-out and in-sample information against the training size."""
    figure, axes = panels(height=3)
    figure.set_figwidth(WIDTH)
    styles = (
        ("simultaneous", palette.SIMULTANEOUS, 0.98),
        ("independent", palette.INDEPENDENT, 1.02),
    )
    for method, colour, offset in styles:
        sizes, held_out, intervals, in_sample = (
            np.array([point[key] for point in summary[method]["learning_curve"]])
            for key in ("samples", "held_out", "interval", "in_sample")
        )
        x = np.maximum(sizes, 1) * offset
        errors = None if summary["too_few_blocks"] else abs(intervals.T - held_out)
        plot_error_bars(
            axes, x, held_out, errors, color=colour, linestyle="-", label=f"{method}, held out"
        )
        axes.plot(x, in_sample, ":", color=colour, label=f"{method}, in sample")
    axes.set(xscale="log", xlabel="observations fitted", ylabel="information kept, nats")
    axes.set_xticks(np.maximum(sizes, 1), [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside upper center", ncols=2)
    return figure


@mpl.rc_context(TEXT_PARAMS)
def render_figure(figure: Figure, image_format: str) -> bytes:
    """Return `figure` as an "svg" or "png" file with no date in it."""
    metadata = {"Date": None, "Creator": None} if image_format == "svg" else {"Software": None}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # the browser has fonts
        figure.savefig(buffer := io.BytesIO(), format=image_format, metadata=metadata)
    return buffer.getvalue()


def _shorten_label(name: str, max_length: int = MAX_LABEL_LENGTH) -> str:
    printable_name = "".join(
        letter if letter.isprintable() else " " for letter in name[:max_length]
    )
    return printable_name if len(name) <= max_length else printable_name[:-1] + "…"
