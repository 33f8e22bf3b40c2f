"""Verdicts on what Martini and Nemenman claim for fixed encoders."""

import pandas as pd

from common.estimates import is_excess_significant
from common.formats import (
    format_count,
    format_interval,
    format_number,
    format_percent,
    format_with_error,
)
from common.verdicts import MARTINI, Claim, Tables, Verdict
from errors.selections import LOSSES, MIN_EXPECTED_COUNT, select_sweep

MIN_Z_SCORE = 4.5  # not exceeded under the null in a few thousand comparisons
MIN_COMPARISON_COUNT = 20  # for a fraction of comparisons to be evaluated
FORMULA_TOLERANCE = 0.05  # relative, for a leading-order formula
EXPONENT_TOLERANCE = 0.25


def find_bound_failures(errors: pd.DataFrame, kind: str) -> pd.Series:
    """Flag rows whose bound is exceeded more often than δ allows, at the 1% family-wise level."""
    return is_excess_significant(
        errors[f"past_{kind}"], errors.replicates, errors.delta, level=0.01
    )


def evaluate_loss_bounds(tables: Tables) -> Verdict:
    """The claim is refuted if, in any configuration, a loss or a term exceeds its bound more often
    than δ allows (a binomial test, at the 1% level over all configurations). Otherwise it is
    confirmed. It is inconclusive if no configuration has 5/δ replicates.
    """
    errors = tables["errors"]
    if (errors.replicates * errors.delta).max() < 5:
        return Verdict("inconclusive", "There are too few replicates to detect a rare failure.")
    failure_count = find_bound_failures(errors, "paper").sum()
    losses = errors[errors.statistic.isin(LOSSES) & (errors.quantile_mc > 0)]
    median_bound_ratio = (losses.bound_paper / losses.quantile_mc).median()
    return Verdict(
        "refuted" if failure_count else "confirmed",
        f"With fixed encoders the bounds fail in {failure_count} of {len(errors):,} comparisons. "
        f"The median bound is about {format_number(median_bound_ratio, 2)} times the error that it "
        "bounds.",
    )


def evaluate_alpha_dependence(tables: Tables) -> Verdict:
    """We compare the paper's bounds, Eq. 33 and 34, at the smallest α and at the largest. The claim
    is refuted unless both are smaller at the smallest α. It is confirmed if both are smaller by
    under a quarter, and qualified if one is smaller by more. It is inconclusive with a single α, or
    if a bound does not change in the seven digits that the table holds.
    """
    rows = select_sweep(tables["errors"], "alpha").dropna(subset="alpha")
    if rows.alpha.nunique() < 2:
        return Verdict("inconclusive", "The run has one value of α.")
    bounds = rows.pivot(index="alpha", columns="statistic", values="bound_paper")[LOSSES]
    simultaneous, independent = changes = bounds.iloc[0] / bounds.iloc[-1] - 1
    evidence = (
        f"From α = {rows.alpha.max():g} to {rows.alpha.min():g}, the paper's bound changes by "
        f"{format_percent(simultaneous, 1)} for GSIB and by "
        f"{format_percent(independent, 1)} for two GIBs."
    )
    if changes.max() == 0:
        return Verdict("inconclusive", "At this β, a bound's change with α is lost in rounding.")
    if changes.max() > 0:
        return Verdict("refuted", evidence)
    return Verdict("confirmed" if changes.min() > -0.25 else "qualified", evidence)


