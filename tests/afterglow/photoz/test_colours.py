"""Taking the light curve out of photometry whose epochs do not match."""

import numpy as np
import pandas as pd
import pytest

from grbstat.afterglow import Photometry
from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.photoz.colours import colours, usable_rows


def curve(t):
    """It rises to a peak at 500 s and has a bump at three hours, unlike the typical one."""
    return t / (1 + t / 500) ** 2.3 * (1 + np.exp(-(np.log(t / 1e4) ** 2) / 0.3))


def photometry(times, factors, **columns):
    rows = [(name, t, factors[name] * curve(t)) for name, own in times.items() for t in own]
    table = pd.DataFrame(rows, columns=["filter", "t", "flux"])
    nu = [FILTERS[name].nu for name in table["filter"]]
    return table.assign(**{"nu": nu, "flux_err": 0.03 * table["flux"], **columns})


def colour(table, blue="g", red="r"):
    found = colours(usable_rows(Photometry(table).table))
    weights = (found.table["name"] == blue) * 1.0 - (found.table["name"] == red)
    return weights @ found.table["ln_flux"], np.sqrt(weights @ found.covariance @ weights)


DENSE = {"r": np.geomspace(100, 1e5, 40), "g": [170, 2e3, 8e3, 1.2e4]}


def test_a_colour_is_found_across_a_peak_and_a_bump():
    value, error = colour(photometry(DENSE, {"r": 1, "g": 0.5}))
    assert value == pytest.approx(np.log(0.5), abs=0.03)
    assert error < 0.05


def test_a_wrong_point_does_not_move_it():
    table = photometry(DENSE, {"r": 1, "g": 0.5})
    table.loc[len(table) - 3, ["flux", "flux_err"]] *= 5
    assert colour(table)[0] == pytest.approx(np.log(0.5), abs=0.06)


def test_its_error_grows_with_the_gap_between_the_filters():
    pairs = (photometry({"r": [3e3], "g": [t]}, {"r": 1, "g": 1}) for t in (3e3, 6e3, 1e5))
    together, near, far = (colour(table)[1] for table in pairs)
    assert together < 0.25
    assert 2 * together < near < far / 2


def test_only_a_filters_deepest_limit_counts():
    table = photometry(DENSE, {"r": 1, "g": 0.5})
    table["is_limit"] = table["filter"] == "g"
    table.loc[len(table) - 2, "flux"] /= 4
    assert colour(table)[0] == pytest.approx(np.log(0.5 / 4), abs=0.05)


def test_thousands_of_points_are_binned():
    times = {"r": np.geomspace(100, 1e5, 6000), "g": np.geomspace(300, 3e4, 3000)}
    assert colour(photometry(times, {"r": 1, "g": 0.5}))[0] == pytest.approx(-0.693, abs=0.02)
