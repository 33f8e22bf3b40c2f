import numpy as np
import pandas as pd
import pytest

from fitted.limits import grid
from fitted.limits.measure_limits import FITTED_METHODS, run_density_evolution, score_fits
from fitted.limits.tabulate_limits import compare_with_limits, mark_rule_of_thumb, summarize_curves

TABLE = grid.PlantedTable(1000, 250, 4, 0.5)


def test_sample_sizes_span_threshold_and_oracle_sample_complexity():
    sizes = TABLE.get_sample_sizes(0.9)
    assert sizes[:3] == [1000, round(2000 / 2**0.5), 2000]
    assert TABLE.limits.oracle_share(sizes[-1] / grid.ORACLE_MARGIN) > 0.9


def test_density_evolution_halves_grid_step_around_each_target():
    table = grid.PlantedTable(400, 400, 2, 0.8)
    means = run_density_evolution(table, [0.5, 0.9], 3, 0, 200).groupby("n").share.mean()
    assert set(means.index) - set(table.get_sample_sizes(0.9))
    for target in (0.5, 0.9):
        step = means.index[means > target].min() / means.index[means < target].max()
        assert step == pytest.approx(2**0.25, rel=0.01)


def test_parse_tables_with_too_many_groups_raises_error_naming_entry():
    entries = [{"shape": [8, 8], "groups": groups, "strength": 1} for groups in (2, 9)]
    with pytest.raises(ValueError, match=r"tables\[1\]: .*9"):
        grid.parse_tables({"tables": entries})


def test_score_fits_never_exceeds_probability_of_observing_both_symbols():
    table = grid.PlantedTable(400, 400, 2, 1.0)
    rows = pd.DataFrame(summarize_curves(score_fits(table, 0.9, 3, 0)))
    assert set(rows.arm) == set(FITTED_METHODS)
    assert rows.seen[rows.n == 400].to_numpy() == pytest.approx((1 - np.exp(-1)) ** 2)
    assert (rows.share <= rows.seen + 0.02).all()
    assert rows.share[rows.n == rows.n.max()].min() > 0.9


def test_compare_with_limits_at_two_thirds_efficiency_gives_ratio_of_three_halves():
    scores = pd.DataFrame(
        TABLE._asdict() | {"arm": method, "n": n, "replicate": replicate, "share": fraction}
        for method, efficiency in (("bayes", 1), ("simultaneous", 2 / 3))
        for n in TABLE.get_sample_sizes(0.95)
        for fraction in [TABLE.limits.oracle_share(efficiency * n)]
        for replicate in range(3)
    )
    ratios = pd.DataFrame(compare_with_limits(scores, [0.9])).set_index("arm")
    assert ratios.ratio.simultaneous == pytest.approx(1.5, rel=0.01)
    assert ratios.n.bayes == pytest.approx(ratios.n_oracle.bayes, rel=0.01)
    assert ratios.factor.bayes == pytest.approx(ratios.n.bayes / 4000)


@pytest.mark.parametrize(("last_bound", "expected_count"), [("none", 3), ("lower", 0)])
def test_rule_of_thumb_requires_three_determined_tables(last_bound, expected_count):
    distances = pd.DataFrame(
        {"arm": method, "target": target, "n_bound": bound}
        for method in ("propagation", "simultaneous")
        for target in (0.5, 0.9)
        for bound in ("none", "none", last_bound)
    )
    assert mark_rule_of_thumb(distances).rule_of_thumb.sum() == expected_count
