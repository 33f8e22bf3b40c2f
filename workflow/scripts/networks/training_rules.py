"""Verdict rules for trained layers, T7 to T11, T14 and T15, in bits."""

import pandas as pd

from common.formats import format_count, format_number, format_percent, format_with_error
from common.verdicts import Tables, Verdict
from networks.evidence import MIN_SEED_COUNT, report_insufficient_data

MIN_BETA_COUNT = 3
MIN_TASK_COUNT = 10
MIN_COMPARISON_COUNT = 3
MIN_GAP_DIFFERENCE = 1e-4  # bits
MAX_TRAINING_GAP = 0.01  # bits; networks with a larger gap are too poorly trained to refute a claim
EQUIVALENCE_MARGIN = 0.01  # bits of log-loss
WINDOW_FRACTION = 0.25  # of the interval in ln β from one bifurcation to the next
ALTERNATIVE_FRACTION = 0.8  # of tasks; the effect size for which power is stated
MIN_LAYER_RATE = 0.1  # bits; a layer with a lower rate is trivial
EXCESS_GAP_TOLERANCE = 0.001  # bits; of a linear layer over a layer with features


def _refute_if_well_trained(gap: float, evidence: str) -> Verdict:
    if gap <= MAX_TRAINING_GAP:
        return Verdict("refuted", evidence)
    reason = f"But training ends {format_number(gap, 2)} bits from the IB curve"
    return Verdict("inconclusive", f"{evidence} {reason}, too far to refute the claim.")


def _get_largest_network_gap(tables: Tables) -> float:
    """Return the mean gap of the widest layer on the most features."""
    return tables["layer_gaps"].groupby(["features", "units"]).gap.mean().iloc[-1]


def evaluate_stochastic_layers(tables: Tables) -> Verdict:
    """Networks are trained on the population from at least 5 initializations, and a difference
    counts if it is over 3 standard errors and 10⁻⁴ bits. The claim is confirmed if at some β the
    stochastic layer is closer to the IB curve than the trained deterministic ones, and than the
    best deterministic encoder of any kind. It is qualified if the layer is closer than the trained
    ones only. It is refuted if the layer is clearly no closer than those at each of 3 or more
    values of β. Otherwise it is inconclusive, as is a refutation by networks that end over 0.01
    bits from the limit.
    """
    rows = tables["trained_advantage"]
    if rows.seeds.min() < MIN_SEED_COUNT:
        return report_insufficient_data(rows.seeds.min(), "initialization", MIN_SEED_COUNT)
    is_better_than_trained = rows.advantage > (3 * rows.advantage_se).clip(MIN_GAP_DIFFERENCE)
    is_better_than_optimum = rows.best_deterministic - rows.stochastic > (
        3 * rows.stochastic_se
    ).clip(MIN_GAP_DIFFERENCE)
    evidence = (
        "The stochastic layer is closer to the IB curve than the trained deterministic ones at "
        f"{is_better_than_trained.sum()} of {format_count(len(rows), 'value')} of β. It is closer "
        f"than the best deterministic encoder of any kind at {is_better_than_optimum.sum()} of "
        "them."
    )
    if (is_better_than_trained & is_better_than_optimum).any():
        return Verdict("confirmed", evidence)
    if is_better_than_trained.any():
        return Verdict("qualified", evidence)
    if (
        len(rows) >= MIN_BETA_COUNT
        and (rows.advantage + 3 * rows.advantage_se < MIN_GAP_DIFFERENCE).all()
    ):
        return _refute_if_well_trained(rows.stochastic.max(), evidence)
    return Verdict("inconclusive", evidence)


def _format_fraction(row: pd.Series) -> str:
    interval = f"{format_percent(row.share_low)} to {format_percent(row.share_high)}"
    return f"{format_percent(row.share)} (95% interval {interval})"


