"""Mean learning curves, sample-size ratios and their exponents, from the replicates' scores."""

from collections.abc import Iterator
from typing import Any, Literal

import pandas as pd

from common.estimates import estimate_mean
from common.job import Row, load_parts, load_table, save_table, start
from common.sample_complexity import (
    REFERENCE_METHOD,
    tabulate_sample_ratios,
    tabulate_scaling_exponents,
)
from words.grid import Setting
from words.model import Model

SETTING_COLUMNS = list(Setting._fields)
REAL_SCORES = ["held_out", "label"]


def tabulate_ratios(curves: pd.DataFrame, targets: list[float]) -> pd.DataFrame:
    """Return each baseline's sample size over GSIB's, for each setting and target."""
    return pd.concat(
        tabulate_sample_ratios(rows, target).assign(**dict(zip(SETTING_COLUMNS, key, strict=True)))
        for key, rows in curves.groupby(SETTING_COLUMNS, sort=False, dropna=False)
        for target in targets
    )


def classify_gain_source(
    gain: pd.DataFrame,
) -> Literal["decoder", "simultaneity", "no gain", "unclear"]:
    """Attribute the gain over two plug-in GIBs, for one case and target, at the largest size.

    It is the decoder's if factorising the decoder significantly removes more than half of the
    logarithm of the ratio, and simultaneity's if it significantly removes less.
    """
    rows = gain[gain.symbols == gain.symbols.max()].set_index("rival")
    plug_in = rows.loc["independent"]
    factorised_row = rows.loc["factorised"]
    if plug_in.ratio_high <= 1:
        return "no gain"
    if plug_in.ratio_low > 1 and factorised_row.ratio_high**2 < plug_in.ratio_low:
        return "decoder"
    if plug_in.ratio_low > 1 and factorised_row.ratio_low**2 > plug_in.ratio_high:
        return "simultaneity"
    return "unclear"


def tabulate_gains(curves: pd.DataFrame, targets: list[float], config: Any) -> pd.DataFrame:
    """Return the ratios, with the words' collision alphabet size and the source of the gain."""
    gain = tabulate_ratios(curves, targets).drop(
        columns=["control", "symbols_y", "starts", "ridge"]
    )
    models = {
        case: Model(case, config["strength"], block["noise"])
        for case, block in config["cases"].items()
    }
    keys = list(zip(gain.case, gain.symbols, gain.target, strict=True))
    sources = {key: classify_gain_source(rows) for key, rows in gain.groupby(["case", "target"])}
    return gain.assign(
        encoders="words",
        collision_alphabet_size=[
            models[case].compute_collision_alphabet_size(dimension) for case, dimension, _ in keys
        ],
        gain_source=[sources[case, target] for case, _, target in keys],
    )


def tabulate_exponents(curves: pd.DataFrame, target: float) -> pd.DataFrame:
    """Return exponents of the dimension d, and `alphabet_exponent`, the ratio's exponent of 2^d."""
    tables = []
    for case, rows in curves.groupby("case"):
        word_exponents = tabulate_scaling_exponents(
            rows.assign(words=2.0**rows.symbols), "words", target
        )
        alphabet_exponents = word_exponents[
            ["exponent", "exponent_low", "exponent_high"]
        ].add_prefix("alphabet_")
        dimension_exponents = tabulate_scaling_exponents(rows, "symbols", target)
        tables.append(dimension_exponents.join(alphabet_exponents).assign(case=case))
    return pd.concat(tables)


def compute_mean_curves(curves: pd.DataFrame) -> Iterator[Row]:
    """Yield the mean fraction of the information for each setting, method and N."""
    columns = [*SETTING_COLUMNS, "arm", "n"]
    for key, rows in curves.groupby(columns, sort=False, dropna=False):
        mean = estimate_mean(rows.share).to_error_columns("share")
        yield dict(zip(columns, key, strict=True)) | mean


def select_best_ridge(scores: pd.DataFrame) -> pd.DataFrame:
    """Keep, for each method and N, the ridge with the highest mean held-out information."""
    columns = ["data", "arm", "n"]
    means = scores.groupby([*columns, "ridge"], as_index=False, dropna=False).held_out.mean()
    return scores.merge(means.loc[means.groupby(columns).held_out.idxmax(), [*columns, "ridge"]])


def compute_real_curves(scores: pd.DataFrame) -> Iterator[Row]:
    """Yield each method's mean scores, and GSIB's paired difference from them."""
    for (data, n), rows in scores.groupby(["data", "n"]):
        score_table = rows.pivot(index="replicate", columns="arm", values=REAL_SCORES)
        for method in rows.arm.unique():
            row = {"data": data, "n": n, "arm": method}
            for score in REAL_SCORES:
                differences = score_table[score, REFERENCE_METHOD] - score_table[score, method]
                row |= estimate_mean(score_table[score, method]).to_error_columns(score)
                row |= estimate_mean(differences).to_interval_columns(f"{score}_lead")
            yield row


def tabulate_real_ratios(scores: pd.DataFrame, targets: list[float]) -> Iterator[pd.DataFrame]:
    """Yield ratios at fractions of the weaker method's information at the largest N.

    Both methods can reach that target, though their objectives differ. It is subtracted split by
    split, so the interval includes its error.
    """
    for data, rows in scores.groupby("data"):
        largest_size_rows = rows[rows.n == rows.n.max()]
        final_scores = largest_size_rows.pivot(index="replicate", columns="arm", values="held_out")
        for baseline in rows.arm[rows.arm != REFERENCE_METHOD].unique():
            pair = rows[rows.arm.isin([REFERENCE_METHOD, baseline])]
            weaker_method = final_scores[[REFERENCE_METHOD, baseline]].mean().idxmin()
            reference = pair.replicate.map(final_scores[weaker_method])
            for target in targets:
                excess = pair.assign(share=pair.held_out - target * reference)
                yield tabulate_sample_ratios(excess, 0).assign(target=target, data=data)


if __name__ == "__main__":
    job = start()
    config = job.params.settings
    target = config["target"]
    targets = sorted({target, *config["other_targets"]})
    curves = load_parts(job.input.planted)
    main_curves = curves[curves.control == "none"]
    save_table(pd.DataFrame(compute_mean_curves(curves)), job.output.curves)
    save_table(tabulate_gains(main_curves, targets, config), job.output.gain)
    exponents = pd.concat(tabulate_exponents(main_curves, fraction) for fraction in targets)
    save_table(exponents[exponents.target == target], job.output.exponents)
    save_table(exponents, job.output.exponents_by_target)
    save_table(tabulate_ratios(curves[curves.control != "none"], [target]), job.output.controls)
    scores = select_best_ridge(load_table(job.input.real))
    save_table(pd.DataFrame(compute_real_curves(scores)), job.output.real_curves)
    save_table(pd.concat(tabulate_real_ratios(scores, targets)), job.output.real_gain)
