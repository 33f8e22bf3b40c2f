"""The constraints between the study's settings, which its schema cannot express."""

from math import ceil
from typing import Any

BIN_COUNT = 10_000  # of each recording


def validate_settings(settings: dict[str, Any]) -> None:
    """Raise ValueError if training and test windows would overlap, or a fold has too few rows."""
    window_span = max(settings["word_lengths"]) + settings["lag"]
    if settings["gap"] < window_span:
        raise ValueError(
            f"config.recording.gap must be at least max(word_lengths) + lag = {window_span}, "
            f"got {settings['gap']}"
        )
    row_count = BIN_COUNT - window_span + 1
    train_count = row_count - ceil(row_count / settings["folds"]) - 2 * settings["gap"]
    if max(settings["samples"]) > train_count:
        raise ValueError(
            f"config.recording.samples must be at most {max(train_count, 0)} with "
            f"folds={settings['folds']} and gap={settings['gap']}, got {max(settings['samples'])}"
        )
