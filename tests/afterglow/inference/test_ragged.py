"""Error floors for bands that mix calibrations."""

import numpy as np
import pandas as pd
import pytest

from grbstat import afterglow
from grbstat.afterglow.inference.gp.points import Points
from grbstat.afterglow.inference.ragged import floored

BANDS = {"I": 3.8e14, "R": 4.6e14, "B": 6.8e14}


def photometry(seed, offset=0.0, understated=1.0):
    """Three bands with errors of 0.01 dex. Half of I's rows are `offset` dex brighter."""
    rng, t = np.random.default_rng(seed), np.geomspace(1e4, 1e6, 60)
    parts = []
    for band, nu in BANDS.items():
        level = -0.8 * np.log10(t / 1e5) - 0.5 * np.log10(1 + (t / 1e5) ** 3)
        level += 0.01 * understated * rng.normal(size=len(t))
        flux = 10 ** (level + offset * (band == "I") * (rng.random(len(t)) < 0.5))
        columns = {"flux": flux, "flux_err": 0.01 * np.log(10) * flux}
        parts.append(pd.DataFrame({"t": t, "nu": nu, "band": band, **columns}))
    return afterglow.Photometry(pd.concat(parts, ignore_index=True))


@pytest.mark.parametrize("seed", range(5))
def test_only_the_mixed_band_gets_a_floor_and_it_is_the_scatter(seed):
    floors = floored(Points.of(photometry(seed, offset=0.16).table))[1]
    assert floors == {"I": pytest.approx(0.08, rel=0.5)}


@pytest.mark.parametrize("understated", [1, 3])
@pytest.mark.parametrize("seed", range(5))
def test_errors_that_are_right_or_all_too_small_are_left_alone(seed, understated):
    assert floored(Points.of(photometry(seed, understated=understated).table))[1] == {}


def test_a_fit_notes_the_floor_and_can_do_without():
    data, jet = photometry(0, offset=0.16), afterglow.Jet(z=1.0)
    assert any("error floor [mag]: I 0." in n for n in afterglow.Problem(data, jet).data.notes)
    plain = afterglow.Problem(data, jet, screen_outliers=False)
    np.testing.assert_allclose(plain.points.noise, 1e-4)
