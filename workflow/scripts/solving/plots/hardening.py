import pandas as pd
from matplotlib.figure import Figure

from gsib.plots.palette import INDEPENDENT, SIMULTANEOUS
from gsib.plots.style import panels


def draw(hardening: pd.DataFrame, hardening_encoders: pd.DataFrame) -> Figure:
    middle_alpha = hardening.alpha[(hardening.alpha - 0.5).abs().idxmin()]
    plotted_alphas = sorted({1, middle_alpha, hardening.alpha.min()}, reverse=True)
    widths = [1] * len(plotted_alphas) + [2.6]
    figure, (*images, curve) = panels(1, len(widths), height=2.5, width_ratios=widths)
    for axes, alpha in zip(images, plotted_alphas, strict=True):
        cells = hardening_encoders[hardening_encoders.alpha == alpha]
        encoder = cells.pivot(index="symbol", columns="cluster", values="probability")
        image = axes.pcolormesh(
            encoder.columns, encoder.index, encoder, vmin=0, vmax=1, cmap="Blues", edgecolors="face"
        )
        axes.set(title=f"α = {alpha:g}", xlabel="cluster $t_X$", xticks=encoder.columns, yticks=[])
    images[0].set_ylabel("symbol $x$")
    figure.colorbar(image, ax=images, label="$p(t_X|x)$")
    for symmetric, name, colour in ((False, "GIB", INDEPENDENT), (True, "GSIB", SIMULTANEOUS)):
        rows = hardening[hardening.symmetric == symmetric]
        curve.plot(rows.alpha, rows.noise, "o-", color=colour, label=name)
    curve.set(xlabel="α", ylabel="$H(T|X)$ (nats)")
    curve.legend()
    return figure
