import numpy as np
import pandas as pd

import gsib
from fitted.flights import data
from fitted.flights.study_flights import Settings, measure_full_fits, measure_learning_curves
from gsib import families


def test_load_flights_by_destination_has_published_size():
    counts = data.load_flights("destination").count_pairs()
    assert (counts.shape, counts.sum(), counts.nnz) == ((4043, 104), 334_264, 44_396)


def test_learning_curves_on_independent_data_have_no_held_out_information():
    x, y = np.random.default_rng(0).integers(200, size=(2, 2000))
    noise = data.Flights(x, y)
    rows = pd.DataFrame(
        measure_learning_curves(
            noise, Settings(clusters=2, samples=[1000], resamples=20, splits=3, trials=1), 0
        )
    ).set_index("arm")
    assert rows.in_sample["simultaneous"] > 0.05
    assert rows.held_out.max() < 0.005


def test_full_fits_of_each_method_maximise_its_own_objective():
    counts = gsib.sample(families.dirichlet(12).joint, 10**5)
    rows = pd.DataFrame(
        measure_full_fits(
            counts, Settings(clusters=3, samples=[], resamples=20, splits=3, trials=8), 0
        )
    )
    rows = rows.set_index("arm")
    assert (rows.joint.idxmax(), rows.one_sided.idxmax()) == ("simultaneous", "independent")
