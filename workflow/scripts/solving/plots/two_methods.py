from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gsib.plots.palette import GREY, INDEPENDENT, SIMULTANEOUS
from gsib.plots.style import panels

NODE_POSITIONS = {"$X$": (0, 1), "$Y$": (1.7, 1), "$T_X$": (0, 0), "$T_Y$": (1.7, 0)}
METHODS = {
    "Simultaneous (GSIB)": (SIMULTANEOUS, [("$T_X$", "$T_Y$")]),
    "Independent (two GIBs)": (INDEPENDENT, [("$T_X$", "$Y$"), ("$T_Y$", "$X$")]),
}


def draw() -> Figure:
    figure, row = panels(1, 2, height=1.6)
    for axes, (title, (colour, relevance_edges)) in zip(row, METHODS.items(), strict=True):
        for name, (x, y) in NODE_POSITIONS.items():
            box = {"boxstyle": "round", "facecolor": "white", "edgecolor": GREY}
            label = f"{name}: many symbols" if y else f"{name}: few clusters"
            axes.text(x, y, label, ha="center", va="center", size=9.5, bbox=box)
        for source in "XY":
            _draw_arrow(axes, f"${source}$", f"$T_{source}$", "-|>", GREY, gap=11)
        for tail, head in relevance_edges:
            _draw_arrow(
                axes, tail, head, "<|-|>", colour, gap=45 if len(relevance_edges) == 1 else 27
            )
        axes.set(xlim=(-0.9, 2.6), ylim=(-0.25, 1.25))
        axes.set_title(title, color=colour, size=11)
        axes.set_axis_off()
    return figure


def _draw_arrow(axes: Axes, tail: str, head: str, style: str, colour: str, gap: float) -> None:
    arrow_style = {
        "arrowstyle": style,
        "color": colour,
        "linewidth": 1.6,
        "shrinkA": gap,
        "shrinkB": gap,
    }
    axes.annotate("", NODE_POSITIONS[head], NODE_POSITIONS[tail], arrowprops=arrow_style)
