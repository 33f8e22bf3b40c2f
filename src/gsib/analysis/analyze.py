"""`analyze`: read and prepare the data, cross-fit both methods, and collect the result."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from gsib.analysis import clusters, preparation
from gsib.analysis.cross_fitting import ProgressCallback
from gsib.analysis.datasets import METHODS, ClusterCounts, Dataset, FeatureDataset, SymbolDataset
from gsib.analysis.evaluation import Evaluation, Settings, evaluate_dataset
from gsib.analysis.model import Model
from gsib.analysis.result import Analysis
from gsib.analysis.summary import Summary, create_summary
from gsib.distributions.checks import expand_per_side, validate_integer
from gsib.io.reader import get_schema, read_data
from gsib.io.table import FeatureTable
from gsib.messages import format_option

DEFAULT_MAX_CLUSTERS = {SymbolDataset: 32, FeatureDataset: 12}
MAX_CLUSTER_COUNT = 1000


def analyze(
    table: Any,
    n_clusters: int | ClusterCounts | None = None,
    seed: int = 0,
    *,
    x: Any = None,
    y: Any = None,
    count: Any = None,
    group: Any = None,
    lag: int = 0,
    circular: str | Sequence[str] = (),
    independent: bool = False,
    samples: int | None = None,
    error: float = 0.01,
    max_clusters: int | None = None,
    threads: int | None = None,
    progress: ProgressCallback = lambda step: None,
) -> Analysis:
    """Cluster X and Y by simultaneous and by independent compression, scored by cross-fitting.

    Parameters
    ----------
    table : array, sparse matrix, DataFrame, or the result of `read_table`
        Counts with X on the rows, or a frame with one observation in each row.
    n_clusters : int or (int, int), optional
        The numbers of clusters of X and of Y. By default they are selected from the data.
    seed : int
        The seed of the folds and the fits.
    x, y : column name or list of names, optional
        The columns of X and of Y. Columns of measurements are analyzed as features.
    count, group : column name, optional
        The column of each row's count, and that of the groups that are held out whole.
    lag : int
        Pair each row's X with the Y of this many rows later.
    circular : list of column names
        Columns that hold angles, in radians or degrees.
    independent : bool
        Whether each count or row is known to be an independent observation.
    samples : int, optional
        The N behind a table of proportions or weights.
    error : float
        The RMS error of the loss, in nats, for which `samples_needed` is computed.
    max_clusters : int, optional
        The most clusters to try on a side: by default 32, or 12 for features.
    threads : int, optional
        By default, one for each core. The result does not depend on it.
    progress : callable
        Called with a description of each long step.

    Returns
    -------
    Analysis
        The summary, the assignments and the fitted encoders.

    Examples
    --------
    >>> table = np.kron([[9, 1], [1, 9]], np.ones((10, 10)))
    >>> gsib.analyze(table).findings()[0]
    'Structure found: 2 × 2 clusters, chosen from the data.'
    """
    seed = validate_integer(seed, "seed", 0)
    if not (isinstance(error, Real) and 1e-6 <= error <= 10):
        raise ValueError(f"error must be from 1e-6 to 10 nats, got {error!r}")
    if not isinstance(lag, Integral):
        raise ValueError(f"lag must be an integer, got {lag!r}")
    circular = [str(circular)] if np.isscalar(circular) else list(map(str, circular))
    data = read_data(table, numeric=circular, x=x, y=y, count=count, group=group)
    data = preparation.apply_lag(data, int(lag)) if lag else data
    dataset: Dataset
    if isinstance(data, FeatureTable):
        if samples is not None:
            raise ValueError(f"{format_option('samples', samples)} does not apply to features")
        periods, notes = preparation.inspect_columns(data, circular)
        dataset = FeatureDataset.from_features(data, periods)
    elif circular:
        raise ValueError(f"{format_option('circular', circular)} applies only to numeric features")
    else:
        periods, notes = {}, []
        data = preparation.round_counts(data, samples, np.random.default_rng(seed))
        dataset = SymbolDataset.from_counts(data)
    if independent and dataset.group is not None:
        options = format_option("independent", True), format_option("group")
        raise ValueError(f"{options[0]} and {options[1]} are mutually exclusive")
    if max_clusters is None:
        max_clusters = DEFAULT_MAX_CLUSTERS[type(dataset)]
    settings = Settings(
        None if n_clusters is None else _validate_cluster_counts(n_clusters, dataset),
        _validate_cluster_count(max_clusters, "max_clusters"),
        seed,
        bool(independent),
        None if threads is None else validate_integer(threads, "threads"),
        progress,
    )
    with threadpool_limits(1):
        evaluation = evaluate_dataset(dataset, settings)
        summary = create_summary(evaluation, settings, float(error))
        summary |= {"notes": [*data.notes, *notes], "lag": int(lag), "circular": list(periods)}
        result = _create_result(evaluation, summary)
    if isinstance(data, FeatureTable) and isinstance(table, pd.DataFrame):
        result.rows.index = table.index[data.x.index - 1]
    return result


def _validate_cluster_count(value: Any, name: str) -> int:
    count = validate_integer(value, name)
    if count > MAX_CLUSTER_COUNT:
        raise ValueError(f"{format_option(name, count)} exceeds the limit of {MAX_CLUSTER_COUNT:,}")
    return count


def _validate_cluster_counts(n_clusters: Any, dataset: Dataset) -> ClusterCounts:
    name = "n_clusters"
    k, m = (_validate_cluster_count(value, name) for value in expand_per_side(n_clusters, name))
    if isinstance(dataset, SymbolDataset):
        height, width = dataset.source.counts.shape
        if k > height or m > width:
            option = format_option(name, (k, m))
            raise ValueError(f"{option} exceeds the number of symbols ({height} × {width})")
    elif 3 * max(k, m) > len(dataset.counts):
        option = format_option(name, (k, m))
        raise ValueError(f"{option} needs {3 * max(k, m)} rows, got {len(dataset.counts)}")
    return k, m


def _create_result(evaluation: Evaluation, summary: Summary) -> Analysis:
    fitter, cluster_counts, *_ = evaluation.decision.selection
    fits = [fitter.fit_encoders(method, cluster_counts, None) for method in METHODS]
    simultaneous, independent = (clusters.order_clusters(f, fitter.count_clusters(f)) for f in fits)
    table = fitter.count_clusters(simultaneous)
    dataset = fitter.dataset
    sides: list[Any]
    if isinstance(dataset, FeatureDataset):
        sides = clusters.tabulate_features(dataset, fitter, simultaneous, independent)
    else:
        sides = clusters.tabulate_symbols(dataset, simultaneous, independent, table)
    model = Model(get_schema(dataset.source), simultaneous[0], simultaneous[1])
    return Analysis(summary, sides[0], sides[1], dataset.source, table, model)