def evaluate_layer_positions(tables: Tables) -> Verdict:
    """Each layer's smallest relative gap in the quarter intervals just after the bifurcations is
    compared with that in a control: the third quarters (midway) or the last (just before). A
    difference under 0.1% is a tie. A task is won or lost by the majority of its untied layers, and
    we take the 95% interval of the fraction won, over at least 10 decided tasks. The claim is
    confirmed if it lies above ½ against both controls and under half of the layers tie. It is
    qualified if it lies above ½ against the midway control, and otherwise refuted if it lies below
    80% there. Otherwise it is inconclusive, as is a refutation by networks that end over 0.01 bits
    from the IB curve.
    """
    rows = tables["layer_contrasts"].query("among == 'all'").set_index("control")
    midway_row = rows.loc["midway"]
    before_row = rows.loc["before"]
    if midway_row.tasks < MIN_TASK_COUNT:
        return report_insufficient_data(midway_row.tasks, "decided task", MIN_TASK_COUNT)
    evidence = (
        f"Layers come closer to the IB curve just after a bifurcation than midway between two in "
        f"{_format_fraction(midway_row)} of {midway_row.tasks} decided tasks. Against the "
        "quarter just before one, they do so in "
        f"{_format_fraction(before_row)} of {before_row.tasks}. Against the midway control, "
        f"{format_percent(midway_row.tied_layers)} of the layers tie."
    )
    if (rows.share_low > 0.5).all() and (rows.tied_layers < 0.5).all():
        return Verdict("confirmed", evidence)
    if midway_row.share_low > 0.5:
        return Verdict("qualified", evidence)
    if midway_row.share_high < ALTERNATIVE_FRACTION:
        return _refute_if_well_trained(_get_largest_network_gap(tables), evidence)
    return Verdict("inconclusive", evidence)


def evaluate_compression_necessity(tables: Tables) -> Verdict:
    """The compressed network beats a baseline if its log-loss on the population is lower by 3
    standard errors, over at least 5 samples. The baseline is as good if it is clearly within 0.01
    bits, or better. The claim is confirmed if the compressed network beats the uncompressed input
    at some sample size, and at every such size beats an uncompressed network too. It is qualified
    if at one such size that network is as good. It is refuted if the input is as good at every
    size, down to one sample an input. Otherwise it is inconclusive, as is a refutation by networks
    that end over 0.01 bits from the IB curve.
    """
    rows = tables["trained_benefit"].set_index("n")
    if rows.seeds.min() < MIN_SEED_COUNT:
        return report_insufficient_data(rows.seeds.min(), "sample", MIN_SEED_COUNT)
    rows = rows.assign(
        beaten=rows.benefit > 3 * rows.benefit_se,
        as_good=rows.benefit + 3 * rows.benefit_se < EQUIVALENCE_MARGIN,
    )
    raw_input, network = rows[rows.rival == "input"], rows[rows.rival == "ordinary"]
    network = network[raw_input.beaten & (network.rival_kept > 0.99)]
    evidence = (
        "The compressed network predicts better than the uncompressed input at "
        f"{raw_input.beaten.sum()} of {format_count(len(raw_input), 'sample size')}."
    )
    if network.empty:
        if raw_input.as_good.all() and raw_input.samples_per_input.min() <= 1:
            return _refute_if_well_trained(tables["trained_advantage"].stochastic.max(), evidence)
        return Verdict("inconclusive", evidence)
    worst_row = network.loc[network.benefit.idxmin()]
    evidence += (
        f" It beats an uncompressed network at {network.beaten.sum()} of them, and that network is "
        f"as good or better at {network.as_good.sum()}. At n = {format_number(worst_row.name)}, "
        "their log-losses exceed the posterior's by "
        f"{format_with_error(worst_row.compressed, worst_row.compressed_se)} and "
        f"{format_with_error(worst_row.rival_loss, worst_row.rival_loss_se)} bits."
    )
    if network.as_good.any():
        return Verdict("qualified", evidence)
    return Verdict("confirmed" if network.beaten.all() else "inconclusive", evidence)


def evaluate_separability(tables: Tables) -> Verdict:
    """A linear layer leaves the IB curve where its gap exceeds, from then on, that of the same
    layer with features by 0.001 bits. We take the fraction of at least 10 tasks in which that is in
    the quarter interval just after a bifurcation, and its 95% interval. The claim is confirmed if
    the interval is above a half, also among the tasks that leave beyond the second bifurcation
    (before the first there is nothing to follow). It is qualified if the interval is above chance.
    It is refuted if the interval reaches down to chance and lies below a half. Otherwise it is
    inconclusive, as is a refutation by networks that end over 0.01 bits from the IB curve.
    """
    rows = tables["layer_placements"].query(
        "event == 'leaves' and tolerance == @EXCESS_GAP_TOLERANCE"
    )
    all_tasks, later_tasks = (
        rows[rows.among == subset_name].iloc[0] for subset_name in ("all", "later")
    )
    if all_tasks.tasks < MIN_TASK_COUNT:
        return report_insufficient_data(all_tasks.tasks, "usable task", MIN_TASK_COUNT)
    evidence = (
        f"A linear layer leaves the IB curve in {all_tasks.tasks} tasks, "
        f"{_format_fraction(all_tasks)} of them just "
        f"after a bifurcation; chance gives {format_percent(WINDOW_FRACTION)}."
    )
    if later_tasks.tasks:
        evidence += (
            f" Of the {later_tasks.tasks} in which it leaves beyond the second, the fraction is "
            f"{_format_fraction(later_tasks)}."
        )
    if all_tasks.share_low > 0.5 and later_tasks.share_low > 0.5:
        return Verdict("confirmed", evidence)
    if all_tasks.share_low > WINDOW_FRACTION:
        return Verdict("qualified", evidence)
    if all_tasks.share_high < 0.5:
        return _refute_if_well_trained(_get_largest_network_gap(tables), evidence)
    return Verdict("inconclusive", evidence)


