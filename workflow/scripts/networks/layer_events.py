"""Where, relative to the bifurcations, layers are closest to the IB curve and linear ones leave it.

`probes` has one row per task, layer and β. Its `position` is k + f for a β that lies a fraction f
of the way, in ln β, from bifurcation k to the next. Its `missed` is the relative gap.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from common.estimates import compute_binomial_interval
from common.job import Row
from networks.training_rules import ALTERNATIVE_FRACTION, EXCESS_GAP_TOLERANCE, WINDOW_FRACTION

TIE_TOLERANCE = 0.001  # relative gaps that differ by less are equal
MAX_RELATIVE_GAP = 0.9  # a layer that never has a smaller one has no optimal β
EXCESS_GAP_TOLERANCES = [EXCESS_GAP_TOLERANCE, 0.003, 0.01]  # bits
CONTROL_QUARTERS = {"midway": 2, "before": 3}  # of the interval between bifurcations, from 0
TASK_KEYS = ["kind", "task"]
LAYER_KEYS = [*TASK_KEYS, "features", "units"]


class Event(NamedTuple):
    event: str  # "nearest" or "leaves"
    tolerance: float
    kind: str
    task: int
    position: float
    weight: float  # the weights of a task sum to 1


def select_layers_with_optimum(probes: pd.DataFrame) -> pd.DataFrame:
    """Drop layers that are always far from the curve, or still approach it at the largest β."""

    def has_optimum(layer: pd.DataFrame) -> bool:
        optimal_positions = layer.position[layer.missed <= layer.missed.min() + TIE_TOLERANCE]
        is_approaching = optimal_positions.min() == layer.position.max()
        return layer.missed.min() < MAX_RELATIVE_GAP and not is_approaching

    return probes.groupby(LAYER_KEYS).filter(has_optimum)


def tabulate_contrasts(probes: pd.DataFrame) -> pd.DataFrame:
    """Run the sign test of T8 against each control quarter, over all tasks and per kind.

    A layer votes +1 if its minimum relative gap is smaller just after the bifurcations than in the
    control quarters, −1 if it is larger, and 0 for a tie. The sum of its layers decides a task.
    """
    layers = select_layers_with_optimum(probes)
    layers = layers.assign(quarter=layers.position % 1 // WINDOW_FRACTION)
    min_gaps = layers.groupby([*LAYER_KEYS, "quarter"]).missed.min().unstack()
    min_gaps = min_gaps.reindex(columns=range(4))
    rows = []
    for control, quarter in CONTROL_QUARTERS.items():
        advantage = min_gaps[quarter] - min_gaps[0]
        votes = (
            np.sign(advantage).where(advantage.abs() > TIE_TOLERANCE, 0).reset_index(name="vote")
        )
        subsets = {"all": votes} | {
            kind: votes[votes.kind == kind] for kind in probes.kind.unique()
        }
        for subset_name, subset in subsets.items():
            outcomes = subset.groupby(TASK_KEYS).vote.sum()
            summary = summarize_fraction((outcomes > 0).sum(), (outcomes != 0).sum())
            rows.append(
                {"control": control, "among": subset_name, "tied_layers": (subset.vote == 0).mean()}
                | summary
                | compute_power(
                    summary["tasks"], null=0.5, refutation_threshold=ALTERNATIVE_FRACTION
                )
            )
    return pd.DataFrame(rows)


def find_nearest_positions(probes: pd.DataFrame) -> Iterator[Event]:
    """Yield the β of each layer's minimum relative gap; tied β split the layer's weight."""
    for (kind, task), rows in select_layers_with_optimum(probes).groupby(TASK_KEYS):
        layers = rows.groupby(LAYER_KEYS)
        for _, layer in layers:
            positions = layer.position[layer.missed <= layer.missed.min() + TIE_TOLERANCE]
            weight = 1 / len(layers) / len(positions)
            for position in positions:
                yield Event("nearest", np.nan, kind, task, position, weight)


def compute_linear_excess(probes: pd.DataFrame) -> pd.DataFrame:
    """Return the gap of the widest linear layer minus that of the widest layer with features."""
    widest_probes = probes[probes.units == probes.units.max()].set_index([*TASK_KEYS, "position"])
    linear_probes = widest_probes[widest_probes.features == 0]
    control_probes = widest_probes[widest_probes.features == widest_probes.features.max()]
    return (
        linear_probes[["units"]]
        .assign(excess=linear_probes.gap - control_probes.gap)
        .sort_index()
        .reset_index()
    )


def find_departures(excess: pd.DataFrame) -> Iterator[Event]:
    """Yield, per task and tolerance, the first β from which `excess` stays above the tolerance."""
    for (kind, task), rows in excess.groupby(TASK_KEYS):
        suffix_minimum = rows.excess[::-1].cummin()[::-1]
        for tolerance in EXCESS_GAP_TOLERANCES:
            for position in rows.position[suffix_minimum > tolerance].head(1):
                yield Event("leaves", tolerance, kind, task, position, 1.0)


def summarize_fraction(success_count: float, task_count: int) -> Row:
    """Return the fraction with its 95% interval, in which each task is one trial."""
    low, high = compute_binomial_interval(success_count, task_count)
    fraction = success_count / task_count if task_count else np.nan
    return {"tasks": task_count, "share": fraction, "share_low": low, "share_high": high}


def compute_power(task_count: int, null: float, refutation_threshold: float) -> Row:
    """Return the probabilities of confirming at `ALTERNATIVE_FRACTION` and of refuting at `null`.

    An interval above ½ confirms.
    One that reaches `null` and is below `refutation_threshold` refutes.
    """
    counts = np.arange(task_count + 1)
    lows, highs = np.transpose(
        [compute_binomial_interval(count, task_count) for count in counts.tolist()]
    )
    confirming_counts = counts[lows > 0.5]
    refuting_counts = counts[(highs < refutation_threshold) & (lows <= null)]
    return {
        "power_to_confirm": stats.binom.pmf(
            confirming_counts, task_count, ALTERNATIVE_FRACTION
        ).sum(),
        "power_to_refute": stats.binom.pmf(refuting_counts, task_count, null).sum(),
    }


def tabulate_positions(events: pd.DataFrame) -> pd.DataFrame:
    """Return the fraction of each event that lies just after a bifurcation, per subset of tasks.

    The subset `later` holds the events beyond the second bifurcation. The `nearest` events and the
    `unstaged` subsets serve the original rules of T8 and T10.
    """
    is_later = events.position > 2
    is_unstaged = events.kind != "staged"
    subsets = {
        "all": events,
        "later": events[is_later],
        "unstaged": events[is_unstaged],
        "unstaged later": events[is_unstaged & is_later],
    }
    cases = [("nearest", np.nan, subsets["all"].query("event == 'nearest'"), "all")]
    cases += [
        ("leaves", tolerance, subset[subset.tolerance == tolerance], subset_name)
        for tolerance in EXCESS_GAP_TOLERANCES
        for subset_name, subset in subsets.items()
    ]
    rows = []
    for event, tolerance, subset, subset_name in cases:
        task_count = len(subset.groupby(TASK_KEYS))
        success_count = round(subset.weight[subset.position % 1 < WINDOW_FRACTION].sum(), 9)
        row = {"event": event, "tolerance": tolerance, "among": subset_name}
        row |= summarize_fraction(success_count, task_count)
        if event == "leaves":  # fractional weights have no binomial distribution
            row |= compute_power(task_count, null=WINDOW_FRACTION, refutation_threshold=0.5)
        rows.append(row)
    return pd.DataFrame(rows)
