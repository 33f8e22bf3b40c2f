"""Number formats of the report and the claims table."""

from math import floor, inf, isfinite, log10

import pandas as pd

MAX_DECIMALS = 6
SIGNIFICANT_DECIMALS = 10  # differences beyond this decimal are rounding error


def format_number(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant digits, or in full if its type is an integer."""
    if pd.api.types.is_integer(value):
        return f"{value:,}".replace("-", "−")
    if not isfinite(value):
        return {"nan": "n/a", "inf": "∞", "-inf": "−∞"}[str(float(value))]
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 <= int(exponent) < 6:
        rounded_value = float(f"{mantissa}e{exponent}")
        decimals = max(digits - 1 - int(exponent), 0)
        return f"{rounded_value:,.{decimals}f}".replace("-", "−") if value else "0"
    return mantissa.replace("-", "−") + _format_power_of_ten(int(exponent))


def format_with_error(value: float, error: float) -> str:
    """Format `value` ± `error`, both rounded at the second significant digit of `error`."""
    if not (error > 10**-SIGNIFICANT_DECIMALS * abs(value) and isfinite(error)):
        return format_number(value)
    exponent = floor(log10(max(abs(value), error)))
    if not -4 < exponent < 6:
        mantissa = format_with_error(value / 10**exponent, error / 10**exponent)
        return f"({mantissa}){_format_power_of_ten(exponent)}"
    decimals = 1 - floor(log10(error))
    texts = (f"{round(number, decimals) + 0:,.{max(decimals, 0)}f}" for number in (value, error))
    return "\N{NBSP}±\N{NBSP}".join(texts).replace("-", "−")


def format_interval(row: pd.Series, name: str, decimals: int | None = None, null: float = 0) -> str:
    """Format the column `name` with its `_low` and `_high` columns in brackets.

    Without `decimals`, the width of the interval sets them. More are added wherever rounding would
    hide on which side of `null` an end lies; give 1 for a ratio.
    """
    if pd.isna(row[name]):
        return "n/a"
    numbers = [round(float(row[name + end]), SIGNIFICANT_DECIMALS) for end in ("", "_low", "_high")]
    finite_bounds = [end for end in numbers[1:] if isfinite(end)]
    if decimals is None:
        scale = (
            (finite_bounds[1] - finite_bounds[0]) / 2
            if len(finite_bounds) == 2
            else abs(numbers[0]) / 10
        )
        decimals = -floor(log10(scale / 3)) if 0 < scale < inf else 2
        decimals = min(decimals, MAX_DECIMALS)
    while decimals < MAX_DECIMALS and any(
        end != null == round(end, decimals) for end in finite_bounds
    ):
        decimals += 1
    value, low, high = (_format_fixed(number, decimals) for number in numbers)
    return f"{value} ({low} to {high})"


def format_ratio(row: pd.Series, name: str = "ratio") -> str:
    """Format a ratio with its interval, or its finite end if the interval is one-sided."""
    if pd.isna(row[name]):
        return "not determined"
    if row[f"{name}_high"] == inf:
        return f"more than {format_number(row[f'{name}_low'], 2)}"
    if row[f"{name}_low"] == 0:
        return f"less than {format_number(row[f'{name}_high'], 2)}"
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    if high > 3 * low:  # so wide that its width would round the lower end away
        return format_interval(row, name, 1 - floor(log10(low)), null=1)
    return format_interval(row, name, null=1)


def format_percent(fraction: float, decimals: int = 0) -> str:
    """Format `fraction` as a percentage that reads 0% or 100% only if it is exactly that."""
    if not isfinite(fraction):
        return "n/a"
    if fraction < -(10**-MAX_DECIMALS) and round(100 * fraction, decimals) == 0:
        return format_percent(fraction, decimals + 1)
    for limit, qualifier in ((0, "under"), (1, "over")):
        if 0 < fraction < 1 and round(100 * fraction, decimals) == 100 * limit:
            if decimals < 2:
                return format_percent(fraction, decimals + 1)
            return f"{qualifier} {abs(100 * limit - 10**-decimals):.{decimals}f}%"
    return f"{fraction:z.{decimals}%}".replace("-", "−")


def format_range(values: pd.Series, decimals: int = 1) -> str:
    """Format the minimum and maximum of `values`, or one number if both round to it."""
    low, high = (f"{value:.{decimals}f}" for value in (values.min(), values.max()))
    return low if low == high else f"{low} to {high}"


def format_count(count: int, noun: str) -> str:
    """Format a count with its noun: 1 cell, 2 cells."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def _format_fixed(number: float, decimals: int) -> str:
    if not isfinite(number):
        return format_number(number)
    return f"{round(number, decimals):z,.{max(decimals, 0)}f}".replace("-", "−")


def _format_power_of_ten(exponent: int) -> str:
    return "×10" + str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
