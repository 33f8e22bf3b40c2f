import pytest

from fitted.overfitting.measure_overfitting import measure_excess
from gsib import families


def test_measure_excess_on_noise_violates_eq_31_but_not_uniform_bound():
    (row,) = measure_excess(families.independent(60_000), ("simultaneous",), 2, 60_000, 3, 0.05, 0)
    assert row["true"] == pytest.approx(0, abs=1e-9)
    assert (row["past_paper"], row["fixed_past_paper"], row["past_all_hard"]) == (3, 0, 0)
