"""The comparisons of the gain study, and the learning curves that they require."""

from collections import defaultdict
from collections.abc import Iterator
from math import inf
from typing import Any, Literal, NamedTuple

from common.batches import create_batches

type Settings = dict[str, Any]
type Task = Literal["fixed", "pooled", "chosen_count", "lopsided"]  # the column `encoders`
type Score = Literal["shared", "own", "count", "x_alone", "squared_error"]

EQUAL = "equal groups"
UNEQUAL = "unequal groups"
CORRECTED_ESTIMATORS = "miller_madow", "grassberger", "chao", "nsb", "shuffle"
CORRECTED_SIZE_COUNT = 3  # the corrected estimators run on this many of the largest block sizes
BLOCK_LEVEL_METHODS = "simultaneous", "other_pools"  # these never see individual symbols
MAX_SYMBOL_COUNT = 2**24
CURVE_OVERHEAD = 4096  # the cost of a curve on a small alphabet, in symbols
ORDER_SELECTION_COST_FACTOR = 100


class Case(NamedTuple):
    """A planted distribution, and the constraints on the encoders that are fitted to it."""

    masses: tuple[float, ...]  # of the latent classes, unnormalised
    strength: float
    block_counts: tuple[int, int]
    block_size: int
    max_clusters: int
    beta_multiple: float = (
        inf  # β over the value at which the planted encoders tie with one cluster
    )
    wrong_fraction: float = 0  # of the symbols, which lie in a block of another class
    word_length: int = 0  # if positive, Y is a spike word of this many bits

    @property
    def symbol_count(self) -> int:
        return self.block_counts[1] * self.block_size


class Curve(NamedTuple):
    """The scores of one method against the sample size."""

    task: Task
    case: Case
    method: str
    estimator: str
    replicate_count: int
    max_repeat_count: int  # samples that one replicate averages
    is_validation: bool = False  # if so, it uses separate samples, and only selects an estimator


class Goal(NamedTuple):
    score: Score
    target: float  # a fraction of the planted encoders' score, or an RMS error in nats

    @property
    def threshold(self) -> float:
        """The value that the mean score must exceed. Squared errors are negated."""
        return -(self.target**2) if self.score == "squared_error" else self.target


class Comparison(NamedTuple):
    """A baseline against the simultaneous method with the same estimator."""

    case_name: str
    baseline: Curve
    goal: Goal
    varied_parameter: str = "symbols"  # the column `dial`

    @property
    def reference(self) -> Curve:
        return _drop_unused_block_size(self.baseline._replace(method="simultaneous"))

    @property
    def curves(self) -> tuple[Curve, Curve]:
        return self.reference, _drop_unused_block_size(self.baseline)

    def replace_baseline(self, **fields: Any) -> Comparison:
        return self._replace(baseline=self.baseline._replace(**fields))

    def vary_case(self, varied_parameter: str, **fields: Any) -> Comparison:
        comparison = self.replace_baseline(case=self.baseline.case._replace(**fields))
        return comparison._replace(varied_parameter=varied_parameter)


def list_comparisons(settings: Settings) -> list[Comparison]:
    """Return every comparison that `settings`, the config block `gain`, specifies."""
    _validate_settings(settings)
    return [
        *_list_estimation_comparisons(settings),
        *_list_block_comparisons(settings),
        *_list_order_selection_comparisons(settings),
        *_list_asymmetric_comparisons(settings),
    ]


def plan_batches(settings: Settings) -> dict[str, list[tuple[Curve, list[Goal]]]]:
    """Return each curve once with its goals, in jobs of about `symbols_per_job` symbols."""
    goals: dict[Curve, set[Goal]] = defaultdict(set)
    for comparison in list_comparisons(settings):
        for curve in comparison.curves:
            goals[curve].add(comparison.goal)
    # The simultaneous curves are adjacent, so that their estimators share cached initial fits.
    curves = sorted(goals, key=lambda curve: curve.method != "simultaneous")
    tasks = [(curve, sorted(goals[curve])) for curve in curves]
    return create_batches(tasks, lambda task: _estimate_cost(task[0]), settings["symbols_per_job"])


