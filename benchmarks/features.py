"""`FeatureBottleneck` against k-means + LDA and ridge CCA + k-means; its stability and its limits.

    python benchmarks/features.py [--data DIRECTORY] [--save FILE] [--compare FILE ...]

`feature_datasets.py` lists the files of DIRECTORY. The score is the held-out I(Tx;Ty) in nats, with
the Miller-Madow correction. CCA gets the ridge and rank with the best mean test score.

To compare with another version, run `--only default --save FILE` with its `src` on PYTHONPATH, and
pass FILE to `--compare`. Any CSV with the same columns adds its methods as baselines.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score, mutual_info_score
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import gsib
from feature_datasets import Dataset, load_external_datasets, load_installed_datasets

type Pair = list[np.ndarray]

CCA_RIDGES = 0.01, 0.3, 10.0
SEED_COUNT = 3


def predict_bottleneck(train: Pair, test: Pair, cluster_count: int, fraction: float = 1) -> Pair:
    rows = slice(round(fraction * len(train[0])))
    return gsib.FeatureBottleneck(cluster_count).fit(train[0][rows], train[1][rows]).predict(*test)


def standardize_features(train: Pair, test: Pair) -> tuple[Pair, Pair]:
    """Standardize with a floor on the scale, so that rare features stay small."""
    scalers = [StandardScaler().fit(side) for side in train]
    for scaler in scalers:
        scaler.scale_ = np.maximum(scaler.scale_, np.median(scaler.scale_) / 2)
    return tuple(
        list(map(StandardScaler.transform, scalers, pair, strict=True)) for pair in (train, test)
    )


def predict_kmeans_lda(train: Pair, test: Pair, cluster_count: int) -> Pair:
    (x, y), (test_x, test_y) = standardize_features(train, test)
    kmeans = KMeans(cluster_count, n_init=3, random_state=0).fit(y)
    shrinkage = 0.1 if len(x) > 5 * x.shape[1] else 0.6
    priors = np.full(cluster_count, 1 / cluster_count)
    classifier = LinearDiscriminantAnalysis("lsqr", shrinkage, priors).fit(x, kmeans.labels_)
    return [classifier.predict(test_x), kmeans.predict(test_y)]


def generate_cca_labels(train: Pair, test: Pair, cluster_count: int) -> Iterator[tuple[str, Pair]]:
    train, test = standardize_features(train, test)
    decompositions = [np.linalg.svd(side / len(side) ** 0.5, full_matrices=False) for side in train]
    for ridge in CCA_RIDGES:
        whiten_x, whiten_y = (svd.Vh.T / np.sqrt(svd.S**2 + ridge) for svd in decompositions)
        svd = np.linalg.svd((train[0] @ whiten_x).T @ (train[1] @ whiten_y), full_matrices=False)
        for rank in (1, 2, cluster_count - 1):
            directions = whiten_x @ svd.U[:, :rank], whiten_y @ svd.Vh[:rank].T
            labels = [
                KMeans(cluster_count, random_state=0)
                .fit(train_rows @ weights)
                .predict(test_rows @ weights)
                for train_rows, test_rows, weights in zip(train, test, directions, strict=True)
            ]
            yield f"CCA {ridge} {rank}", labels


METHODS: dict[str, Callable[[Pair, Pair, int], Pair]] = {
    "default": predict_bottleneck,
    "half rows": partial(predict_bottleneck, fraction=0.5),
    "LDA": predict_kmeans_lda,
}


def compute_information(labels_x: np.ndarray, labels_y: np.ndarray) -> float:
    degrees_of_freedom = (len(set(labels_x)) - 1) * (len(set(labels_y)) - 1)
    return mutual_info_score(labels_x, labels_y) - degrees_of_freedom / (2 * len(labels_x))


def score_methods(dataset: Dataset, n: int, methods: list[str]) -> pd.DataFrame:
    rows = []
    for split, indices in enumerate(dataset.generate_splits(n)):
        train, test = ([dataset.x[subset], dataset.y[subset]] for subset in indices)
        for name in filter(METHODS.__contains__, methods):
            start_time = time.process_time()
            labels = METHODS[name](train, test, dataset.cluster_count)
            rows.append(
                (split, name, compute_information(*labels), time.process_time() - start_time)
            )
        if "CCA" in methods:
            for name, labels in generate_cca_labels(train, test, dataset.cluster_count):
                rows.append((split, name, compute_information(*labels), np.nan))
    scores = pd.DataFrame(rows, columns=["split", "method", "information", "seconds"])
    return scores.assign(data=dataset.name, n=n)


def format_comparison(scores: pd.DataFrame) -> str:
    """Return the mean scores, and the paired differences from the best baselines."""
    score_table = scores.pivot(index="split", columns="method", values="information")
    if len(variants := score_table.filter(like="CCA ").columns):
        score_table = score_table.assign(
            CCA=score_table[score_table[variants].mean().idxmax()]
        ).drop(columns=variants)
    parts = [f"{method} {mean:.3f}" for method, mean in score_table.mean().items()]
    baselines = {
        "default": score_table.drop(columns=["default", "half rows"], errors="ignore"),
        "half rows": score_table.filter(["LDA", "CCA"]),
    }
    for method, columns in baselines.items():
        if method in score_table and len(columns.columns):
            difference = score_table[method] - score_table[best_method := columns.mean().idxmax()]
            parts.append(
                f"{method} − {best_method} {difference.mean():+.3f} ± {difference.sem():.3f}"
            )
    seconds = scores.groupby("method").seconds.mean().filter(regex="^(default|other)")
    return " | ".join([*parts, *(f"{method} {value:.2f} s" for method, value in seconds.items())])


def print_stability(dataset: Dataset, n: int) -> None:
    """Print the adjusted Rand index between fits, and the least σ₂/σ₁ of an encoder's weights."""
    rand_indices = {"seeds": [], "seeds and 10% of the rows": []}
    singular_value_ratios = []
    for (train, test), variation in product(dataset.generate_splits(n), rand_indices):
        labels = []
        for seed in range(SEED_COUNT):
            rows = train if variation == "seeds" else train[train % 10 != seed]
            model = gsib.FeatureBottleneck(dataset.cluster_count, random_state=seed)
            model.fit(dataset.x[rows], dataset.y[rows])
            labels.append(model.predict(dataset.x[test], dataset.y[test]))
            for weights, side in ((model.coef_x_, dataset.x), (model.coef_y_, dataset.y)):
                logits = (side[test] - side[test].mean(axis=0)) @ (weights - weights.mean(axis=0)).T
                first_value, second_value = np.linalg.svdvals(logits)[:2]
                singular_value_ratios.append(second_value / first_value)
        for first, second_value in combinations(labels, 2):
            rand_indices[variation].append(
                list(map(adjusted_rand_score, first, second_value, strict=True))
            )
    for variation, values in rand_indices.items():
        print(f"  adjusted Rand index of X, Y over {variation}: {np.mean(values, axis=0).round(2)}")
    print(f"  least ratio of singular values: {min(singular_value_ratios):.2f}", flush=True)


