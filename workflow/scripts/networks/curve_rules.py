"""Verdict rules for the IB curve and its estimates, T1 to T6, T12 and T13, in bits."""

import pandas as pd

from common.formats import format_count, format_number, format_percent, format_with_error
from common.verdicts import Tables, Verdict
from networks.evidence import MIN_SEED_COUNT, report_insufficient_data

ROUNDING_TOLERANCE = 1e-6  # bits; the tables hold seven digits
DATA_PROCESSING_TOLERANCE = 1e-9  # bits
MIN_CHORD_RATE = 0.005  # bits
SLOPE_RELATIVE_TOLERANCE = 0.001
BETA_RELATIVE_TOLERANCE = 1e-4  # the precision of a critical β
MIN_CASE_COUNT = 10  # exact checks, before passing all of them confirms a claim
MIN_SWEEP_SPAN = 4  # the factor that a sweep must cover
MIN_GROWTH_EXPONENT = 0.1
MAX_CARDINALITY_RATIO = 2


def evaluate_bayes_unit(tables: Tables) -> Verdict:
    """The claim is refuted if the unit of Eq. 2 loses over 10⁻⁶ bits against the posterior on
    conditionally independent inputs. It is confirmed if that unit does not, while even the best
    unit does on dependent ones. Otherwise it is inconclusive.
    """
    losses = tables["network_dependence"].sort_values("coupling")
    independent_loss = losses[losses.model == "formula"].prediction_distortion.iloc[0]
    coupled_row = losses[losses.model == "best unit"].iloc[-1]
    evidence = (
        f"On conditionally independent inputs the unit of Eq. 2 loses {independent_loss:z.6f} bits "
        "against the "
        f"posterior. With {format_number(coupled_row.dependence, 2)} bits of dependence the best "
        f"unit loses {format_number(coupled_row.prediction_distortion, 2)} bits."
    )
    if independent_loss > ROUNDING_TOLERANCE:
        return Verdict("refuted", evidence)
    if coupled_row.prediction_distortion > ROUNDING_TOLERANCE:
        return Verdict("confirmed", evidence)
    return Verdict("inconclusive", evidence)


def evaluate_curve_slope(tables: Tables) -> Verdict:
    """The claim is refuted if the mean divergence differs from I(X;Y) − I(T;Y) by over 10⁻⁶ bits,
    or if a chord of the curve longer than 0.005 bits has a slope outside the −1/β of its ends, by
    over 0.1%. It is confirmed if neither happens in at least 10 chords. Otherwise it is
    inconclusive.
    """
    curve = tables["network_limit"]
    max_difference = (curve.distortion - curve.direct_distortion).abs().max()
    chord_beta = -curve.complexity.diff() / curve.distortion.diff()
    is_in_range = chord_beta.between(
        curve.beta.shift() * (1 - SLOPE_RELATIVE_TOLERANCE),
        curve.beta * (1 + SLOPE_RELATIVE_TOLERANCE),
    )
    is_in_range = is_in_range[curve.complexity.diff() > MIN_CHORD_RATE]
    evidence = (
        f"The two forms of the distortion differ by at most {max_difference:.6f} bits, and "
        f"{is_in_range.sum()} "
        f"of {len(is_in_range)} chords have a slope between the −1/β of their ends."
    )
    if max_difference > ROUNDING_TOLERANCE or not is_in_range.all():
        return Verdict("refuted", evidence)
    if len(is_in_range) < MIN_CASE_COUNT:
        return report_insufficient_data(len(is_in_range), "chord", MIN_CASE_COUNT)
    return Verdict("confirmed", evidence)