def _validate_settings(settings: Settings) -> None:
    masses = settings["masses"]
    block_settings = settings["pooled"]
    selection = settings["chosen_count"]
    asymmetric_settings = settings["lopsided"]
    block_counts = [block_settings["pools"], *block_settings["other_pools"]]
    min_size = min(
        *block_counts,
        *selection["sizes"],
        *selection["counted_sizes"],
        asymmetric_settings["size_x"],
        *asymmetric_settings["sizes_y"],
    )
    if min_size < len(masses):
        raise ValueError(
            f"config.gain: every size and number of pools must be at least the {len(masses)} "
            f"classes of masses, got {min_size}"
        )
    if len(set(masses)) == 1:
        raise ValueError(f"config.gain.masses must not all be equal, got {masses}")
    if block_settings["corrected_up_to"] < min(block_settings["per_pool"]):
        raise ValueError(
            "config.gain.pooled: corrected_up_to must be at least the smallest per_pool, "
            f"{min(block_settings['per_pool'])}, got {block_settings['corrected_up_to']}"
        )
    sizes = [
        block_settings["pools"] * m
        for m in block_settings["per_pool"] + settings["fixed"]["per_pool"]
    ]
    sizes += [
        max(block_counts) * m
        for m in block_settings["per_pool"]
        if m <= block_settings["other_pools_up_to"]
    ]
    if max(sizes) > MAX_SYMBOL_COUNT:
        raise ValueError(
            f"config.gain.pooled: pools × per_pool must be at most {MAX_SYMBOL_COUNT:,} symbols, "
            f"got {max(sizes):,}"
        )
    if max(asymmetric_settings["sizes_y"]) <= asymmetric_settings["size_x"]:
        raise ValueError(
            f"config.gain.lopsided: one of sizes_y must exceed "
            f"size_x={asymmetric_settings['size_x']}, got {asymmetric_settings['sizes_y']}"
        )


def _drop_unused_block_size(curve: Curve) -> Curve:
    """With correct blocks, a block-level method has one curve for every block size."""
    if curve.method in BLOCK_LEVEL_METHODS and not curve.case.wrong_fraction:
        return curve._replace(case=curve.case._replace(block_size=1))
    return curve


def _estimate_cost(curve: Curve) -> float:
    factor = ORDER_SELECTION_COST_FACTOR if curve.task == "chosen_count" else 1
    return CURVE_OVERHEAD + factor * curve.case.symbol_count