def evaluate_deviation_order(tables: Tables) -> Verdict:
    """We compare the deviation terms of Eq. 33 and 34 at 8 clusters or more. The claim is confirmed
    if the two GIBs' term is the smaller in every such configuration, refuted if it is in none, and
    otherwise qualified. It is inconclusive without such a configuration.
    """
    rows = select_sweep(tables["errors"], "clusters").query(
        "statistic in @LOSSES and clusters_x >= 8"
    )
    if rows.empty:
        return Verdict("inconclusive", "No configuration has 8 clusters or more.")
    key_columns = ["clusters_x", "n", "alpha", "beta"]
    bounds = rows.pivot(index=key_columns, columns="statistic", values="deviation_paper")
    ratio = bounds.two_gib_loss / bounds.gsib_loss
    evidence = (
        f"With 8 clusters or more, the paper's bound on the two GIBs' deviation is at most "
        f"{format_number(ratio.max(), 2)} times GSIB's. M15 compares the measured fluctuations."
    )
    if (ratio < 1).all():
        return Verdict("confirmed", evidence)
    return Verdict("qualified" if (ratio < 1).any() else "refuted", evidence)


def evaluate_bias_formulas(tables: Tables) -> Verdict:
    """We take the well-sampled configurations, as the paper assumes. The claim is confirmed if at
    least 90% of the biases agree with Eq. 53–58, to 3 standard errors or to 5%, and none exceeds
    Eq. 39–43 by 4.5 standard errors and 5%. Otherwise it is refuted. It is inconclusive with fewer
    than 20 biases.
    """
    rows = _select_well_sampled(tables).query("bias_se > 0")
    if len(rows) < MIN_COMPARISON_COUNT:
        return Verdict("inconclusive", f"The run has {len(rows)} well-sampled biases.")
    agreement = _compute_agreement_fraction(rows.bias_mc, rows.bias_se, rows.bias_theory)
    violation_count = (
        rows.bias_mc.abs() - MIN_Z_SCORE * rows.bias_se > (1 + FORMULA_TOLERANCE) * rows.bias_paper
    ).sum()
    return Verdict(
        "confirmed" if agreement >= 0.9 and not violation_count else "refuted",
        f"Of {len(rows):,} well-sampled biases, {format_percent(agreement, 1)} agree with the "
        f"formulas, and {violation_count} exceed the bound.",
    )


def evaluate_bias_exponents(tables: Tables) -> Verdict:
    """We fit the bias's exponents in N, the alphabet size and K, over well-sampled configurations
    with cardinalities of 8 or more. The claimed exponents are −1, 0 and 2 for GSIB, and −1, 1 and 1
    for two GIBs. The claim is confirmed if all six 95% intervals lie within ¼ of them, refuted if
    one lies wholly outside, and otherwise inconclusive.
    """
    fits = tables["exponents"].query("quantity == 'bias'")
    low, high = fits.exponent_low - fits.claimed, fits.exponent_high - fits.claimed
    is_contradicted, is_confirmed = (
        (low > EXPONENT_TOLERANCE) | (high < -EXPONENT_TOLERANCE),
        (low > -EXPONENT_TOLERANCE) & (high < EXPONENT_TOLERANCE),
    )
    evidence = (
        f"Of the six claimed exponents, the run confirms {is_confirmed.sum()} and contradicts "
        f"{is_contradicted.sum()}."
    )
    size_fits = fits[fits.against == "size_x"].set_index("statistic").loc[LOSSES]
    if size_fits.exponent.notna().all():
        simultaneous, independent = (
            format_interval(fit, "exponent") for _, fit in size_fits.iterrows()
        )
        evidence += (
            f" Its exponent in the alphabet size is {simultaneous} for GSIB, and "
            f"{independent} for two GIBs."
        )
    if is_contradicted.any():
        return Verdict("refuted", evidence)
    return Verdict("confirmed" if is_confirmed.all() else "inconclusive", evidence)


