from math import log

import numpy as np
import pandas as pd
import pytest

import gsib
from fitted.ranking.rank_encoders import Settings, create_candidate_encoders, measure_rankings
from gsib import families


@pytest.mark.parametrize("n", [10, 500, 50_000])
def test_candidate_encoders_with_one_seed_resample_same_counts(n):
    candidates = create_candidate_encoders(families.planted(32, 8), 8, 0.1, 0).values()
    entropy_x = gsib.Statistic.entropy(gsib.information.statistics.H.X)
    first, *others = (gsib.resample(entropy_x, candidate, n, 600, 5) for candidate in candidates)
    assert first.std() > 0
    for other in others:
        np.testing.assert_allclose(other, first)


def test_rankings_on_sparse_sample_prefer_finer_clusters_only_for_two_gibs():
    settings = {"groups": 4, "strength": 0.6, "beta": 10, "moved": 0.1, "replicates": 50}
    rows = pd.DataFrame(
        measure_rankings(Settings(**settings, sizes=[256], samples=[1000, 100_000]), 0)
    )
    finer_rows = rows[rows.rival == "finer"]
    np.testing.assert_allclose(finer_rows.difference, 2 * log(2))
    assert list(finer_rows.wrong) == [0, 1, 0, 0]
