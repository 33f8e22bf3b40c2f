# %%
import pandas as pd

from common.formats import format_range, format_ratio
from report.toolkit import load_config, table

TABLE_COLUMNS = ["size_x", "size_y", "groups", "strength"]
METHOD_LABELS = {
    "propagation": "belief propagation",
    "simultaneous": "GSIB",
    "independent": "two GIBs",
}

settings = load_config()["limits"]
fits = table("limit_curves").query("arm != 'bayes'")
one_per_symbol = fits.query("n == size_x == size_y")
distances = table("limit_distances")
target = distances.target.max()
determined = distances.query("bound == 'none' and arm != 'bayes'")
lower_target_ranges = {
    lower_target: [
        f"{format_range(rows.ratio, 2)} for {METHOD_LABELS[method]}"
        for method, rows in target_rows.groupby("arm", sort=False)
    ]
    for lower_target, target_rows in determined[determined.target < target].groupby("target")
}
summary = pd.DataFrame(
    {
        "symbols": f"{size_x:,} × {size_y:,}",
        "$k$": int(class_count),
        "$s$": f"{strength:g}",
        "threshold": round(rows.threshold.iloc[0]),
        "oracle's $N$": round(rows.n_oracle.iloc[0]),
    }
    | {
        label: format_ratio(rows.set_index("arm").loc[method])
        for method, label in METHOD_LABELS.items()
    }
    for (size_x, size_y, class_count, strength), rows in distances[
        distances.target == target
    ].groupby(TABLE_COLUMNS, sort=False)
)

# %% [markdown]
r"""
# The limits of fitting unconstrained encoders

In a planted table each side's symbols fall into $k$ equal latent classes. A fraction $s$ of the pairs, the *strength*, joins
matching classes, and the rest are independent. This bipartite block model [@decelle2011; @florescu2016] has three limits on large alphabets.

- **The threshold.** Local and spectral methods are expected to find nothing below $N = \sqrt{|X|\,|Y|}/s^2$ [@kesten1966; @decelle2011].
  With five classes or more, exhaustive search may do slightly better.
- **The oracle** labels each symbol given the other side's classes. A symbol with $c$ expected counts has a Poisson count of mean
  $c\,(s + (1-s)/k)$ in its own class, and of mean $c\,(1-s)/k$ in each other. If the largest is correct with probability $a$, put
  $r = (a - 1/k)/(1 - 1/k)$; the labels retain the information of a planted table of strength $s\,r_X r_Y$. This bounds the accuracy, and
  not quite the information: one cluster for all unobserved symbols retains slightly more than a guess for each.
- **The density-evolution prediction** is what belief propagation reaches given the parameters, and is conjectured to be optimal among
  efficient methods. We use {{ settings.replicates }} populations of {{ format_number(settings.population) }} messages.

Each method fits {{ settings.replicates }} samples at each $N$, with one trial from the spectral start and unknown parameters
({{ ref("limits") }}). The table gives its sample complexity for {{ format_percent(target) }} over the predicted one, with 95% intervals.

{{ format_markdown_table(summary, [15, 5, 6, 10, 10, 20, 20, 20]) }}

{% for lower_target, ranges in lower_target_ranges.items() -%}
For a target of {{ format_percent(lower_target) }} the ratios are {{ format_list(ranges) }}.
{% endfor -%}
{% if (determined.ratio_high < 1).any() -%}
A ratio can fall below one, because the theory is asymptotic and guesses for the tied and unobserved symbols that a fit assigns to one cluster.
{%- endif %}

A pair is uninformative unless both its symbols were observed, so no method, however slow, retains more than
$(1 - e^{-N/|X|})(1 - e^{-N/|Y|})$ of the information.
{% if one_per_symbol | length -%}
At $N = |X| = |Y|$ that is {{ format_percent(one_per_symbol.seen.max()) }}; on our tables the oracle retains at most
{{ format_percent(one_per_symbol.oracle.max(), 1) }} there, and the best fit {{ format_percent(one_per_symbol.share.max(), 1) }}.
{% endif -%}
This assumes near-uniform marginals: a few symbols that carry most of the probability can be assigned from far fewer samples.
"""
