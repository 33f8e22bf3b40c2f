# %%
from report.toolkit import load_config, table

required = table("joints_needed") if load_config()["joints"] else None

# %% [markdown]
r"""
{% if required is not none %}
# Your own distributions

Each file under `joints` in the config is taken as the population, with $\beta = \infty$. The *attainable information* is the largest
$I(T_X;T_Y)$ that either method finds in it. To *estimate*, we fix those encoders and measure the RMS error of each loss. To *fit*,
each method selects its encoders from a sample.

{% for _, row in required.iterrows() -%}
{% if row.task == "estimate" %}
**{{ escape_markdown(row.joint) }}** has {{ format_number(row.size_x) }} × {{ format_number(row.size_y) }} symbols, and {{ row.clusters }} clusters a side attain
{{ format_number(row.attainable) }} nats. To estimate the loss to {{ row.target }} nats,
{%- else -%}
To retain {{ format_percent(row.target) }} of the attainable information,
{%- endif %}
{% if row.bound == "unknown" -%}
the sample sizes tried do not determine the ratio.
{%- else -%}
two GIBs need {{ format_ratio(row) }} times as many samples as GSIB.
{%- endif %}
{% endfor %}

{{ figure("joints", "Each row compares the two methods on one of your distributions. The right panel is empty if the attainable
information is zero.") }}
{% endif %}
"""
