# %%
from report.toolkit import load_config, table

slopes = table("gain_headline").query("encoders == 'fixed'").set_index("rival")
tolerance = load_config()["gain"]["fixed"]["tolerance"]
printed_iteration = table("trap_summary").query("method in ['plain_soft', 'plain_hard']")

# %% [markdown]
r"""
# The first paper's own argument

Martini and Nemenman fix the encoders, and derive the bias of each plug-in loss. It scales as $KM/N$ for GSIB, and as $(K|Y| + M|X|)/N$ for two GIBs.
The claim is {{ verdict("M10") }} ({{ claim("M10") }}; {{ ref("bias_by_alphabet") }}).

{{ figure("bias_by_alphabet", ("Only the two GIBs' plug-in bias grows with the alphabet." if verdict("M10") == "confirmed"
else "These are the plug-in biases of the two losses as the alphabets grow.") ~ " The encoders are fixed. The bias saturates once few symbols are observed twice. The leading order is
its term in 1/N, and the dashed line is the paper's bound.") }}

{% if slopes.exponent.notna().all() -%}
To estimate the loss within {{ tolerance }} nats, the ratio grows with the alphabet size with the exponent {{ format_interval(slopes.loc["independent"], "exponent", 2) }}, or
{{ format_interval(slopes.loc["best"], "exponent", 2) }} for the best estimator ({{ ref("gain") }}a).
{% endif -%}
{{ {"confirmed": "By the paper's own measure, the gain is qualitative",
"qualified": "The gain is qualitative, though not at every tolerance in this run",
"refuted": "On these alphabets the gain is not qualitative",
"inconclusive": "This run cannot tell whether the gain is qualitative"}[verdict("M14")] }} ({{ claim("M14") }}).
{% if verdict("M17") == "qualified" -%}
But a loss that is easier to estimate implies a fit from less data only for some encoders ({{ claim("M17") }}).
{%- endif %}

{% if verdict("M5") == "confirmed" -%}
The paper's error bounds hold for fixed encoders, for which we [prove another](#a-bound-for-fixed-encoders).
{% endif -%}
{% if verdict("M6") == "qualified" -%}
One fails for encoders fitted to very sparse data ({{ claim("M6") }}), so score a fit on held-out samples.
{% endif -%}
{% if printed_iteration | length and (printed_iteration.best + 2 * printed_iteration.best_se < 0.25).all() -%}
From a random start the paper's iteration seldom reaches the optimum ({{ ref("traps") }}), so we use our own search.
{%- endif %}
{% if verdict("M4") == verdict("M12") == "refuted" -%}
Two claims fail as printed, without affecting a conclusion ({{ claim("M4") }}, {{ claim("M12") }}).
{%- endif %}
"""
