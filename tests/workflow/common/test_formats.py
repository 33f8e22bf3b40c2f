from math import inf

import numpy as np
import pandas as pd
import pytest

from common.formats import (
    format_interval,
    format_number,
    format_percent,
    format_ratio,
    format_with_error,
)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (1234567, "1,234,567"),
        (0.99996, "1.00"),
        (-12345.6, "−12,300"),
        (2.5e-7, "2.50×10⁻⁷"),
        (0.0, "0"),
    ],
)
def test_format_number_keeps_three_digits(value, expected):
    assert format_number(value) == expected


def test_format_with_error_rounds_at_error_digit():
    assert format_with_error(-1.23456, 0.0123).split() == ["−1.235", "±", "0.012"]
    assert format_with_error(1.65e-5, 4.6e-7).split() == ["(1.650", "±", "0.046)×10⁻⁵"]
    assert format_with_error(15234.0, 770.0).split() == ["15,230", "±", "770"]


@pytest.mark.parametrize(
    ("numbers", "options", "expected"),
    [
        ((481.2, 464.4, 498.1), {}, "481 (464 to 498)"),
        ((1.243, 1.211, 1.279), {}, "1.24 (1.21 to 1.28)"),
        ((0.02, -0.001, 0.041), {"decimals": 2}, "0.020 (−0.001 to 0.041)"),
        ((1.05, 0.998, 1.1), {"decimals": 2, "null": 1}, "1.050 (0.998 to 1.100)"),
        ((64.0, 60.0, np.inf), {}, "64 (60 to ∞)"),
        ((1.0, 1.0, 1.0), {}, "1.00 (1.00 to 1.00)"),
    ],
)
def test_format_interval_keeps_side_of_null(numbers, options, expected):
    assert format_interval(pd.Series(numbers, ["x", "x_low", "x_high"]), "x", **options) == expected


def test_format_ratio_of_nan_is_not_determined():
    assert (
        format_ratio(pd.Series(float("nan"), ["ratio", "ratio_low", "ratio_high"]))
        == "not determined"
    )


def test_formats_omit_rounding_error():
    assert format_with_error(4.0, 2e-12) == "4.00"
    rounding_error = pd.Series([0, -1e-15, 1e-15], ["x", "x_low", "x_high"])
    assert format_interval(rounding_error, "x") == "0.00 (0.00 to 0.00)"


def test_format_percent_reserves_0_and_100_for_exact_values():
    fractions = 0, 1e-7, 0.004, 0.5, 0.999, 0.9999999, 1
    texts = ["0%", "under 0.01%", "0.4%", "50%", "99.9%", "over 99.99%", "100%"]
    assert list(map(format_percent, fractions)) == texts
    assert format_percent(-0.0003, 1) == "−0.03%"


@pytest.mark.parametrize(
    ("ends", "expected"),
    [
        ((1.5, 2.5), "2.0 (1.5 to 2.5)"),
        ((1.5, inf), "more than 1.5"),
        ((0, 2.5), "less than 2.5"),
        ((0.39, 26), "2.00 (0.39 to 26.00)"),
    ],
)
def test_format_ratio_reports_one_sided_bounds(ends, expected):
    assert format_ratio(pd.Series([2.0, *ends], ["ratio", "ratio_low", "ratio_high"])) == expected