def evaluate_eigenvalue_condition(tables: Tables) -> Verdict:
    """The claim is confirmed if there are at least 10 bifurcations, and the β of each meets the
    eigenvalue condition to 1 part in 10⁴. It is qualified if those of a product of binary symmetric
    sources do, and others come earlier. It is refuted if one of that product does not, or any comes
    later. Otherwise it is inconclusive.
    """
    task = tables["network_bifurcations"].assign(source="task")
    bifurcations = pd.concat([tables["network_onsets"], task], ignore_index=True)
    bifurcations["agrees"] = bifurcations.sooner.abs() < BETA_RELATIVE_TOLERANCE
    if bifurcations.agrees.all():
        if len(bifurcations) < MIN_CASE_COUNT:
            return report_insufficient_data(len(bifurcations), "bifurcation", MIN_CASE_COUNT)
        return Verdict(
            "confirmed", f"All {len(bifurcations)} critical β meet the eigenvalue condition."
        )
    symmetric, asymmetric = (
        bifurcations[bifurcations.source == "symmetric"],
        bifurcations[bifurcations.source != "symmetric"],
    )
    evidence = (
        f"The condition gives {symmetric.agrees.sum()} of the {len(symmetric)} critical β of a "
        f"binary symmetric product, and {asymmetric.agrees.sum()} of {len(asymmetric)} others. A "
        f"bifurcation comes up to {format_percent(bifurcations.sooner.max())} earlier than it "
        "predicts."
    )
    if symmetric.agrees.all() and not (bifurcations.sooner < -BETA_RELATIVE_TOLERANCE).any():
        return Verdict("qualified", evidence)
    return Verdict("refuted", evidence)


def evaluate_data_processing(tables: Tables) -> Verdict:
    """The claim is refuted if a layer of a network trained layer-wise gains over 10⁻⁹ bits
    about Y, or lies over 10⁻⁶ bits beyond the IB curve. It is confirmed if there are at least 10
    layers and none does. Otherwise it is inconclusive.
    """
    violations = tables["network_checks"].iloc[0]
    evidence = (
        f"In {format_count(int(violations.layers), 'layer')}, the largest gain about Y is "
        f"{format_number(violations.gained, 2)} bits and the furthest step beyond the IB curve is "
        f"{format_number(violations.beyond, 2)} bits."
    )
    if violations.gained > DATA_PROCESSING_TOLERANCE or violations.beyond > ROUNDING_TOLERANCE:
        return Verdict("refuted", evidence)
    if violations.layers < MIN_CASE_COUNT:
        return report_insufficient_data(int(violations.layers), "layer", MIN_CASE_COUNT)
    return Verdict("confirmed", evidence)


def evaluate_error_scaling(tables: Tables) -> Verdict:
    """Each sweep must span a factor of 4, with at least 5 samples at each point. The error grows
    if its exponent is 3 standard errors above 0.1, and is flat if it is as far below 0.1. The claim
    is confirmed if the error grows with K and is flat in |X|, for fixed and for fitted encoders. It
    is qualified if that holds for fixed ones, but the error of fitted ones grows with |X|. It is
    refuted if that of fixed ones grows with |X|. Otherwise it is inconclusive.
    """
    rows = tables["network_exponents"].set_index(["along", "encoder"])
    if rows.replicates.min() < MIN_SEED_COUNT:
        return report_insufficient_data(rows.replicates.min(), "sample", MIN_SEED_COUNT)
    if rows.span.min() < MIN_SWEEP_SPAN:
        return Verdict("inconclusive", f"A sweep of this run is less than {MIN_SWEEP_SPAN}-fold.")
    if rows.exponent.isna().any():
        return Verdict("inconclusive", "A sweep of this run has too few errors for an exponent.")
    is_growing = rows.exponent - 3 * rows.exponent_se > MIN_GROWTH_EXPONENT
    is_flat = rows.exponent + 3 * rows.exponent_se < MIN_GROWTH_EXPONENT
    exponent_texts = rows.exponent.combine(rows.exponent_se, format_with_error)
    evidence = " ".join(
        f"For {encoder} encoders the error's exponent is {exponent_texts['clusters', encoder]} in "
        "K and "
        f"{exponent_texts['size_x', encoder]} in |X|."
        for encoder in ("fixed", "fitted")
    )
    is_satisfied = is_growing["clusters"] & is_flat["size_x"]
    if is_growing["size_x", "fixed"]:
        return Verdict("refuted", evidence)
    if is_satisfied["fixed"] and is_growing["size_x", "fitted"]:
        return Verdict("qualified", evidence)
    return Verdict("confirmed" if is_satisfied.all() else "inconclusive", evidence)


