import numpy as np
import pandas as pd
import pytest

from summary.claims import CLAIMS
from summary.summarize_gains import fit_exponent, tabulate_collision_ratios, tabulate_solutions

EVALUATORS = {claim.id: claim.evaluate for claim in CLAIMS}


def create_exponents(values, smallest=1024, largest=16384, **columns):
    values = np.array(values, float)
    ends = {"exponent": values, "exponent_low": values - 0.1, "exponent_high": values + 0.1}
    return pd.DataFrame(ends | {"smallest": smallest, "largest": largest} | columns)


def create_estimation_exponents(headline, other, **sizes):
    return create_exponents(
        [headline, other], tolerance=[0.003, 0.1], headline=[True, False], **sizes
    )


@pytest.mark.parametrize(
    ("exponents", "verdict"),
    [
        (create_estimation_exponents(1.0, 0.1), "confirmed"),
        (create_estimation_exponents(0.1, 1.0), "qualified"),
        (create_estimation_exponents(np.nan, 1.0), "qualified"),
        (create_estimation_exponents(0.1, 0.3), "refuted"),
        (create_estimation_exponents(0.1, 0.45), "inconclusive"),
        (create_estimation_exponents(np.nan, 0.1), "inconclusive"),
        (create_estimation_exponents(0.0, 0.0, smallest=8, largest=256), "inconclusive"),
        (create_estimation_exponents(1.0, 1.0, smallest=4096), "inconclusive"),
        (create_estimation_exponents(1.0, 1.0)[:0], "inconclusive"),
    ],
)
def test_qualitative_gain_verdict_follows_exponents(exponents, verdict):
    assert EVALUATORS["M14"]({"samples_needed_exponents": exponents}).verdict == verdict


@pytest.mark.parametrize(
    ("fixed", "free", "pooled", "verdict"),
    [
        ((1.0, 1.0), 0.9, 0.5, "confirmed"),
        ((0.0, 0.0), 0.0, 0.1, "confirmed"),
        ((1.0, 1.0), 0.0, 0.9, "qualified"),
        ((0.0, 1.0), 0.0, 0.9, "qualified"),
        ((1.0, 1.0), 0.0, 0.1, "refuted"),
        ((0.0, 0.0), 0.9, 0.9, "refuted"),
        ((1.0, 1.0), 0.0, 0.3, "inconclusive"),
        ((0.0, 0.3), 0.0, 0.9, "inconclusive"),
        ((1.0, 1.0), np.nan, np.nan, "inconclusive"),
        ((1.0, 1.0), 0.0, np.nan, "inconclusive"),
        ((1.0, 1.0), np.nan, 0.9, "inconclusive"),
    ],
)
def test_estimation_equivalence_verdict_follows_trends(fixed, free, pooled, verdict):
    encoders = ["free", "pooled", "chosen_count"]
    fitted_rows = create_exponents(
        [free, pooled, 1.0], encoders=encoders, case="any", rival="independent"
    )
    corrected_rows = fitted_rows.assign(rival="corrected", exponent_low=-1, exponent_high=0)
    tables = {
        "samples_needed_exponents": create_estimation_exponents(*fixed),
        "gain_exponents": pd.concat([fitted_rows, corrected_rows], ignore_index=True),
    }
    assert EVALUATORS["M17"](tables).verdict == verdict


def create_ratio(value, name="ratio", low=None, high=None):
    return {name: value, f"{name}_low": low or value / 1.1, f"{name}_high": high or value * 1.1}


@pytest.mark.parametrize(
    ("shared", "own", "pooled", "verdict"),
    [
        (1.5, 1.0, create_ratio(50), "confirmed"),
        (1.5, 0.9, create_ratio(50), "confirmed"),  # significant alone, but not among three
        (1.5, 0.6, create_ratio(50), "qualified"),
        (0.6, 0.6, create_ratio(1), "refuted"),
        (1.0, 0.6, create_ratio(1), "inconclusive"),
        (1.0, 1.0, create_ratio(50), "inconclusive"),
        (1.0, 1.0, create_ratio(1), "inconclusive"),
        (1.5, 1.0, create_ratio(50, high=np.inf), "confirmed"),
        (0.6, 1.0, create_ratio(0.5, high=np.inf), "inconclusive"),  # "at least 0.5" says nothing
    ],
)
def test_bias_and_solution_verdict_follows_significant_ratios(shared, own, pooled, verdict):
    unconstrained_row = {
        "setting": "base",
        "kind": "base",
        "size_x": 64,
        "arm": "independent",
        "n": 900,
    }
    unconstrained_row |= create_ratio(shared) | create_ratio(own, "own_loss_ratio")
    pooled = pooled | {"encoders": "pooled", "case": "any", "symbols": 64, "score": "shared"}
    pooled |= {"rival": "independent", "dial": "symbols", "at_target": True, "wrong_fraction": 0}
    corrected_rows = pooled | create_ratio(0.1) | {"rival": "corrected"}
    tables = {
        "efficiency_needed": pd.DataFrame([unconstrained_row]).assign(replicates=8),
        "gain_needed": pd.DataFrame([pooled, corrected_rows]).assign(replicates=8),
    }
    assert EVALUATORS["M16"]({"solutions": tabulate_solutions(tables)}).verdict == verdict


