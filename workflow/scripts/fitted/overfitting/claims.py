"""The verdict on whether the bounds cover fitted encoders."""

import pandas as pd

from common.estimates import is_excess_significant
from common.formats import format_number, format_with_error
from common.verdicts import MARTINI, Claim, Tables, Verdict

SIGNIFICANCE_LEVEL = 0.05  # the family-wise error rate over all configurations


def evaluate_bounds_for_all_mappings(tables: Tables) -> Verdict:
    """Eq. 31 fails in a cell if more replicates exceed it than δ allows (a binomial test, at the 5%
    level over all cells). The claim is refuted if it fails for encoders fixed beforehand, and
    qualified if it fails only for fitted ones. It is confirmed if no replicate exceeds the bound,
    in a run where the bound is below ln K in a cell with no more samples than symbols. Otherwise it
    is inconclusive."""
    rows = tables["overfitting"].query("arm == 'simultaneous'")

    def select_violations(column: str) -> pd.DataFrame:
        is_violated = is_excess_significant(
            rows[column], rows.replicates, rows.delta, SIGNIFICANCE_LEVEL
        )
        return rows[is_violated]

    if len(fixed_violations := select_violations("fixed_past_paper")):
        return Verdict(
            "refuted", f"Eq. 31 fails for fixed encoders in {len(fixed_violations)} cells."
        )
    if len(fitted_violations := select_violations("past_paper")):
        worst_row = fitted_violations.loc[
            (fitted_violations.excess / fitted_violations.bound_paper).idxmax()
        ]
        return Verdict(
            "qualified",
            f"Eq. 31 holds for encoders fixed beforehand, but not for fitted ones: on "
            f"{worst_row.size_x:,} symbols at N = {worst_row.n:,} their error is "
            f"{format_with_error(worst_row.excess, worst_row.excess_se)} nats, against a bound of "
            f"{format_number(worst_row.bound_paper)}.",
        )
    decisive_rows = rows[(rows.bound_paper < rows.ln_clusters) & (rows.n <= rows.size_x)]
    if len(decisive_rows) and not rows.past_paper.any():
        return Verdict("confirmed", f"No fitted encoder exceeds Eq. 31, in {len(rows)} cells.")
    return Verdict("inconclusive", "The run has too few large alphabets to test fitted encoders.")


CLAIMS = [
    Claim(
        MARTINI,
        6,
        "The bounds hold for all mappings, not only those that minimise the loss",
        "section 3.1",
        "bound_breaks",
        evaluate_bounds_for_all_mappings,
    ),
]
