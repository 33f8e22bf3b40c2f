# %%
from math import isinf

import pandas as pd

from common.formats import format_ratio
from report.toolkit import load_config, table

METHOD_LABELS = {"independent": "two Gaussian IBs", "pls": "PLS", "pca": "PCA"}
CASE_LABELS = {"equal variances": "equal variances", "loud signal": "high-variance signal"}
SOLVER_TOLERANCE = 1e-4
EQUALITY_TOLERANCE = 0.01

settings = load_config()["linear"]
gain = table("linear_gain")
thresholds = table("linear_thresholds").set_index("arm")


def format_gain(row):
    """Omit an interval around 1 that only reflects the solver's tolerance."""
    is_one = 1 - SOLVER_TOLERANCE < row.ratio_low <= row.ratio_high < 1 + SOLVER_TOLERANCE
    return "1" if is_one else format_ratio(row)


ratios = pd.DataFrame(
    {"case": CASE_LABELS[case], "$p$": dimension}
    | {METHOD_LABELS[row.rival]: format_gain(row) for _, row in rows.iterrows()}
    for (case, dimension), rows in gain.groupby(["case", "symbols"])
)
bottleneck_ratios = gain.query("rival == 'independent' and bound == 'none'").ratio
equals_cca = len(bottleneck_ratios) > 0 and (abs(bottleneck_ratios - 1) < EQUALITY_TOLERANCE).all()
pca = gain.query("rival == 'pca' and symbols == symbols.max()").set_index("case")
pca_never_converges = pca.loc["equal variances"].bound == "lower" and isinf(
    pca.loc["equal variances"].n_rival_high
)

# %% [markdown]
r"""
# Gaussian variables and linear encoders

@martini2024 suggest that their result holds beyond the bottleneck. Each of their three classes has a linear member:
principal component analysis (PCA) is *unsupervised*, the Gaussian IB of each side [@chechik2005] is *independent*, and
canonical correlation analysis (CCA) and partial least squares (PLS) are *simultaneous*. Like GSIB, CCA maximises the
information between the two projections.

$X$ has $p$ dimensions and $Y$ has $q = {{ settings.aspect if settings.aspect > 1 else "" }}p$. One pair of directions has
correlation $\rho$ = {{ settings.correlation }}, and the rest is unit-variance noise. That pair has either unit variance too, or
a *high-variance signal* added to the noise. The table gives each method's sample complexity for retaining
{{ format_percent(settings.needed.target) }} of $I(X;Y)$, relative to CCA's, with 95% intervals from {{ settings.needed.replicates }} replicates.

{{ format_markdown_table(ratios) }}

{% if equals_cca -%}
**Here simultaneous compression saves nothing.** The Gaussian IB solves the same eigenvalue problem as CCA. Its decoder is
linear, with no more parameters than the other side's encoder.
{% endif -%}
{% if pca_never_converges -%}
With equal variances PCA reaches the target at no $N$ tried: a gain of supervision, as @abdelaleem2023linear report.
{% endif -%}
{% if pca.ratio_high["loud signal"] < 1 -%}
With a high-variance signal PCA needs fewer samples than CCA, which discards the variances.
{% endif %}

## Detection thresholds

In high dimensions each method finds nothing below a threshold in $N$. Above it the *overlap*, the squared correlation between
the estimated and the true projection of $X$, has a closed form in $a = p/N$ and $b = q/N$, which vanishes at the threshold.

- **PCA**, for a signal of variance $\theta = \rho/(1-\rho)$: the squared cosine to the true direction is
  $(1 - a/\theta^2)/(1 + a/\theta)$ [@baik2005].
- **CCA** and the Gaussian IB: $g/[g + a(1-\rho^2)(b + \rho^2(1-b))]$, with $g = \rho^4(1-a)(1-b) - ab$ [@bykhovskaya2023].
- **PLS**, for equal variances: $-(1+bw)(1+abw)\,w z'(w)/[(1+2abw)\,z(w)]$, where $w$ solves $\rho^2 w (1+abw) = 1$. The minimum of
  $z(w) = (1+aw)(1+bw)(1+abw)/w$ is the spectral edge of the noise, a product of two Wishart matrices. For weak correlation the
  threshold tends to $\sqrt{pq}/\rho^2$, here {{ format_percent(thresholds.weak_limit["pls"]) }} of its exact value.

{{ figure("linear_thresholds", "Theory predicts no overlap below each method's threshold. Lines are the high-dimensional limit, and
points are simulations, with standard errors.") }}

At $p$ = {{ format_number(thresholds.p.max()) }} the measured $N$ for an overlap of ½, divided by the predicted one, is
{{ format_ratio(thresholds.loc["pca"]) }} for PCA, {{ format_ratio(thresholds.loc["pls"]) }} for PLS and
{{ format_ratio(thresholds.loc["independent"]) }} for CCA ({{ ref("linear_thresholds") }}).
"""