def _get_median(values: list[int]) -> int:
    return sorted(values)[len(values) // 2]


def _create_comparison(
    settings: Settings, task: Task, case_name: str, goal: Goal, **case_fields: Any
) -> Comparison:
    """Return the comparison with the plug-in independent method."""
    class_count = len(settings["masses"])
    masses = tuple(settings["masses"]) if case_name == UNEQUAL else (1,) * class_count
    defaults: dict[str, Any] = {"block_size": 1, "max_clusters": class_count}
    case = Case(masses, settings["strength"], **defaults | case_fields)
    simulation_settings = settings["effort"]
    baseline = Curve(
        task,
        case,
        "independent",
        "plug_in",
        simulation_settings["replicates"],
        simulation_settings["repeats"],
    )
    return Comparison(case_name, baseline, goal)


def _vary_estimator(plug_in: Comparison, block_sizes: list[int]) -> Iterator[Comparison]:
    """Yield the corrected estimators, and at the median size every estimator's validation run."""
    for block_size in block_sizes:
        comparison = plug_in.vary_case("symbols", block_size=block_size)
        yield from (comparison.replace_baseline(estimator=name) for name in CORRECTED_ESTIMATORS)
    comparison = plug_in.vary_case("validation", block_size=_get_median(block_sizes))
    for name in ("plug_in", *CORRECTED_ESTIMATORS):
        yield comparison.replace_baseline(estimator=name, is_validation=True)


def _vary_target(comparison: Comparison, settings: Settings) -> Iterator[Comparison]:
    for target in sorted(set(settings["other_targets"]) - {settings["target"]}):
        goal = comparison.goal._replace(target=target)
        yield comparison._replace(goal=goal, varied_parameter="target")


def _list_estimation_comparisons(settings: Settings) -> Iterator[Comparison]:
    fixed_settings = settings["fixed"]
    block_sizes = sorted(fixed_settings["per_pool"])
    plug_in = _create_comparison(
        settings,
        "fixed",
        EQUAL,
        Goal("squared_error", fixed_settings["tolerance"]),
        block_counts=(settings["pooled"]["pools"],) * 2,
        beta_multiple=fixed_settings["beta_multiple"],
    )
    for block_size in block_sizes:
        comparison = plug_in.vary_case("symbols", block_size=block_size)
        yield comparison
        yield comparison.replace_baseline(method="other_pools")
    yield from _vary_estimator(plug_in, block_sizes)


def _list_block_comparisons(settings: Settings) -> Iterator[Comparison]:
    block_settings = settings["pooled"]
    goal = Goal("shared", settings["target"])
    block_sizes = sorted(block_settings["per_pool"])
    corrected_sizes = [size for size in block_sizes if size <= block_settings["corrected_up_to"]]
    corrected_sizes = corrected_sizes[-CORRECTED_SIZE_COUNT:]
    for case_name in (EQUAL, UNEQUAL):
        plug_in = _create_comparison(
            settings, "pooled", case_name, goal, block_counts=(block_settings["pools"],) * 2
        )
        for block_size in block_sizes:
            comparison = plug_in.vary_case("symbols", block_size=block_size)
            yield comparison
            yield comparison.replace_baseline(method="other_pools")
            yield comparison._replace(goal=goal._replace(score="own"))
            if block_size in corrected_sizes:
                yield comparison.replace_baseline(method="coincidences")
            if block_size <= block_settings["other_pools_up_to"]:
                for block_count in sorted(
                    set(block_settings["other_pools"]) - {block_settings["pools"]}
                ):
                    yield comparison.vary_case("pools", block_counts=(block_count,) * 2)
        yield from _vary_estimator(plug_in, corrected_sizes)

        median = plug_in.vary_case("symbols", block_size=_get_median(corrected_sizes))
        yield from _vary_target(median, settings)
        if case_name == EQUAL:
            largest_comparison = plug_in.vary_case("search", block_size=block_sizes[-1])
            yield largest_comparison.replace_baseline(method="single_moves")
            continue
        for fraction in sorted({0, *block_settings["wrong_fractions"]}):
            comparison = median.vary_case("wrong_fraction", wrong_fraction=fraction)
            yield comparison
            yield comparison.replace_baseline(estimator="shuffle")
            yield comparison.replace_baseline(method="other_pools")


def _list_order_selection_comparisons(settings: Settings) -> Iterator[Comparison]:
    selection = settings["chosen_count"]
    class_count = len(settings["masses"])
    goal = Goal("own", settings["target"])
    for size in sorted({*selection["sizes"], *selection["counted_sizes"]}):
        comparison = _create_comparison(
            settings,
            "chosen_count",
            EQUAL,
            goal,
            block_counts=(size, size),
            max_clusters=class_count + selection["spare"],
            beta_multiple=selection["beta_multiple"],
        )
        if size in selection["sizes"]:
            yield comparison
            yield comparison.replace_baseline(method="validated")
        if size in selection["counted_sizes"]:
            yield comparison._replace(goal=goal._replace(score="count"))
        if size != _get_median(selection["sizes"]):
            continue
        for extra_count in sorted(set(selection["other_spare"]) - {selection["spare"]}):
            yield comparison.vary_case("cap", max_clusters=class_count + extra_count)
        for multiple in sorted(
            set(selection["other_beta_multiples"]) - {selection["beta_multiple"]}
        ):
            yield comparison.vary_case("beta", beta_multiple=multiple)


def _list_asymmetric_comparisons(settings: Settings) -> Iterator[Comparison]:
    asymmetric_settings = settings["lopsided"]
    size_x = asymmetric_settings["size_x"]
    *smaller_sizes, max_size = sorted(asymmetric_settings["sizes_y"])
    goal = Goal("x_alone", settings["target"])
    largest_comparison = _create_comparison(
        settings, "lopsided", EQUAL, goal, block_counts=(size_x, max_size)
    )
    for size_y in smaller_sizes:
        yield largest_comparison.vary_case("symbols", block_counts=(size_x, size_y))
    yield largest_comparison.replace_baseline(
        replicate_count=asymmetric_settings["replicates"], max_repeat_count=1
    )
    yield largest_comparison._replace(varied_parameter="search").replace_baseline(
        method="propagation"
    )
    yield largest_comparison.replace_baseline(max_repeat_count=1).vary_case(
        "word_length", block_counts=(size_x, size_x), word_length=asymmetric_settings["word_length"]
    )
