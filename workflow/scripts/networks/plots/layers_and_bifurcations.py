from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from common.formats import format_count
from gsib.plots.palette import GREY
from gsib.plots.style import panels, plot_error_bars
from networks.plot_styles import format_bifurcation_axis

CONTROL_STYLES: dict[str, tuple[float, dict[str, Any]]] = {
    "midway": (-0.12, {"color": "black", "label": "against midway"}),
    "before": (
        0.12,
        {"color": GREY, "marker": "s", "mfc": "white", "label": "against just before"},
    ),
}


def draw(layer_gaps: pd.DataFrame, layer_contrasts: pd.DataFrame) -> Figure:
    figure, (gap_axes, test_axes) = panels(1, 2, height=2.8)
    deepest = layer_gaps[layer_gaps.features == layer_gaps.features.max()]
    for unit_count, rows in deepest[deepest.kind == "mixed"].groupby("units"):
        style = {"linestyle": "-", "ms": 2.5, "label": format_count(unit_count, "unit")}
        plot_error_bars(gap_axes, rows.position, rows.missed, rows.missed_se, **style)
    format_bifurcation_axis(gap_axes, layer_gaps.position)
    gap_axes.set(ylabel="relative gap", ylim=(0, None), title="(a) With features, on mixed tasks")
    gap_axes.legend(loc="upper left")

    for control, (offset, style) in CONTROL_STYLES.items():
        rows = layer_contrasts[layer_contrasts.control == control]
        errors = [rows.share - rows.share_low, rows.share_high - rows.share]
        plot_error_bars(test_axes, np.arange(len(rows)) + offset, rows.share, errors, **style)
    test_axes.axhline(0.5, color="black", linestyle="--", lw=0.8)
    test_axes.set_xticks(range(len(rows)), rows.among, rotation=20)
    test_axes.set(ylabel="decided tasks won", ylim=(-0.03, 1.03), title="(b) Is just after better?")
    figure.legend(*test_axes.get_legend_handles_labels(), loc="outside lower right", ncols=2)
    for axes in gap_axes, test_axes:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure
