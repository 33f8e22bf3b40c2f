"""A summary in words."""

from math import floor, log10
from typing import Any

from gsib.analysis.pilot import TARGET_FRACTION
from gsib.analysis.scoring import SIGNIFICANCE_LEVEL
from gsib.analysis.summary import Summary
from gsib.messages import format_option
from gsib.planning.plan import format_approximate

MIN_POWERFUL_GROUP_COUNT = 8


def format_findings(summary: Summary) -> list[str]:
    """Return the answer as sentences, the verdict first."""
    lines = [format_verdict(summary), *format_conditions(summary)]
    if summary["structure_found"]:
        x_stability, y_stability = summary["stability"]
        lines += [
            _format_method(summary, "simultaneous"),
            _format_method(summary, "independent"),
            format_comparison(summary),
            f"Agreement between folds (adjusted Rand index): {x_stability:z.2f} for the clusters "
            f"of X, {y_stability:z.2f} for those of Y.",
            format_data_advice(summary),
            *_format_collisions(summary),
        ]
    return [*lines, format_holdout(summary)]


def format_estimate(score: dict[str, Any], key: str = "held_out") -> str:
    """Format a value to the digits that its interval supports, with the interval if held out."""
    low, high = score["interval"]
    digits = min(max(1 - floor(log10(high - low)), 2), 8) if high - low > 1e-12 else 3
    value = f"{score[key]:z.{digits}f} nats"
    if key == "in_sample":
        return value
    return f"{value} (95% interval {low:z.{digits}f} to {high:z.{digits}f})"


def _get_noun(summary: Summary) -> str:
    return "rows" if summary["features"] or summary["too_few_blocks"] else "counts"


def format_verdict(summary: Summary) -> str:
    """Return the first sentence of the answer."""
    k, m = summary["clusters"]
    condition = f"if the {_get_noun(summary)} are independent observations"
    if summary["finding"] == "none":
        if min(summary["max_clusters_tried"]) == 1:
            return "No structure found: one cluster on a side can keep no information."
        return "No structure found: no clusters generalize to held-out data, at the 1% level."
    if summary["finding"] == "inconclusive":
        if summary["whole_table_p_value"] is not None:
            dependence_text = "X and Y are dependent, but no clusters generalize to held-out data"
        else:
            information = summary["simultaneous"]["held_out"]
            dependence_text = (
                f"X and Y are dependent, and {k} × {m} clusters keep {information:.3g} nats"
            )
        if summary["assume_independent"]:
            return f"Inconclusive: {dependence_text}."
        return (
            f"Inconclusive: {condition} ({format_option('independent', True)}), {dependence_text}."
        )
    if summary["max_clusters"] is None:
        origin = "as given"
    elif summary["capped_by_samples"]:
        origin = "the most that this sample size can score"
    elif any(
        count == summary["max_clusters"] and (summary["features"] or count < size)
        for count, size in zip((k, m), summary["shape"], strict=True)
    ):
        origin = f"the most tried ({format_option('max_clusters')} allows more)"
    else:
        origin = "chosen from the data"
    if summary["held_out_by"] == "cells":
        origin += f", {condition} or come in independent bursts"
    prefix = "Structure found" if summary["finding"] == "groups" else "X and Y are dependent"
    return f"{prefix}: {k} × {m} clusters, {origin}."


def format_conditions(summary: Summary) -> list[str]:
    """Return the sentences that qualify the verdict."""
    if summary["finding"] == "none":
        return _format_upper_limit(summary) if min(summary["max_clusters_tried"]) > 1 else []
    independent, group = format_option("independent", True), format_option("group")
    lines = []
    if summary["too_few_blocks"]:
        lines.append(
            "Neighbouring rows are similar, which leaves too few independent blocks for an "
            f"interval. Pass {independent} if the rows are independent and only sorted, or {group} "
            "if they come from several subjects or sessions."
        )
    elif summary["finding"] == "inconclusive" and summary["whole_table_p_value"] is None:
        lines.append(
            "The pattern may rest on single cells, as it would if observations were repeated or "
            f"came in bursts. Pass {independent} if they do not, or give a list with {group}."
        )
    elif summary["finding"] == "inconclusive":
        lines.append("More independent observations may reveal clusters.")
    if summary["finding"] == "dependence":
        lines.append("The link may rest on single symbols: the test for groups did not pass.")
    if summary["if_independent"]:
        lines.append(
            "The counts are overdispersed, so each is scored without its own cell. With "
            f"{independent} these clusters keep {format_estimate(summary['if_independent'])}. "
            "Analyze a time series as a list, since a table of one can show groups by chance."
        )
    return lines


def _format_upper_limit(summary: Summary) -> list[str]:
    k, m = summary["max_clusters_tried"]
    lines = [
        f"The data rule out {k} × {m} clusters that keep more than "
        f"{summary['max_information']:.2g} nats (95% upper limit)."
    ]
    if summary["whole_table_p_value"] <= SIGNIFICANCE_LEVEL:
        lines.append(
            "A plain test, which takes each observation as a separate draw, does show dependence "
            f"(p ≤ {max(summary['whole_table_p_value'], 1e-9):.1g})."
        )
    if summary["held_out_by"] == "groups" and summary["held_out_units"] < MIN_POWERFUL_GROUP_COUNT:
        lines.append("With so few groups, only a pattern that barely varies between them can pass.")
    lines.append(f"A link between different rows of a list needs {format_option('lag')}.")
    return lines


def _format_method(summary: Summary, method: str) -> str:
    score = summary[method]
    held_out = format_estimate(score)
    if summary["too_few_blocks"]:
        held_out = f"about {score['held_out']:.2g} nats"
    return (
        f"{method.capitalize()} compression keeps {held_out} on held-out {_get_noun(summary)}; "
        f"in sample, {format_estimate(score, 'in_sample')}."
    )


def format_comparison(summary: Summary) -> str:
    """Return the sentence that compares the two methods."""
    if summary["winner"] is None:
        return f"The held-out {_get_noun(summary)} cannot tell the two methods apart."
    direction = "more" if summary["winner"] == "simultaneous" else "less"
    difference = format_estimate(summary["advantage"])
    return f"Simultaneous compression keeps {direction}: the difference is {difference}."


def format_data_advice(summary: Summary) -> str:
    """Return whether more data would help, and how many observations the clusters need."""
    recommendation = {
        "yes": "More data would help",
        "no": "More data would add little"
        + ("" if summary["max_clusters"] else " at these counts"),
        "unclear": "More data may add information or reveal finer clusters",
    }[summary["more_data"]]
    if summary["last_doubling"]:
        recommendation += f": the last doubling gained {format_estimate(summary['last_doubling'])}"
    sizes = summary["samples_to_find"] or {}
    target_text = f"to keep {TARGET_FRACTION:.0%} of what such clusters can hold"
    if sizes.get("samples"):
        samples, low, high = (format_approximate(sizes[key]) for key in ("samples", "low", "high"))
        recommendation += f". It takes N ≈ {samples} (likely range {low} to {high}) {target_text}"
        return f"{recommendation}; you have {summary['samples']:,}."
    if sizes.get("low"):
        min_size = format_approximate(sizes["low"])
        return f"{recommendation}. It probably takes at least N = {min_size} {target_text}."
    return f"{recommendation}. These data cannot tell what N it takes {target_text}."


def _format_collisions(summary: Summary) -> list[str]:
    x, y = (
        format_approximate(size) if size else f"over {format_approximate(summary['samples'])}"
        for size in summary["collision_alphabet_sizes"]
    )
    sizes = f"The collision alphabet sizes are {x} for X and {y} for Y"
    if summary["predicted_sample_ratio"] is None:
        return [f"{sizes}: values do not recur, so the paper's law for symbols gives no figure."]
    return [
        f"{sizes}. By the paper's law, the plug-in loss of independent compression then needs "
        f"about {format_approximate(summary['predicted_sample_ratio'])} times the samples."
    ]


def format_holdout(summary: Summary) -> str:
    """Return the sentence that says how the data were divided into folds."""
    unit = {
        "counts": "at random",
        "cells": "at random",
        "stretches": "by contiguous segments of the list",
        "groups": f"by whole groups ({summary['held_out_units']})",
    }[summary["held_out_by"]]
    text = f"Held out: all {summary['samples']:,} {_get_noun(summary)}, in {summary['folds']} folds"
    if summary["effective_samples"] > summary["samples"] / 2:
        return f"{text}, {unit}."
    effective_size = format_approximate(summary["effective_samples"])
    return f"{text}, {unit}. The effective sample size is about {effective_size}."
