"""The styles, axis labels and legend that the figures of all studies share."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gsib.plots.palette import INDEPENDENT, SIMULTANEOUS

METHOD_COLOURS = {"GSIB": SIMULTANEOUS, "two GIBs": INDEPENDENT}
ALPHABET_SIZE_LABEL, SAMPLE_SIZE_LABEL = "alphabet size $|X| = |Y|$", "sample size $N$"
SIMULATION_STYLE: dict[str, Any] = {"linestyle": "none", "marker": "o"}
THEORY_STYLE: dict[str, Any] = {"linestyle": "-"}
LEADING_ORDER_STYLE: dict[str, Any] = {"linestyle": ":"}
PAPER_BOUND_STYLE: dict[str, Any] = {"linestyle": "--", "linewidth": 0.9}


def add_legend(figure: Figure, kinds: dict[str, dict[str, Any]], methods: bool = True) -> None:
    """Add a legend above the panels: the two methods' colours if `methods`, then `kinds`."""
    colours = {name: {"color": colour, "linewidth": 5} for name, colour in METHOD_COLOURS.items()}
    entries = (colours if methods else {}) | kinds
    handles = [Line2D([], [], **{"color": "black"} | options) for options in entries.values()]
    figure.legend(handles, entries, loc="outside upper center", ncols=7, columnspacing=1.1)


def select_evenly_spaced(values: pd.Series, count: int) -> list[int]:
    """Select up to `count` distinct values, evenly spaced by rank, including the maximum."""
    distinct_values = sorted(values.unique(), reverse=True)
    step = (len(distinct_values) - 1) / max(count - 1, 1)
    return sorted({distinct_values[round(rank * step)] for rank in range(count)})
