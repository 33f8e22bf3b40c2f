import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common import estimates


@given(st.lists(st.floats(-10, 10), min_size=3, max_size=20))
def test_jackknife_of_mean_equals_standard_error(values):
    means = [np.mean(values), *(np.delete(values, i).mean() for i in range(len(values)))]
    assert estimates.compute_jackknife_estimate(np.array(means)) == pytest.approx(
        estimates.estimate_mean(values), abs=1e-9
    )
