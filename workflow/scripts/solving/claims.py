"""Verdicts on what Martini and Nemenman claim for the solutions of GIB and GSIB."""

import numpy as np
import pandas as pd

from common.formats import format_number
from common.verdicts import MARTINI, Claim, Tables, Verdict

EIGENVALUE_TOLERANCE = 1e-3  # an eigenvalue of smaller magnitude counts as zero


def format_upper_bound(value: float) -> str:
    """Format the next power of ten above `value`, at least 10⁻¹², since its digits are rounding."""
    power = int(np.floor(np.log10(max(value, 1e-13)))) + 1
    return format_number(10.0**power, 1).replace("1×", "")


def classify_curvature(hessian: pd.DataFrame) -> pd.Series:
    """Classify each stationary point by the signs of its non-zero eigenvalues."""
    has_negative = hessian.least < -EIGENVALUE_TOLERANCE
    has_positive = hessian.greatest > EIGENVALUE_TOLERANCE
    kinds = np.select(
        [has_negative & has_positive, has_negative, has_positive],
        ["saddle", "maximum", "minimum"],
        "flat",
    )
    return pd.Series(kinds, hessian.index)


def evaluate_stationarity(tables: Tables) -> Verdict:
    """We take the non-trivial solutions with α > 0 that satisfy the equations to 10⁻⁵. The claim is
    confirmed if the loss has a slope below 10⁻⁵ at all of them, and otherwise refuted. It is
    inconclusive without both a one-sided and a symmetric solution, or if the same test finds no
    slope above 10⁻³ near them."""
    rows = tables["planes"].query("alpha > 0 and loss < 0 and residual < 1e-5")
    if rows.symmetric.nunique() < 2 or not rows.slope_nearby.median() > 1e-3:
        return Verdict("inconclusive", "The run has too few non-trivial solutions.")
    return Verdict(
        "confirmed" if rows.slope.max() < 1e-5 else "refuted",
        f"At {len(rows)} solutions of the equations the loss has a slope below "
        f"{format_upper_bound(rows.slope.max())}, against a median of "
        f"{format_number(rows.slope_nearby.median(), 2)} nearby.",
    )


def evaluate_alpha_limits(tables: Tables) -> Verdict:
    """We solve both the one-sided and the symmetric problem. The claim is confirmed if the loss at
    α = 1 is Eq. 2 or 6 to 10⁻⁸, and if at the least α both the encoders and the loss are within
    0.01 of the deterministic ones. Otherwise it is refuted. It is inconclusive if the least α is
    above 0.003, or if a solution there is trivial."""
    rows = tables["hardening"]
    min_alpha_rows = rows[rows.alpha == rows.alpha.min()]
    if min_alpha_rows.alpha.min() > 0.003 or min_alpha_rows.loss.max() >= 0:
        return Verdict("inconclusive", "The run has no non-trivial solutions at a small α.")
    ib_loss_error = rows.query("alpha == 1").from_plain_loss.max()
    encoder_error = min_alpha_rows.from_rule.max()
    loss_error = min_alpha_rows.from_deterministic_loss.max()
    return Verdict(
        "confirmed"
        if ib_loss_error < 1e-8 and max(encoder_error, loss_error) < 0.01
        else "refuted",
        f"At α = {min_alpha_rows.alpha.min():g} the encoders are within "
        f"{format_upper_bound(encoder_error)} of the deterministic rule, and the loss within "
        f"{format_upper_bound(loss_error)} of its optimum. At α = 1 the loss is within "
        f"{format_upper_bound(ib_loss_error)} of Eq. 2 or 6.",
    )


def evaluate_trivial_fixed_points(tables: Tables) -> Verdict:
    """We take the uniform encoders at every α, and an uneven input-independent one at α = 1. The
    claim is refuted if a step of the iteration moves one by 10⁻⁸, or if one costs 10⁻⁸ at α = 1.
    Otherwise it is confirmed if none costs that much at any α, and qualified if some do. It is
    inconclusive if α = 1 is the only value.
    """
    rows = tables["trivial_points"]
    rows = rows[rows.kind.str.startswith("uniform") | ((rows.kind == "uneven") & (rows.alpha == 1))]
    cost_at_one = rows.query("alpha == 1").cost.abs().max()
    max_cost_row = rows.loc[rows.cost.idxmax()]
    evidence = (
        f"A step moves them by less than {format_upper_bound(rows.moved.max())}. They cost less "
        f"than {format_upper_bound(cost_at_one)} at α = 1, and up to "
        f"{format_number(max_cost_row.cost)} nats at α = {max_cost_row.alpha:g}."
    )
    if max(rows.moved.max(), cost_at_one) > 1e-8:
        return Verdict("refuted", evidence)
    if rows.alpha.min() == 1:
        return Verdict("inconclusive", "The run has no α below 1.")
    return Verdict("qualified" if rows.cost.abs().max() > 1e-8 else "confirmed", evidence)