def print_large_fit_times() -> None:
    """Time fits of eight planted classes in tall dense data and in wide sparse data."""
    rng = np.random.default_rng(0)
    classes = rng.integers(8, size=10**5)
    tall_data = [rng.normal(rng.normal(scale=0.25, size=(8, 200))[classes]) for _ in "XY"]
    wide_data = []
    for _ in "XY":
        topical_words = 200 * classes[:3000, None] + rng.integers(200, size=(3000, 15))
        words = np.hstack([topical_words, rng.integers(20_000, size=(3000, 85))]).ravel()
        wide_data.append(sp.csr_array((np.ones(words.size), (np.arange(3000).repeat(100), words))))
    for x, y in (tall_data, wide_data):
        start_time = time.process_time()
        model = gsib.FeatureBottleneck(8).fit(x, y)
        print(f"{x.shape}: {time.process_time() - start_time:.1f} s, {model.relevance_:.2f} nats")


def main() -> None:
    parts = [*METHODS, "CCA", "stability", "large"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIRECTORY")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--save", type=Path, metavar="FILE")
    parser.add_argument("--compare", type=Path, nargs="+", default=[], metavar="FILE")
    options = parser.parse_args()
    saved_tables = [pd.read_csv(path).replace({"default": "other"}) for path in options.compare]
    external_datasets = load_external_datasets(options.data) if options.data else []
    tables = []
    for dataset in [*external_datasets, *load_installed_datasets()]:
        for n in dataset.train_sizes:
            tables.append(score_methods(dataset, n, options.only))
            saved_rows = [
                rows[(rows.data == dataset.name) & (rows.n == n)] for rows in saved_tables
            ]
            if len(tables[-1]):
                comparison = format_comparison(pd.concat([tables[-1], *saved_rows]))
                print(f"{dataset.name}, N = {n}: {comparison}", flush=True)
            if "stability" in options.only and dataset.name == "motor cortex":
                print_stability(dataset, n)
    if options.save:
        pd.concat(tables).to_csv(options.save, index=False)
    if "large" in options.only:
        print_large_fit_times()


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
