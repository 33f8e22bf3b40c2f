import numpy as np
import pytest

import gsib
from fitted.methods import OBJECTIVES
from fitted.scoring import compute_relevances
from gsib import families


@pytest.mark.parametrize("family", [families.zipf, families.dirichlet])
def test_relevances_of_soft_encoders_match_compression(family):
    joint = family((12, 9)).joint
    rng = np.random.default_rng(0)
    encoders = rng.dirichlet([0.3] * 3, 12), rng.dirichlet([0.3] * 4, 9)
    compression = gsib.Compression(joint, *encoders)
    relevances = compute_relevances(joint, *encoders)
    statistics = gsib.I_TX_TY, gsib.I_TX_Y, gsib.I_TY_X
    assert list(relevances) == pytest.approx([*map(compression.value, statistics)])
    for method, loss in OBJECTIVES.items():
        assert relevances.get_objective(method) == pytest.approx(-compression.value(loss))
