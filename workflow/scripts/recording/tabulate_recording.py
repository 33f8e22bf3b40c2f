"""Average the held-out scores over the folds, and compare the methods' sample complexities."""

from collections.abc import Iterable
from itertools import product

import pandas as pd

from common.estimates import estimate_mean
from common.job import load_parts, save_table, start
from common.sample_complexity import REFERENCE_METHOD, tabulate_sample_ratios

SERIES_COLUMNS = ["recording", "word_length", "collision_alphabet_size"]
SCORES = ["information", "one_sided"]


def tabulate_curves(scores: pd.DataFrame) -> pd.DataFrame:
    """Return each mean score, and the simultaneous method's lead in it, paired by fold."""
    rows = []
    key_columns = [*SERIES_COLUMNS, "n"]
    for keys, folds in scores.groupby(key_columns):
        fold_scores = folds.pivot(index="fold", columns="method", values=SCORES)
        for method in folds.method.unique():
            row = dict(zip(key_columns, keys, strict=True)) | {"method": method}
            for score in SCORES:
                differences = fold_scores[score, REFERENCE_METHOD] - fold_scores[score, method]
                row |= estimate_mean(fold_scores[score, method]).to_error_columns(score)
                row |= estimate_mean(differences).to_interval_columns(f"{score}_lead")
            rows.append(row)
    return pd.DataFrame(rows)


def tabulate_gains(scores: pd.DataFrame, targets: Iterable[float]) -> pd.DataFrame:
    """Return each baseline's sample complexity over the simultaneous method's.

    A target is a fraction of the best method's mean score at the largest sample size.
    """
    tables = []
    for target, score, (keys, folds) in product(targets, SCORES, scores.groupby(SERIES_COLUMNS)):
        best_score = folds[folds.n == folds.n.max()].groupby("method")[score].mean().max()
        curves = folds.rename(columns={"method": "arm", "fold": "replicate"})
        ratios = tabulate_sample_ratios(curves, target * best_score, score)
        columns = dict(zip(SERIES_COLUMNS, keys, strict=True)) | {"score": score, "target": target}
        tables.append(pd.DataFrame(columns, ratios.index).join(ratios.drop(columns="target")))
    return pd.concat(tables, ignore_index=True)


if __name__ == "__main__":
    job = start()
    scores = load_parts(job.input.scores)
    gains = tabulate_gains(scores, sorted({job.params.target, *job.params.other_targets}))
    is_primary = (gains.score == "information") & (gains.target == job.params.target)
    save_table(tabulate_curves(scores), job.output.curves)
    save_table(gains[is_primary], job.output.gain)
    save_table(gains, job.output.gain_by_target)