@pytest.mark.parametrize(
    ("intervals", "verdict"),
    [
        ([(1.1, 1.3), (20, 30)], "confirmed"),
        ([(1.1, 1.3), (0.8, 0.9)], "qualified"),
        ([(1.1, 1.3), (1.000001, 1.000002)], "qualified"),
        ([(0.99, 1.01), (0.8, 0.9)], "refuted"),
        ([(1.1, 1.3), (0.8, 1.2)], "inconclusive"),
    ],
)
def test_general_principle_verdict_uses_largest_size_of_each_task(intervals, verdict):
    rows = pd.DataFrame(intervals, columns=["ratio_low", "ratio_high"])
    rows = rows.assign(encoders=["free", "linear"], case="any", rival="independent", symbols=64)
    smaller_rows = rows.assign(symbols=8, ratio_low=0.1, ratio_high=0.2)
    gain = pd.concat([rows, smaller_rows], ignore_index=True).eval(
        "ratio = (ratio_low + ratio_high) / 2"
    )
    assert EVALUATORS["M18"]({"gain": gain}).verdict == verdict


@pytest.mark.parametrize(
    ("size", "estimation_size", "fitting_size", "verdict"),
    [
        (1000, 1e5, 1e4, "confirmed"),
        (1000, 1e7, 1e4, "qualified"),
        (1000, 1e7, 1e7, "refuted"),
        (1000, 1e6, 1e4, "inconclusive"),
        (64, 100, 100, "inconclusive"),
    ],
)
def test_undersampled_joint_verdict_follows_samples_per_cell(
    size, estimation_size, fitting_size, verdict
):
    estimation = create_ratio(estimation_size, "n_simultaneous") | create_ratio(
        estimation_size, "n_rival"
    )
    estimation |= {"encoders": "fixed", "rival": "independent", "symbols": size}
    fitting = create_ratio(fitting_size, "n") | {"kind": "base", "size_x": size}
    tables = {
        "gain_needed": pd.DataFrame([estimation]),
        "efficiency_needed": pd.DataFrame(fitting | {"arm": ["simultaneous", "independent"]}),
    }
    assert EVALUATORS["M20"](tables).verdict == verdict


def test_fit_exponent_uses_largest_measured_sizes():
    ratios = {1: 50, 4: 2, 16: 4, 64: 8, 256: 1}
    rows = pd.DataFrame(create_ratio(ratio) | {"symbols": size} for size, ratio in ratios.items())
    result = fit_exponent(rows.assign(bound=["none"] * 4 + ["lower"]), "symbols")
    assert (result["smallest"], result["largest"]) == (4, 64)
    assert result["exponent"] == pytest.approx(0.5)
    assert result["exponent_high"] == pytest.approx(0.5 + np.sqrt(2) * np.log(1.1) / np.log(16))
    assert np.isnan(fit_exponent(rows.head(2).assign(bound="none"), "symbols")["exponent"])


@pytest.mark.parametrize(
    ("size", "ratio", "position"),
    [
        (1000, create_ratio(10), "consistent"),
        (1000, create_ratio(4), "below"),
        (1000, create_ratio(25), "above"),
        (1000, create_ratio(4, high=np.inf), "consistent"),
        (10**5, create_ratio(4), "not compared"),
    ],
)
def test_collision_ratio_is_compared_with_interpolated_blocks(size, ratio, position):
    common_columns = {"case": "any", "rival": "independent", "bound": "none", "target": 0.9}
    blocks = pd.DataFrame([create_ratio(1), create_ratio(100)]).assign(
        collision_alphabet_size=[100, 10**4],
        encoders="pooled",
        dial="symbols",
        score="shared",
        **common_columns,
    )
    other_rows = pd.DataFrame([ratio]).assign(
        collision_alphabet_size=size, recording=1, **common_columns
    )
    tables = {"gain_needed": blocks, "words_gain": other_rows, "recording_gain": other_rows}
    positions = tabulate_collision_ratios(tables, 0.9).position.tolist()
    assert positions == ["not compared", "not compared", position, position]
