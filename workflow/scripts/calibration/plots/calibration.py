import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gsib.plots.palette import INDEPENDENT, SIMULTANEOUS
from gsib.plots.style import panels, plot_error_bars

POOLED_LABELS = {"all": "all independent draws", "dependent": "all dependent counts"}
COVERAGE_COLORS = {"simultaneous": SIMULTANEOUS, "independent": INDEPENDENT, "difference": "0.4"}


def draw(calibration: pd.DataFrame, calibration_dependent: pd.DataFrame) -> Figure:
    dependent = calibration_dependent.replace({"level": {"all": "dependent"}})
    independent = calibration[calibration.by.isin(["all", "regime"])]
    rates = pd.concat([independent, dependent])
    positions = {
        level: index + 0.6 * (level in set(dependent.level))
        for index, level in enumerate(rates.level.unique())
    }
    figure, (coverage_axes, null_axes) = panels(1, 2, height=4.4, sharey=True, width_ratios=[3, 2])

    def plot_rates(axes: Axes, measure: str, offset: float, **style: str) -> None:
        rows = rates[rates.measure == measure]
        errors = [rows.share - rows.share_low, rows.share_high - rows.share]
        y = rows.level.map(positions) + offset
        plot_error_bars(axes, rows.share, y, None, xerr=errors, **style)
        for target in rows.target.unique():
            axes.axvline(target, color="black", linestyle="--", linewidth=0.7)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))

    for offset, (name, color) in zip((-0.25, 0, 0.25), COVERAGE_COLORS.items(), strict=True):
        plot_rates(coverage_axes, f"coverage_{name}", offset, color=color, label=name)
    plot_rates(null_axes, "false_structure", 0, color=SIMULTANEOUS)
    labels = [POOLED_LABELS.get(level, level) for level in positions]
    coverage_axes.set_yticks(list(positions.values()), labels)
    for label in coverage_axes.get_yticklabels():
        label.set_fontweight("bold" if label.get_text() in POOLED_LABELS.values() else "normal")
    coverage_axes.invert_yaxis()
    coverage_axes.set_xlabel("coverage of the 95% interval")
    null_axes.set_xlabel("false positive rate")
    figure.legend(loc="outside upper center", ncols=3)
    return figure