def evaluate_trivial_curvature(tables: Tables) -> Verdict:
    """We classify the uniform point by the signs of its Hessian's eigenvalues, from finite
    differences. The claim is refuted if at any α the point is not the maximum or the saddle that
    the paper names. Otherwise it is confirmed if Eq. 13 matches the differences to 10⁻³, and
    qualified if not."""
    rows = tables["hessian"].assign(observed=classify_curvature)
    claimed_rows = rows.dropna(subset="claimed")
    mismatches = claimed_rows[claimed_rows.observed != claimed_rows.claimed]
    evidence = f"Eq. 13 matches finite differences to {format_upper_bound(rows.error.max())}."
    for observed, cases in claimed_rows[claimed_rows.observed == claimed_rows.claimed].groupby(
        "observed"
    ):
        evidence += (
            f" At α = {_format_span(cases.alpha)} the point is a {observed}, as the paper says."
        )
    for (claimed, observed), cases in mismatches.groupby(["claimed", "observed"]):
        evidence += (
            f" At α = {_format_span(cases.alpha)} the point is a {observed}, not a {claimed}."
        )
    if len(mismatches):
        return Verdict("refuted", evidence)
    return Verdict(
        "confirmed" if rows.error.max() < EIGENVALUE_TOLERANCE else "qualified", evidence
    )


def evaluate_trivial_point_count(tables: Tables) -> Verdict:
    """We enumerate the encoders that are uniform on a subset of K clusters a side, for at least 3
    values of K, and count those that a step of the iteration moves by less than 10⁻⁸. The claim is
    refuted if a count is below half of 2^(K+M). Otherwise it is qualified if the one-sided
    iteration has at least half of 2^K, so that it too has exponentially many, and confirmed if not.
    """
    rows = tables["trivial_counts"]
    if rows.clusters.nunique() < 3:
        return Verdict("inconclusive", "The run has fewer than 3 cluster counts.")
    symmetric_rows = rows[rows.symmetric].sort_values(["clusters", "fixed_points"])
    one_sided_rows = rows[~rows.symmetric].sort_values(["clusters", "fixed_points"])
    largest_row = symmetric_rows.iloc[-1]
    evidence = (
        f"With {largest_row.clusters} clusters a side, the symmetric iteration has "
        f"{largest_row.fixed_points:,} such fixed points, against "
        f"2^(K+M) = {4**largest_row.clusters:,}. "
        f"The one-sided iteration has {one_sided_rows.fixed_points.iloc[-1]}, against "
        f"2^K = {2**largest_row.clusters}."
    )
    if (symmetric_rows.fixed_points < 4**symmetric_rows.clusters / 2).any():
        return Verdict("refuted", evidence)
    is_one_sided_exponential = (one_sided_rows.fixed_points >= 2**one_sided_rows.clusters / 2).all()
    return Verdict("qualified" if is_one_sided_exponential else "confirmed", evidence)


def _format_span(values: pd.Series) -> str:
    return " to ".join(f"{value:g}" for value in sorted({values.min(), values.max()}))


CLAIMS = [
    Claim(
        MARTINI,
        1,
        "The self-consistent equations are the stationary points of GIB and GSIB",
        "Eq. 4–5, 9–12",
        "stationarity",
        evaluate_stationarity,
    ),
    Claim(
        MARTINI,
        2,
        "α → 0 gives the deterministic rules, and α = 1 gives IB and SIB",
        "Eq. 14–17",
        "hardening",
        evaluate_alpha_limits,
    ),
    Claim(
        MARTINI,
        3,
        "Uniform encoders, and at α = 1 all input-independent ones, are fixed points of zero cost",
        "section 2.2",
        "trivial_points",
        evaluate_trivial_fixed_points,
    ),
    Claim(
        MARTINI,
        4,
        "The trivial fixed points are maxima for α < p(x), and otherwise saddles",
        "Eq. 13",
        "trivial_points",
        evaluate_trivial_curvature,
    ),
    Claim(
        MARTINI,
        19,
        "Unlike IB, GSIB has exponentially many trivial fixed points, about 2^(K+M)",
        "section 2.2",
        "trivial_points",
        evaluate_trivial_point_count,
    ),
]
