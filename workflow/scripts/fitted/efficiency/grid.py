"""The learning curves of the data-efficiency study, and their batches."""

from collections.abc import Iterator
from math import inf, isqrt
from typing import Any, NamedTuple

from common.batches import create_batches
from common.distributions import Distribution
from common.job import Row
from fitted.methods import METHODS, PAPER_METHODS
from gsib.distributions.sampling import MAX_SAMPLES

SEARCH_KEYS = {"start", "trials"}
RANGE_KEYS = {"sizes", "per_symbol"}
NAME_TEMPLATES = {
    "family": "{}",
    "size_y": "|Y| = {}",
    "beta": "β = {}",
    "strength": "strength {}",
}
SOFT_FIT_COST = 6  # of matching the complexity at a finite β, in hard fits
SIZES_PER_TARGET = 3  # sample sizes typically evaluated to bracket one target
FIT_OVERHEAD = 200  # the fixed cost of a fit, in symbols


class Curve(NamedTuple):
    """One setting at one alphabet size, evaluated only at the N that bracket its targets."""

    setting: str  # describes the differences from the base setting
    kind: str  # "base"; "search", if only `SEARCH_KEYS` differ; or "problem"
    distribution: Distribution
    cluster_count: int
    init: str
    trial_count: int
    beta: float
    replicate_count: int
    jackknife_group_count: int  # the same at every size, as the jackknife of an exponent requires
    min_sample_size: float
    max_sample_size: float
    targets: tuple[float, ...]
    methods: tuple[str, ...]

    def to_columns(self) -> Row:
        return self.distribution._asdict() | {
            "setting": self.setting,
            "kind": self.kind,
            "clusters": self.cluster_count,
            "start": self.init,
            "trials": self.trial_count,
            "beta": self.beta,
            "replicates": self.replicate_count,
        }


def create_curve_batches(config: dict[str, Any]) -> dict[str, list[Curve]]:
    """Partition the curves into jobs that each fit about `work_per_job` symbols."""
    return create_batches(create_curves(config), _estimate_cost, config["work_per_job"])


def create_curves(config: dict[str, Any]) -> list[Curve]:
    """Return a curve for each setting and alphabet size: the base setting, then its variations."""
    replicate_limits = config["replicates"]
    min_replicates, max_replicates = replicate_limits["least"], replicate_limits["most"]
    if min_replicates > max_replicates:
        raise ValueError(
            f"config.efficiency.replicates: least={min_replicates} exceeds most={max_replicates}"
        )
    curves_by_key: dict[tuple[str, int], Curve] = {}
    for setting in _expand_settings(config["base"], config["variations"]):
        config_key = f"config.efficiency, setting {setting['setting']!r}"
        _validate_setting(setting, config_key)
        for size_x in sorted(setting["sizes"]):
            size_y = setting.get("size_y", size_x)
            distribution = Distribution(
                setting["family"], size_x, size_y, setting["groups"], float(setting["strength"])
            )
            distribution.validate_sizes(config_key, setting["clusters"])
            is_largest = size_x == max(setting["sizes"])
            has_other_targets = is_largest and setting["kind"] == "base"
            other_targets = config["other_targets"] if has_other_targets else []
            replicate_count = replicate_limits["symbols"] // isqrt(size_x * size_y)
            size_limits = [per_symbol * size_x for per_symbol in setting["per_symbol"]]
            if duplicate_curve := curves_by_key.get((setting["setting"], size_x)):
                size_limits += [duplicate_curve.min_sample_size, duplicate_curve.max_sample_size]
            curves_by_key[setting["setting"], size_x] = Curve(
                setting=setting["setting"],
                kind=setting["kind"],
                distribution=distribution,
                cluster_count=setting["clusters"],
                init=setting["start"],
                trial_count=setting["trials"],
                beta=setting.get("beta", inf),
                replicate_count=min(max(replicate_count, min_replicates), max_replicates),
                jackknife_group_count=min_replicates,
                min_sample_size=min(size_limits),
                max_sample_size=max(size_limits),
                targets=(config["target"], *other_targets),
                methods=_select_methods(setting, distribution, is_largest),
            )
    return list(curves_by_key.values())


def _select_methods(
    setting: dict[str, Any], distribution: Distribution, is_largest: bool
) -> tuple[str, ...]:
    """Return the methods that the report compares in this setting, at this alphabet size."""
    if setting["kind"] == "search" or "beta" in setting:
        return PAPER_METHODS
    if setting["kind"] == "base":
        return tuple(METHODS)
    methods = list(PAPER_METHODS)
    if is_largest:
        methods.append("double_clustering")
    if distribution.size_x != distribution.size_y:
        methods.append("propagation")
    return tuple(methods)


def _estimate_cost(curve: Curve) -> float:
    fit_cost = curve.trial_count * (SOFT_FIT_COST if curve.beta < inf else 1)
    fit_count = SIZES_PER_TARGET * len(curve.targets) * curve.replicate_count
    mean_alphabet_size = (curve.distribution.size_x + curve.distribution.size_y) / 2
    return fit_count * fit_cost * (FIT_OVERHEAD + mean_alphabet_size)


def _expand_settings(
    base: dict[str, Any], variations: list[dict[str, Any]]
) -> Iterator[dict[str, Any]]:
    """Merge each variation over `base`, and add its `setting` name and `kind`."""
    for variation in [base, *variations]:
        changed_keys = {key for key in variation if variation[key] != base.get(key)} - RANGE_KEYS
        name = ", ".join(
            NAME_TEMPLATES.get(key, f"{{}} {key}").format(variation[key])
            for key in sorted(changed_keys)
        )
        kind = "search" if changed_keys <= SEARCH_KEYS else "problem"
        yield base | variation | {"setting": name or "base", "kind": kind if name else "base"}


def _validate_setting(setting: dict[str, Any], config_key: str) -> None:
    min_per_symbol, max_per_symbol = setting["per_symbol"]
    if min_per_symbol >= max_per_symbol:
        raise ValueError(
            f"{config_key}: per_symbol must be increasing, got {setting['per_symbol']}"
        )
    if max_per_symbol * max(setting["sizes"]) > MAX_SAMPLES:
        raise ValueError(
            f"{config_key}: per_symbol={setting['per_symbol']} with sizes={setting['sizes']} "
            "exceeds the limit of 2**53 samples"
        )
    if setting["family"] == "independent":
        raise ValueError(
            f"{config_key}: family must have positive mutual information, got 'independent'"
        )
