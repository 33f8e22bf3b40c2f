import pandas as pd
from matplotlib.figure import Figure

from gsib.plots.style import panels, plot_error_bars
from networks.plot_styles import (
    DISTORTION_LABEL,
    RATE_LABEL,
    TRAINING_STYLES,
    format_log_axis,
    plot_ib_curve,
)

PLOTTED_TRAININGS = ["cross_entropy", "deterministic", "layerwise", "bottleneck"]
LINEAR_THRESHOLD = 1e-3  # bits


def draw(
    trained_gaps: pd.DataFrame, network_limit: pd.DataFrame, network_shown: pd.DataFrame
) -> Figure:
    figure, (plane_axes, gap_axes) = panels(1, 2, height=3.2)
    population = trained_gaps[trained_gaps.n.isna()].replace(
        {"training": {"rounded": "deterministic"}}
    )
    population = population.loc[
        population.groupby(["training", "beta"]).gap.idxmin()
    ]  # the better of those two
    population = population[population.training.isin(PLOTTED_TRAININGS)]
    plot_ib_curve(plane_axes, network_limit)
    for name in PLOTTED_TRAININGS:
        rows = population[population.training == name]
        line_style = TRAINING_STYLES[name]
        marker_style = line_style.to_keywords(
            linestyle="none", xerr=rows.complexity_se, ms=4.5, clip_on=False
        )
        plot_error_bars(
            plane_axes, rows.complexity, rows.distortion, rows.distortion_se, **marker_style
        )
        plot_error_bars(
            gap_axes, rows.beta, rows.gap, rows.gap_se, **line_style.to_keywords(label=None)
        )
    for row in population[population.training == "bottleneck"].itertuples():
        style = {
            "textcoords": "offset points",
            "size": 7,
            "color": TRAINING_STYLES["bottleneck"].color,
        }
        text = rf"$\beta$ = {row.beta:g}" if row.beta == population.beta.min() else f"{row.beta:g}"
        plane_axes.annotate(text, (row.complexity, row.distortion), (3, 9), **style)

    n = network_shown.n.iloc[0]
    rows = trained_gaps[(trained_gaps.n == n) & (trained_gaps.training == "bottleneck")]
    label = f"bottleneck, from {n:,} samples"
    sample_style = TRAINING_STYLES["bottleneck"].to_keywords(
        label=label, linestyle=":", mfc="white"
    )
    plot_error_bars(gap_axes, rows.beta, rows.gap, rows.gap_se, **sample_style)

    max_rate = max(1.08 * population.complexity.max(), 1)
    plane_axes.set(xlim=(0, max_rate), ylim=(0, None), xlabel=RATE_LABEL, ylabel=DISTORTION_LABEL)
    plane_axes.set_title("(a) The last hidden layer")
    format_log_axis(gap_axes, population.beta)
    gap_axes.set_yscale("symlog", linthresh=LINEAR_THRESHOLD, linscale=0.5)
    gap_axes.yaxis.set_major_formatter("{x:g}")
    gap_axes.set(
        ylim=(0, None), xlabel=r"$\beta$", ylabel="gap (bits)", title="(b) Its gap to the IB curve"
    )
    figure.legend(loc="outside lower center", ncols=3)
    return figure
