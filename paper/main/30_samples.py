# %%
from report.toolkit import table

THRESHOLD_MULTIPLE = 1.001  # allows for rounding N to an integer
NEGLIGIBLE_FRACTION = 0.05
NEAR_OPTIMAL_RATIO = 1.2

fits = table("limit_curves").query("arm != 'bayes'")
below_threshold = fits[fits.over_threshold <= THRESHOLD_MULTIPLE].sort_values("share")
distances = table("limit_distances").query("target == target.max()")
rule = distances.query("rule_of_thumb").sort_values("factor")
gsib_ratios, gib_ratios = (
    distances[distances.arm == method].dropna(subset="ratio").sort_values("ratio")
    for method in ("simultaneous", "independent")
)

# %% [markdown]
r"""
# How many samples any method needs

Could a better method fit unconstrained encoders from fewer samples? Our tables are stochastic block models, whose
[limits are known](#the-limits-of-fitting-unconstrained-encoders) [@decelle2011; @florescu2016]. On large alphabets, no known efficient method finds the classes below the Kesten–Stigum threshold,

$$N = \sqrt{|X|\,|Y|}\,/\,s^2.$$

Above it, density evolution predicts the conjectured optimum of such methods.

{{ figure("limits", ("On large alphabets, unconstrained encoders are learnt only above the predicted threshold."
if below_threshold.share.max() < NEGLIGIBLE_FRACTION else "Fitted encoders are compared with the limits for large alphabets.") ~ " (a) The
first table of (c); the oracle knows the other side's classes. (b) Belief propagation on every table. (c) Sample complexity over
the predicted one, for k classes. Bars are standard errors, and in (c) 95% intervals.") }}

{% if below_threshold | length -%}
At or below the threshold, the best method retains a fraction {{ pm(below_threshold.share.iloc[-1], below_threshold.share_se.iloc[-1]) }} of the information.
{% endif -%}
{% if gsib_ratios | length and gib_ratios | length -%}
On {{ format_count(gsib_ratios | length, "table") }} ({{ ref("limits") }}), the largest multiple of the predicted sample complexity is {{ format_ratio(gsib_ratios.iloc[-1]) }} for GSIB, and
{{ format_ratio(gib_ratios.iloc[-1]) }} for two GIBs.
{% if rule | length and (gsib_ratios.ratio_high < NEAR_OPTIMAL_RATIO).all() -%}
So at this target, efficient methods probably cannot gain much over GSIB.
{% endif -%}
{% endif -%}
{% if rule | length -%}
Belief propagation needs $N = c\,\max(|X|, |Y|)/s^2$, with $c$ from {{ format_ratio(rule.iloc[0], "factor") }} to {{ format_ratio(rule.iloc[-1], "factor") }}.
{%- endif %}

Martini and Nemenman are motivated by data with $N$ near the alphabet size. **If the symbols are about equally common, no method can then fit unconstrained encoders well**,
because over a third of the symbols are unobserved. Such data call for constrained encoders.
"""
