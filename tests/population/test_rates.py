"""Smoothing and the excess, on counts without noise."""

import numpy as np
import pytest

from grbstat.population.estimators.rates import Shells
from grbstat.population.histories import madau_dickinson
from grbstat.population.sample.cosmology import flat

SHELLS = Shells.up_to(9, flat(), survey=1.0)
ALL = slice(0, len(SHELLS.z))


def test_a_constant_rate_comes_back_exactly():
    counts = 3 * SHELLS.exposure[None]
    np.testing.assert_allclose(SHELLS.smoothed(counts, ALL, bursts=100), 3)
    np.testing.assert_allclose(SHELLS.binned(counts), 3)


@pytest.mark.parametrize(("bursts", "bias"), [(100, 0.03), (1000, 0.01)])
def test_smoothing_keeps_the_peak_of_star_formation(bursts, bias):
    truth, inner = madau_dickinson(SHELLS.z), (SHELLS.z > 0.5) & (SHELLS.z < 4)
    [smooth] = SHELLS.smoothed((truth * SHELLS.exposure)[None], ALL, bursts)
    np.testing.assert_allclose(smooth[inner], truth[inner], rtol=bias)


def test_the_excess_is_the_factor_put_in_below_z_of_one():
    history = madau_dickinson(SHELLS.z)
    counts = 5 * history * SHELLS.exposure * np.where(SHELLS.z < 1, 3, 1)
    for known in (history, np.where((SHELLS.z > 0.4) & (SHELLS.z < 2), history, np.nan)):
        assert np.ravel(SHELLS.compare(counts[None], known)) == pytest.approx([3, 5])