def evaluate_squared_errors(tables: Tables) -> Verdict:
    """We take the well-sampled information terms whose error is, in theory, 99% of the order that
    the paper keeps. The claim is refuted unless 90% of their RMS errors agree with its formulas, to
    3 standard errors or to 5%. It is qualified if a formula gives zero in a configuration that has
    an error, and otherwise confirmed. It is inconclusive with fewer than 20 terms.
    """
    rows = _select_well_sampled(tables).query("statistic not in @LOSSES and rms_se > 0")
    leading_order_rows = rows[rows.spread_leading >= 0.99 * rows.rms_theory]
    if len(leading_order_rows) < MIN_COMPARISON_COUNT:
        return Verdict(
            "inconclusive",
            f"The order 1/N dominates {format_count(len(leading_order_rows), 'error')}.",
        )
    agreement = _compute_agreement_fraction(
        leading_order_rows.rms_mc, leading_order_rows.rms_se, leading_order_rows.spread_leading
    )
    missed_count = ((rows.spread_leading == 0) & (rows.rms_mc > MIN_Z_SCORE * rows.rms_se)).sum()
    return Verdict(
        "refuted" if agreement < 0.9 else "qualified" if missed_count else "confirmed",
        f"Where the order 1/N dominates, {format_percent(agreement, 1)} of "
        f"{len(leading_order_rows):,} RMS errors agree with the formulas. "
        f"In {format_count(missed_count, 'case')} a formula "
        "predicts no error, yet the simulation finds one.",
    )


def evaluate_term_bounds(tables: Tables) -> Verdict:
    """We compare a term's mean squared error with (ln²K − I²)/N, as Eq. 46 and 69 print it, on
    tables with unequal marginals. The claim is refuted if on one table both the exact leading order
    and the simulation, by 4.5 standard errors, exceed the bound. It is confirmed if the leading
    order exceeds it on none, and otherwise inconclusive.
    """
    probes = tables["term_bounds"]
    evidence = ""
    for equation, rows in probes.groupby("equation"):
        worst_row = rows.loc[(rows.square_theory - rows.printed).idxmax()]
        ratio = format_with_error(
            worst_row.square_mc / worst_row.printed, worst_row.square_se / worst_row.printed
        )
        evidence += (
            f"With symbols of probability {worst_row.rarer:g} and {1 - worst_row.rarer:g}, "
            f"the squared error is {ratio} times the bound of {equation}. "
        )
    evidence += (
        "On all these tables the RMS error is at most "
        f"{format_number((probes.square_theory / probes.concluded).max() ** 0.5)} times ln K/√N."
    )
    violations = probes[probes.square_theory > probes.printed]
    if violations.empty:
        return Verdict("confirmed", evidence)
    is_significant = (
        violations.square_mc - MIN_Z_SCORE * violations.square_se > violations.printed
    ).any()
    return Verdict("refuted" if is_significant else "inconclusive", evidence)


def evaluate_bias_dominance(tables: Tables) -> Verdict:
    """We compare the size of the bias with the standard deviation, for both losses, over the main
    grid and the sweep of cluster counts. A difference counts if it exceeds 3 standard errors. The
    claim is confirmed if the bias is never the smaller, refuted if it is never the larger, and
    qualified if it is each somewhere. It is inconclusive with fewer than 20 differences that count.
    """
    losses = tables["errors"].query("statistic in @LOSSES")
    rows = losses.loc[
        select_sweep(losses, "grid").index.union(select_sweep(losses, "clusters").index)
    ]
    margin = 3 * (rows.bias_se**2 + rows.spread_se**2) ** 0.5
    excess = rows.bias_mc.abs() - rows.spread_mc
    is_larger, is_smaller = excess > margin, excess < -margin
    simultaneous, independent = (rows[is_larger & (rows.statistic == name)] for name in LOSSES)
    evidence = (
        f"Of {format_count(len(rows) // 2, 'configuration')}, the bias significantly exceeds the "
        f"standard deviation in {len(independent)} for two GIBs and in {len(simultaneous)} for GSIB"
    )
    if len(simultaneous):
        evidence += f", where it first does so at {simultaneous.clusters_x.min()} clusters"
    if is_larger.sum() + is_smaller.sum() < MIN_COMPARISON_COUNT:
        return Verdict("inconclusive", f"{evidence}. That is too few for a verdict.")
    if not is_larger.any():
        return Verdict("refuted", f"{evidence}.")
    return Verdict("qualified" if is_smaller.any() else "confirmed", f"{evidence}.")


