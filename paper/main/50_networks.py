# %%
from report.toolkit import load_config, table

settings = load_config()["networks"]
sample_size = settings["shown"]["n"]
gaps = table("trained_gaps").query("training == 'bottleneck'").sort_values("gap")
population_gap = gaps[gaps.n.isna()].iloc[-1]
sample_gap = gaps[gaps.n == sample_size].iloc[-1]
contrasts = table("layer_contrasts").query("among == 'all'").set_index("control")

# %% [markdown]
r"""
# Networks on the IB curve

@tishby2015 describe a network's layer $T$ by its *rate* $R = I(X;T)$ and its *distortion* $D$, the information about the
label that it loses. They call for training that moves layers toward the *IB curve*, which minimizes $R/\beta + D$. We train small
networks of stochastic binary units on that loss, for a task small enough that every information is an exact sum. A layer's *gap*
is its excess loss over the curve's. The largest mean gap is {{ pm(population_gap.gap, population_gap.gap_se) }} bits after training on the population,
and {{ pm(sample_gap.gap, sample_gap.gap_se) }} from {{ format_number(sample_size) }} samples ({{ ref("information_plane") }}).

{{ figure("information_plane", "Trained networks are compared with the IB curve. (a) Each point is a last hidden layer at one β. The baselines are trained on cross-entropy, without
noise, or layer-wise. (b) The axis is linear below 0.001, and bars are standard errors.") }}

{{ {"confirmed": "Stochastic units can come closer than deterministic ones, as the authors expect",
"qualified": "Stochastic units come closer than deterministic ones only in part",
"refuted": "Stochastic units come no closer than deterministic ones",
"inconclusive": "This run cannot tell whether stochastic units come closer than deterministic ones"}[verdict("T7")] }} ({{ claim("T7") }}).
{{ {"confirmed": "Networks nearer the curve also generalize better",
"qualified": "Networks nearer the curve generalize better only in some comparisons",
"refuted": "On this task, however, networks nearer the curve generalize worse",
"inconclusive": "It is undecided whether networks nearer the curve generalize better"}[verdict("T11")] }}
({{ claim("T11") }}; {{ ref("generalization") }}).

As $\beta$ grows, the optimal encoder gains clusters at *bifurcations*. The conjecture that layers belong just after them
{{ "holds only in part" if verdict("T8") == "qualified" else "is " ~ verdict("T8") }} on {{ 4 * settings.layers.tasks }} random tasks, by a test that
replaced [our first](#deviations-from-the-original-rules) ({{ claim("T8") }}).
{% if verdict("T8") == "qualified" and contrasts.share_low["before"] <= 0.5 -%}
Layers do better there than midway between bifurcations, but not detectably better than just before one.
{% endif -%}
The claim that linear layers fail at them
{{ "holds only in part" if verdict("T10") == "qualified" else "is " ~ verdict("T10") }} ({{ claim("T10") }}).
"""
