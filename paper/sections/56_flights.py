# %%
from report.toolkit import load_config, table

settings = load_config()["flights"]
errors = table("flights_errors")
learning = table("flights_learning")
full_fits = table("flights_limits")
median_size = errors.n.quantile(0.5, "lower")


def select_methods(rows, y_variable):
    by_method = rows[rows.against == y_variable].set_index("arm")
    return by_method.loc["simultaneous"], by_method.loc["independent"]


# %% [markdown]
r"""
# Unconstrained encoders on a real table

We take the {{ format_number(full_fits.flights.iloc[0]) }} flights that left New York in 2013 with a known aircraft, as recorded by the US Bureau of
Transportation Statistics [@wickham2021], with {{ settings.clusters }} clusters a side and $\beta = \infty$. To *estimate* the losses, we fix
GSIB's encoders for the full table and resample it {{ format_number(settings.resamples) }} times. To *fit*, we split the flights at random
{{ settings.splits }} times, fit to $N$ flights of one half with {{ format_count(settings.trials, "trial") }}, and score on the other half. The
intervals cover the choice of split, not variation between years.

{{ figure("flights_curves", "Estimating the loss (top) and fitting the encoders (bottom) are different tasks on real data too.
Dotted lines are fits to all flights, scored in sample.") }}

{% for y_variable in settings.against %}
{% set error, independent_error = select_methods(errors[errors.n == median_size], y_variable) -%}
{% set fit, independent_fit = select_methods(learning[learning.n == median_size], y_variable) -%}
{% set full, independent_full = select_methods(full_fits, y_variable) -%}
**Aircraft × {{ y_variable | replace("_", " ") }}.** At $N$ = {{ format_number(median_size) }} the RMS error of the loss is
{{ pm(error.rms_mc, error.rms_se) }} nats for GSIB and {{ pm(independent_error.rms_mc, independent_error.rms_se) }} for two
GIBs, and GSIB's lead in held-out $I(T_X;T_Y)$ is {{ format_interval(independent_fit, "simultaneous_lead", 3) }}. On all flights they retain
{{ pm(full.joint, full.joint_se) }} and {{ pm(independent_full.joint, independent_full.joint_se) }} nats of $I(T_X;T_Y)$, and
{{ pm(full.one_sided, full.one_sided_se) }} and {{ pm(independent_full.one_sided, independent_full.one_sided_se) }} of the GIBs' objective.
{% if full.joint - independent_full.joint > independent_fit.simultaneous_lead_high and full.joint > independent_full.joint -%}
The lead grows with the data ({{ ref("flights_curves") }}), which points to the objective rather than to sample efficiency.
{%- endif %}
{% endfor %}
"""
