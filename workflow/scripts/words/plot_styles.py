"""The label, colour and marker of each method."""

from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure

from common.plot_styles import add_legend
from gsib.plots.palette import GREEN, INDEPENDENT, ORANGE, PINK, SIMULTANEOUS

METHOD_LABELS = {
    "simultaneous": "GSIB",
    "independent": "plug-in GIBs",
    "corrected": "corrected GIBs",
    "factorised": "factorised GIBs",
    "full_covariance": "full-covariance GIBs",
}
METHOD_STYLES: dict[str, dict[str, Any]] = {
    "simultaneous": {"color": SIMULTANEOUS, "marker": "o", "zorder": 3},
    "independent": {"color": INDEPENDENT, "marker": "s"},
    "corrected": {"color": ORANGE, "marker": "D"},
    "factorised": {"color": GREEN, "marker": "P"},
    "full_covariance": {"color": PINK, "marker": "X"},
}
CONNECTED_STYLE: dict[str, Any] = {"linestyle": "-", "linewidth": 0.6}


def add_method_legend(
    figure: Figure, methods: Iterable[str], **extra_entries: dict[str, Any]
) -> None:
    """Add a legend of `methods`, followed by the `extra_entries` entries."""
    plotted_methods = set(methods)
    entries = {
        METHOD_LABELS[method]: style | CONNECTED_STYLE
        for method, style in METHOD_STYLES.items()
        if method in plotted_methods
    }
    add_legend(figure, entries | extra_entries, methods=False)
