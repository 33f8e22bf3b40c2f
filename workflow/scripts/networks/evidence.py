"""The minimum amount of evidence that this study's verdict rules require."""

from common.formats import format_count
from common.verdicts import Verdict

MIN_SEED_COUNT = 5


def report_insufficient_data(count: int, noun: str, min_count: int) -> Verdict:
    return Verdict(
        "inconclusive", f"This run has {format_count(count, noun)}; the rule needs {min_count}."
    )
