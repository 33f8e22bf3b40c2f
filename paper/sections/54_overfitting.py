# %%
from report.toolkit import load_config, table

SPARSE_SAMPLES_PER_SYMBOL = 4
MIN_EXCESS_TO_BIAS_RATIO = 10  # for the in-sample information to be called misleading

settings = load_config()["overfitting"]
alphabet_size = settings["planted"]["size"]
rows = table("overfitting")
planted = rows[rows.family == "planted"]
sparse_size = min(planted.n, key=lambda n: abs(n - SPARSE_SAMPLES_PER_SYMBOL * alphabet_size))
sparse = planted[planted.n == sparse_size].set_index("arm")
simultaneous = sparse.loc["simultaneous"]
independent = sparse.loc["independent"]
noise = rows.query("family == 'independent' and arm == 'simultaneous'").sort_values("n").iloc[-1]
min_excess = simultaneous.excess - 2 * simultaneous.excess_se
is_misleading = min_excess > MIN_EXCESS_TO_BIAS_RATIO * abs(simultaneous.fixed_bias)

# %% [markdown]
r"""
# Overfitting

Martini and Nemenman derive their bounds for fixed mappings, and say that they hold for all mappings, "not just the mappings that minimize
their respective loss functions". But a fit selects its mapping by the sample. We measure the *excess* of fits at $\beta = \infty$:
their in-sample minus their population information.

On a planted table with {{ format_number(alphabet_size) }} symbols a side and $N$ = {{ format_number(sparse_size) }}, GSIB's excess is
{{ pm(simultaneous.excess, simultaneous.excess_se) }} nats, where fixed encoders have a bias of {{ format_number(simultaneous.fixed_bias, 2) }}.
For one GIB these are {{ pm(independent.excess, independent.excess_se) }} and {{ format_number(independent.fixed_bias, 2) }}.
{% if is_misleading -%}
So the small bias of GSIB's loss does not protect a fit to sparse data.
{%- endif %}

The paper's bound on $I(T_X;T_Y)$, Eq. 31, does not depend on the alphabets, so we test it at $N = |X| = |Y|$, with independent
variables, $K = M = 2$ and $\delta = {{ settings.delta }}$.

{{ figure("bound_breaks", ("Fitted encoders violate Eq. 31 when both the sample and the alphabets are large." if verdict("M6") == "qualified"
else "GSIB's excess is compared with Eq. 31.") ~ " A point above the dashed line is a violation.") }}

At $N$ = {{ format_number(noise.n) }} the excess is {{ pm(noise.excess, noise.excess_se) }} nats, and Eq. 31
allows {{ format_number(noise.bound_paper) }} ({{ ref("bound_breaks") }}). Of {{ noise.replicates }} samples,
{{ noise.past_paper }} exceed the bound with fitted encoders and {{ noise.fixed_past_paper }} with fixed ones.
{% if verdict("M6") == "qualified" -%}
**The bound holds for encoders fixed in advance, and not for fitted ones** ({{ claim("M6") }}).
{% endif -%}
Our [bound over all hard encoders](#a-bound-for-fixed-encoders) is exceeded in {{ rows.past_all_hard.sum() }} of
{{ format_number(rows.replicates.sum()) }} fits, and is below the trivial $\ln K$ in {{ (rows.bound_all_hard < rows.ln_clusters).sum() }} of
{{ rows | length }} configurations. In practice, score fitted encoders on held-out samples, for which they are fixed.
"""
