import pandas as pd
import pytest

from fitted.overfitting.claims import CLAIMS

EVALUATORS = {claim.id: claim.evaluate for claim in CLAIMS}


@pytest.mark.parametrize(
    ("overrides", "verdict"),
    [
        ({}, "qualified"),
        ({"fixed_past_paper": 6}, "refuted"),
        ({"fixed_past_paper": 1}, "qualified"),
        ({"past_paper": 0}, "confirmed"),
        ({"past_paper": 1}, "inconclusive"),
        ({"past_paper": 0, "bound_paper": 2.0}, "inconclusive"),
        ({"past_paper": 0, "size_x": 256}, "inconclusive"),
    ],
)
def test_bounds_claim_for_each_violation_pattern_gives_expected_verdict(overrides, verdict):
    row = {"arm": "simultaneous", "size_x": 10**5, "n": 10**5, "replicates": 10, "delta": 0.05}
    row |= {"excess": 0.69, "excess_se": 0.001, "bound_paper": 0.4, "ln_clusters": 0.7}
    row |= {"past_paper": 10, "fixed_past_paper": 0}
    assert EVALUATORS["M6"]({"overfitting": pd.DataFrame([row | overrides])}).verdict == verdict