def evaluate_worst_case_bound(tables: Tables) -> Verdict:
    """The paper leaves the constant c open. A case is a constant and a sample size at which D* is
    below I(X;Y) in each of at least 5 samples; a larger D* is vacuous. A case holds if in each
    sample, R* is 0.01 bits inside both ends of the curve and D* bounds the population distortion
    there. The claim is confirmed if some constant has at least 2 cases, and all of them hold.
    Otherwise it is qualified if some case holds. It is refuted if none does, provided that c rises
    in steps of at most 10-fold until some D* is vacuous. It is inconclusive otherwise, or if the
    cases cover fewer than 2 sample sizes.
    """
    optima = tables["network_optima"]
    if optima.seeds.min() < MIN_SEED_COUNT:
        return report_insufficient_data(optima.seeds.min(), "sample", MIN_SEED_COUNT)
    cases = optima[optima.informative == 1]
    if cases.n.nunique() < 2:
        return report_insufficient_data(cases.n.nunique(), "informative sample size", 2)
    is_satisfied = cases.holds == 1
    evidence = (
        f"D* is below I(X;Y) for {len(cases)} of {len(optima)} pairs of a constant and a sample "
        f"size. R* is interior in {(cases.interior == 1).sum()} of them, and D* also bounds the "
        f"measured distortion in {is_satisfied.sum()}."
    )
    by_constant = is_satisfied.groupby(cases.constant)
    if (by_constant.all() & (by_constant.size() >= 2)).any():
        return Verdict("confirmed", evidence)
    if is_satisfied.any():
        return Verdict("qualified", evidence)
    constants = optima.constant.drop_duplicates().sort_values()
    is_searched = len(cases) < len(optima) and (constants / constants.shift()).max() <= 10
    return Verdict("refuted" if is_searched else "inconclusive", evidence)


def evaluate_effective_cardinality(tables: Tables) -> Verdict:
    """The effective K of an encoder is the number of hard clusters whose estimate of I(T;Y) has the
    same bias. We take the optimal encoders with a rate over 0.005 bits, at least 10. The claim is
    confirmed if every effective K is within a factor of 2 of 2^R, qualified if most are, and
    otherwise refuted.
    """
    ratios = tables["network_limit"].query("complexity > @MIN_CHORD_RATE").effective_over_nominal
    if len(ratios) < MIN_CASE_COUNT:
        return report_insufficient_data(len(ratios), "non-trivial encoder", MIN_CASE_COUNT)
    is_close = ratios.between(1 / MAX_CARDINALITY_RATIO, MAX_CARDINALITY_RATIO)
    evidence = (
        f"For {len(ratios)} optimal encoders of one task, the effective K is "
        f"{format_number(ratios.min(), 2)} to {format_number(ratios.max(), 2)} times 2^R."
    )
    if is_close.all():
        return Verdict("confirmed", evidence)
    return Verdict("qualified" if is_close.mean() > 0.5 else "refuted", evidence)


def evaluate_gap_bounds(tables: Tables) -> Verdict:
    """ΔG and ΔC bound, from below, what a network could have saved only if (R*, D*) is attainable
    from the sample. A case of T6 is attained if the empirical encoder at R*, or some trained
    network with a mean rate of at most R*, has a mean population distortion of at most D*. The
    claim is confirmed if some constant has at least 2 cases, all attained. Otherwise it is
    qualified if some case is attained, and refuted if none is. It is inconclusive with fewer than 5
    samples, or 2 sample sizes.
    """
    optima = tables["network_optima"]
    if optima.seeds.min() < MIN_SEED_COUNT:
        return report_insufficient_data(optima.seeds.min(), "sample", MIN_SEED_COUNT)
    cases = optima[optima.informative == 1]
    if cases.n.nunique() < 2:
        return report_insufficient_data(cases.n.nunique(), "informative sample size", 2)
    networks = tables["trained_gaps"]

    def is_case_attained(case: pd.Series) -> bool:
        candidates = networks[(networks.n == case.n) & (networks.complexity <= case.complexity)]
        return min([case.true_distortion, *candidates.distortion]) <= case.worst_case

    is_attained = cases.apply(is_case_attained, axis=1)
    evidence = (
        f"An encoder learnt from the sample attains (R*, D*) in {is_attained.sum()} of "
        f"{len(cases)} informative pairs of a constant and a sample size. In the others the gaps "
        "are measured from a point that none of our encoders reaches."
    )
    by_constant = is_attained.groupby(cases.constant)
    if (by_constant.all() & (by_constant.size() >= 2)).any():
        return Verdict("confirmed", evidence)
    return Verdict("qualified" if is_attained.any() else "refuted", evidence)
