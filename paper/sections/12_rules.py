# %%
import pandas as pd

from report.toolkit import claim, escape_markdown, table

claims = table("claims")
deviations = table("deviations")
recorded_notes = (" (" + deviations.source + ")").where(deviations.source != "this run", "")
deviation_table = pd.DataFrame(
    {
        "id": deviations.id.map(claim),
        "original rule": deviations.original_rule.map(escape_markdown),
        "change": deviations.change.map(escape_markdown),
        "original verdict": deviations.original_verdict + recorded_notes,
        "verdict": deviations.verdict,
    }
)
changed_ids = deviations.id[deviations.original_verdict != deviations.verdict]

# %% [markdown]
r"""
# The rules

These rules make the papers' wording precise. A *cell* is one configuration of a study's grid, and a *replicate* is
one simulated sample of it.

{% for row in claims.itertuples() %}
[**{{ claim(row.id) }}.**]{#rule-{{ row.id | lower }}} {{ escape_markdown(row.rule) }}
{% endfor %}

## Deviations from the original rules

These rules changed after we had seen results. The original verdict is computed from this run's tables where they
allow it, and is otherwise the one recorded at the named commit ({{ format_table_links(["deviations"]) }}). The two
verdicts differ for {{ format_list(changed_ids) }}. The rules of M18, M20 and T11 to T14 have not
changed, but were written after results in their tables had been seen.

::: stacked
{{ format_markdown_table(deviation_table, [6, 31, 33, 16, 14]) }}
:::
"""
