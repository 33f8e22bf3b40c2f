import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import LEADING_ORDER_STYLE, SAMPLE_SIZE_LABEL
from fitted.plot_styles import add_method_legend, plot_learning_curves
from gsib.plots.palette import GREY
from gsib.plots.style import panels

TASK_LABELS = {
    "estimate": "RMS error of the loss (nats)",
    "fit": "fraction of the attainable\ninformation",
}


def draw(joints_curves: pd.DataFrame, joints_needed: pd.DataFrame) -> Figure:
    names = joints_needed.joint.unique()
    figure, grid = panels(len(names), 2, height=0.5 + 1.9 * len(names), squeeze=False)
    for row, name in zip(grid, names, strict=True):
        for axes, (task, label) in zip(row, TASK_LABELS.items(), strict=True):
            condition = "joint == @name and task == @task"
            plot_learning_curves(axes, joints_curves.query(condition), "value")
            for target in joints_needed.query(condition).target:
                axes.axhline(target, color=GREY, **LEADING_ORDER_STYLE)
            axes.set(title=f"{name}: to {task}", xlabel=SAMPLE_SIZE_LABEL, ylabel=label)
        row[0].set_yscale("log")
    add_method_legend(figure, joints_curves.arm, {"target": LEADING_ORDER_STYLE | {"color": GREY}})
    return figure