def evaluate_fluctuation_ratio(tables: Tables) -> Verdict:
    """We take the ratio of the two losses' standard deviations in every configuration. The claim is
    confirmed if none is beyond a factor of 10 by 3 standard errors, qualified if the median is
    within that factor, and otherwise refuted. It is inconclusive with fewer than 20 configurations.
    """
    ratios = tables["error_ratios"].dropna(subset="spread_ratio")
    if len(ratios) < MIN_COMPARISON_COUNT:
        count_text = format_count(len(ratios), "configuration")
        return Verdict("inconclusive", f"Both losses vary in {count_text}.")
    ratio, margin = ratios.spread_ratio, 3 * ratios.spread_ratio_se
    outlier_count = ((ratio - margin > 10) | (ratio + margin < 0.1)).sum()
    median_row = ratios.sort_values("spread_ratio").iloc[len(ratios) // 2]
    evidence = (
        "In the median configuration the two GIBs' standard deviation is "
        f"{format_with_error(median_row.spread_ratio, median_row.spread_ratio_se)} times GSIB's. "
        f"They differ by more than a factor of 10 in {outlier_count} of {len(ratios)}."
    )
    if not outlier_count:
        return Verdict("confirmed", evidence)
    return Verdict("qualified" if 0.1 <= median_row.spread_ratio <= 10 else "refuted", evidence)


def _select_well_sampled(tables: Tables) -> pd.DataFrame:
    return tables["errors"][tables["errors"].min_expected_count >= MIN_EXPECTED_COUNT]


def _compute_agreement_fraction(
    simulated: pd.Series, error: pd.Series, formula: pd.Series
) -> float:
    deviation = (simulated - formula).abs()
    return ((deviation < 3 * error) | (deviation < FORMULA_TOLERANCE * formula.abs())).mean()


CLAIMS = [
    Claim(
        MARTINI,
        5,
        "The bounds on the error of each loss hold",
        "Eq. 23–34",
        "bounds",
        evaluate_loss_bounds,
    ),
    Claim(
        MARTINI,
        7,
        "The deterministic variants have slightly tighter bounds",
        "after Eq. 32",
        "paper_bounds",
        evaluate_alpha_dependence,
    ),
    Claim(
        MARTINI,
        8,
        "Two GIBs have the smaller bound on the deviation, except with very few clusters",
        "after Eq. 34",
        "paper_bounds",
        evaluate_deviation_order,
    ),
    Claim(
        MARTINI,
        9,
        "The formulas give the bias",
        "Eq. 39–43, 53–60",
        "collapse",
        evaluate_bias_formulas,
    ),
    Claim(
        MARTINI,
        10,
        "The bias goes as KM/N for GSIB, and as (K|Y| + M|X|)/N for two GIBs",
        "after Eq. 34 and 43",
        "bias_by_alphabet",
        evaluate_bias_exponents,
    ),
    Claim(
        MARTINI,
        11,
        "The formulas give the mean squared error",
        "Eq. 44, 63, 66, 68",
        "rms_by_term",
        evaluate_squared_errors,
    ),
    Claim(
        MARTINI,
        12,
        "A term's mean squared error is at most (ln²K − I²)/N",
        "Eq. 46, 65, 69",
        "term_bounds",
        evaluate_term_bounds,
    ),
    Claim(
        MARTINI,
        13,
        "The bias dominates the error",
        "end of section 3.2",
        "rms_by_samples",
        evaluate_bias_dominance,
    ),
    Claim(
        MARTINI,
        15,
        "Fluctuations are of the same order for both methods",
        "end of section 3.2",
        "spread_by_clusters",
        evaluate_fluctuation_ratio,
    ),
]
