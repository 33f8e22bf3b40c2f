from math import log, sqrt

import pytest

from errors.find_samples_needed import Settings, tabulate_sample_complexity

SETTINGS = Settings("planted", 4, 0.6, 4, 3, [16, 256], 0.5, [0.001], 2, 1000, 10**6, 10**5)


def test_ratio_above_break_even_beta_matches_closed_form():
    rows = tabulate_sample_complexity(SETTINGS, 0)[0].query("symbols == 256").set_index("tolerance")
    row, information = rows.loc[0.5], 0.44584637
    assert row.true_loss == pytest.approx(-2 * log(4))
    variance = row.beta**2 * (0.7 * log(2.8) ** 2 + 0.3 * log(0.4) ** 2 - information**2)
    ratio = 0.5 + sqrt(0.25 + (row.beta * 3 * 255 / 2 * 0.5 / variance) ** 2)
    assert (row.ratio, row.ratio_theory) == pytest.approx((ratio, ratio), rel=0.15)
    assert not rows.simulated[0.001]
    assert rows.ratio_theory[0.001] == pytest.approx(1, abs=0.01)


def test_tabulate_without_budget_or_dependence_returns_tables():
    ratios, exponents = tabulate_sample_complexity(SETTINGS._replace(strength=0, most_draws=1), 0)
    assert (ratios.beta == 3).all()
    assert ratios.ratio.isna().all()
    assert exponents.empty
