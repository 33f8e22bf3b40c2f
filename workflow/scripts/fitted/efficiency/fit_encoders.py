"""Draw samples, fit every method to each, and score the encoders on the population."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby, product
from math import inf
from operator import attrgetter
from statistics import fmean

import pandas as pd

import gsib
from common.job import Row, save_table, seed_for, start
from common.sample_size_grid import SampleSizeGrid
from fitted.efficiency.grid import Curve
from fitted.fitting import COMPLEXITY, INFORMATION_TOLERANCE, find_best_known_encoders, fit_methods
from fitted.methods import OBJECTIVES, PAPER_METHODS
from fitted.scoring import compute_relevances
from gsib.distributions.joint import Table

type Optima = dict[str, gsib.Compression]  # the best known encoders, by method
METRICS = "share", "own_loss", "smaller_side"


def score_fit(
    curve: Curve, optima: Optima, seed: int, method: str, sample_size: int, replicate: int
) -> Row:
    """Fit one sample, which all methods and all settings with this distribution share.

    The scores are fractions: `share` of the attainable I(Tx;Ty), `own_loss` of the method's lowest
    population loss, and `smaller_side` of the attainable information between the smaller
    alphabet's clusters and the uncompressed other variable.
    """
    optimum = optima["simultaneous"]
    distribution = curve.distribution
    get_seed = partial(seed_for, seed, **distribution._asdict(), n=sample_size, replicate=replicate)
    counts = gsib.sample(optimum.joint, sample_size, get_seed(step="draw"))
    init = (optimum.encoder_x, optimum.encoder_y) if curve.init == "oracle" else curve.init
    encoders = fit_methods(
        counts,
        curve.cluster_count,
        get_seed(step="fit"),
        init,
        curve.trial_count,
        curve.beta,
        (method,),
    )[method]
    population = compute_relevances(optimum.joint, *encoders)
    attainable = optimum.value(gsib.I_TX_TY)
    scores = {"attainable": attainable, "share": population.tx_ty / attainable}
    if curve.beta < inf:
        return scores | {"complexity": gsib.Compression(counts, *encoders).value(COMPLEXITY)}
    if distribution.size_x < distribution.size_y:
        scores["smaller_side"] = population.tx_y / optima["independent"].value(gsib.I_TX_Y)
    if distribution.size_x > distribution.size_y:
        scores["smaller_side"] = population.ty_x / optima["independent"].value(gsib.I_TY_X)
    if method in OBJECTIVES:
        max_objective = -optima[method].value(OBJECTIVES[method])
        scores["own_loss"] = population.get_objective(method) / max_objective
    if method in PAPER_METHODS:
        empirical_joint = Table(counts)
        fitted_relevances = compute_relevances(empirical_joint, *encoders)
        reference = compute_relevances(
            empirical_joint, optima[method].encoder_x, optima[method].encoder_y
        )
        objective_gap = reference.get_objective(method) - fitted_relevances.get_objective(method)
        scores["search_failed"] = int(objective_gap > INFORMATION_TOLERANCE)
    return scores


def measure_curve(
    curve: Curve, optima: Optima, seed: int, steps_per_doubling: float
) -> Iterator[Row]:
    """Yield a row for each method, replicate and sample size that brackets a target."""
    get_scores = cache(partial(score_fit, curve, optima, seed))
    main_target, *other_targets = curve.targets
    size_range = curve.min_sample_size, curve.max_sample_size, steps_per_doubling
    group_count = curve.jackknife_group_count

    def average_group(method: str, sample_size: int, group: int) -> Row:
        replicates = range(group, curve.replicate_count, group_count)
        fractions = [get_scores(method, sample_size, index)["share"] for index in replicates]
        return {"share": fmean(fractions)}

    for method in curve.methods:
        grid = SampleSizeGrid(partial(get_scores, method), curve.replicate_count, *size_range)
        metrics = get_scores(method, grid.estimate_initial_size("share", main_target), 0)
        metric_targets = [(metric, main_target) for metric in METRICS if metric in metrics]
        if method in PAPER_METHODS:
            metric_targets += [("share", target) for target in other_targets]
        crossings = [
            grid.bracket_target(metric, target, grid.estimate_initial_size(metric, target))
            for metric, target in metric_targets
        ]
        # Two sizes alone would be interpolated linearly, which overestimates N by up to 2%.
        grid.bracket_target("share", main_target, crossings[0] / 2 ** (1.5 / steps_per_doubling))
        # The jackknife of an exponent omits whole groups, which can require a wider bracket.
        group_grid = SampleSizeGrid(partial(average_group, method), group_count, *size_range)
        group_grid.bracket_target("share", main_target, crossings[0])
        sample_sizes = sorted({*grid.get_curve("share").n, *group_grid.get_curve("share").n})
        for sample_size, replicate in product(sample_sizes, range(curve.replicate_count)):
            scores = dict(get_scores(method, sample_size, replicate))
            if "complexity" in scores:
                reference = get_scores("simultaneous", sample_size, replicate)
                scores["complexity_gap"] = abs(scores.pop("complexity") - reference["complexity"])
            keys = {"arm": method, "n": sample_size, "replicate": replicate}
            yield curve.to_columns() | keys | {"jackknife_group": replicate % group_count} | scores


if __name__ == "__main__":
    job = start()
    seed = job.params.seed
    rows: list[Row] = []
    for (distribution, cluster_count), curves in groupby(
        job.params.curves, attrgetter("distribution", "cluster_count")
    ):
        source = distribution.create_seeded_source(seed)
        optima = find_best_known_encoders(source, distribution.groups, cluster_count, seed)
        for curve in curves:
            rows += measure_curve(curve, optima, seed, job.params.steps_per_doubling)
    save_table(pd.DataFrame(rows), job.output[0])
