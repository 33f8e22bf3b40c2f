import pandas as pd
from matplotlib.figure import Figure

from common.plot_styles import LEADING_ORDER_STYLE, SAMPLE_SIZE_LABEL, THEORY_STYLE
from fitted.plot_styles import METHOD_STYLES, add_method_legend, plot_learning_curves
from gsib.plots.style import panels, plot_error_bars


def draw(
    flights_errors: pd.DataFrame, flights_learning: pd.DataFrame, flights_limits: pd.DataFrame
) -> Figure:
    tables = flights_errors.groupby("against", sort=False)
    figure, grid = panels(2, len(tables), height=4.0, sharex=True, squeeze=False)
    for (error_axes, fit_axes), (y_variable, errors) in zip(grid.T, tables, strict=True):
        for method, rows in errors.groupby("arm"):
            plot_error_bars(error_axes, rows.n, rows.rms_mc, rows.rms_se, **METHOD_STYLES[method])
            error_axes.loglog(rows.n, rows.rms_theory, color=METHOD_STYLES[method]["color"])
        curves = flights_learning[flights_learning.against == y_variable]
        plot_learning_curves(fit_axes, curves, "held_out")
        for full_fit in flights_limits[flights_limits.against == y_variable].itertuples():
            colour = METHOD_STYLES[full_fit.arm]["color"]
            fit_axes.axhline(full_fit.joint, color=colour, **LEADING_ORDER_STYLE)
        shape = f"{errors.size_x.iloc[0]:,} × {errors.size_y.iloc[0]:,}"
        error_axes.set(title=f"aircraft × {y_variable.replace('_', ' ')}, {shape}")
        fit_axes.set(xlabel=SAMPLE_SIZE_LABEL)
    grid[0, 0].set(ylabel="fixed encoders:\nRMS error of the loss (nats)")
    grid[1, 0].set(ylabel="fitted encoders:\nheld-out $I(T_X;T_Y)$ (nats)")
    line_styles = {"theory": THEORY_STYLE, "all flights": LEADING_ORDER_STYLE}
    add_method_legend(figure, flights_learning.arm, line_styles)
    return figure
