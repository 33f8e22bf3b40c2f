import numpy as np
import pytest

from errors.summaries import estimate_error_ratios, summarise_errors


def test_summary_standard_errors_match_repeated_runs():
    rng = np.random.default_rng(0)
    repeats = [summarise_errors(*[rng.normal(1, 2, 500)] * 2, delta=0.05) for _ in range(400)]
    for name in ("bias", "spread", "rms", "quantile"):
        observed_error = np.std([summary[f"{name}_mc"] for summary in repeats])
        reported_error = np.mean([summary[f"{name}_se"] for summary in repeats])
        assert reported_error == pytest.approx(observed_error, rel=0.15)


def test_ratio_standard_errors_match_repeated_runs():
    rng = np.random.default_rng(0)
    common_noise, separate_noise = rng.normal(size=(2, 400, 500))
    repeats = [
        estimate_error_ratios(a, 3 * a + 0.3 * b + 1)
        for a, b in zip(common_noise, separate_noise, strict=True)
    ]
    for name, expected in (("rms_ratio", 10.09**0.5), ("spread_ratio", 9.09**0.5)):
        ratios = [summary[name] for summary in repeats]
        assert np.mean(ratios) == pytest.approx(expected, rel=0.005)
        reported_error = np.mean([summary[f"{name}_se"] for summary in repeats])
        assert reported_error == pytest.approx(np.std(ratios), rel=0.15)


def test_ratio_with_zero_error_is_nan():
    assert np.isnan(list(estimate_error_ratios(np.zeros(9), np.arange(9.0)).values())).all()