def evaluate_generalization(tables: Tables) -> Verdict:
    """The bottleneck network is compared with two baselines, the same network trained on
    cross-entropy and an uncompressed one, at each sample size at which its mean gap is the smaller.
    It is better or worse if its population log-loss differs by 3 standard errors, over at least 5
    samples. The claim is confirmed if it is better in most comparisons and worse in none, and
    qualified if it is better in some. It is refuted if it is better in none and worse in most, of
    at least 3. Otherwise it is inconclusive, as is a refutation by networks that end over 0.01 bits
    from the IB curve.
    """
    rows = tables["trained_benefit"].query("rival in ['cross_entropy', 'ordinary']")
    if rows.seeds.min() < MIN_SEED_COUNT:
        return report_insufficient_data(rows.seeds.min(), "sample", MIN_SEED_COUNT)
    gaps = tables["trained_gaps"].groupby(["training", "n"]).gap.mean()
    rows = rows[[gaps["bottleneck", row.n] < gaps[row.rival, row.n] for row in rows.itertuples()]]
    if len(rows) < MIN_COMPARISON_COUNT:
        return report_insufficient_data(len(rows), "comparison", MIN_COMPARISON_COUNT)
    is_better = rows.benefit > 3 * rows.benefit_se
    is_worse = rows.benefit < -3 * rows.benefit_se
    evidence = (
        f"In {len(rows)} comparisons with a network that is further from the IB curve, the "
        f"bottleneck network predicts better in {is_better.sum()} and worse in {is_worse.sum()}."
    )
    if is_better.mean() > 0.5 and not is_worse.any():
        return Verdict("confirmed", evidence)
    if is_better.any():
        return Verdict("qualified", evidence)
    if is_worse.mean() > 0.5:
        return _refute_if_well_trained(tables["trained_advantage"].stochastic.max(), evidence)
    return Verdict("inconclusive", evidence)


def evaluate_depth_as_beta(tables: Tables) -> Verdict:
    """Data processing alone orders any network's layers, so we ask whether a stack can follow the
    IB curve as β decreases, each layer seeing only the one before. We take the layers after the
    first with a rate over 0.1 bits, trained on the population from at least 5 initializations. The
    claim is confirmed if there are at least 3 and each has a mean gap under 0.01 bits, qualified if
    some have, and refuted if none has. It is inconclusive with fewer, as is a refutation when
    end-to-end training also ends over 0.01 bits from the curve.
    """
    rows = tables["trained_gaps"].query("training == 'layerwise' and n.isna()")
    if rows.seeds.min() < MIN_SEED_COUNT:
        return report_insufficient_data(rows.seeds.min(), "initialization", MIN_SEED_COUNT)
    layers = rows[(rows.beta < rows.beta.max()) & (rows.complexity > MIN_LAYER_RATE)]
    if len(layers) < MIN_BETA_COUNT:
        return report_insufficient_data(len(layers), "non-trivial later layer", MIN_BETA_COUNT)
    is_close = layers.gap < MAX_TRAINING_GAP
    max_gap_row = layers.loc[layers.gap.idxmax()]
    evidence = (
        f"Of {len(layers)} later layers, {is_close.sum()} are within {MAX_TRAINING_GAP} bits of "
        "the "
        f"IB curve at their β. The largest gap is "
        f"{format_with_error(max_gap_row.gap, max_gap_row.gap_se)} bits."
    )
    if is_close.any():
        return Verdict("confirmed" if is_close.all() else "qualified", evidence)
    return _refute_if_well_trained(tables["trained_advantage"].stochastic.max(), evidence)


def evaluate_architecture(tables: Tables) -> Verdict:
    """There is no rule, since the paper gives no map from bifurcations to an architecture."""
    return Verdict("not tested", "No study searches over numbers of layers and connections.")
