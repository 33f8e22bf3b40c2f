import pandas as pd
from matplotlib.figure import Figure

from gsib.plots.style import panels, plot_error_bars
from networks.plot_styles import TRAINING_STYLES, format_log_axis


def draw(trained_benefit: pd.DataFrame) -> Figure:
    figure, (loss_axes, benefit_axes) = panels(1, 2, height=2.8)
    baselines = dict(list(trained_benefit.groupby("rival")))
    reference_rows = baselines["input"]
    plot_error_bars(
        loss_axes,
        reference_rows.n,
        reference_rows.compressed,
        reference_rows.compressed_se,
        **TRAINING_STYLES["bottleneck"].to_keywords(),
    )
    for name in "cross_entropy", "ordinary", "input":
        rows = baselines[name]
        line_style = TRAINING_STYLES[name]
        plot_error_bars(
            loss_axes, rows.n, rows.rival_loss, rows.rival_loss_se, **line_style.to_keywords()
        )
        plot_error_bars(
            benefit_axes,
            rows.n,
            rows.benefit,
            rows.benefit_se,
            **line_style.to_keywords(label=None),
        )
    benefit_axes.axhline(0, color=TRAINING_STYLES["bottleneck"].color, lw=0.8)
    loss_axes.set(yscale="log", ylabel="excess log-loss (bits)", title="(a) Population log-loss")
    loss_axes.yaxis.set_major_formatter("{x:g}")
    benefit_axes.set(ylabel="log-loss saved (bits)", title="(b) Bottleneck against each baseline")
    for axes in loss_axes, benefit_axes:
        format_log_axis(axes, reference_rows.n)
        axes.set_xlabel("samples $n$")
    figure.legend(loc="outside lower center", ncols=4)
    return figure
