"""Luminosities and volumes against astropy's own integrals."""

import numpy as np
import pytest
from astropy import units
from astropy.cosmology import FlatLambdaCDM, LambdaCDM, Planck18, w0waCDM
from scipy.integrate import quad

from grbstat.population import luminosity
from grbstat.population.estimators.rates import Shells

DEFAULT = FlatLambdaCDM(70, 0.3)


@pytest.mark.parametrize(
    "cosmology", [None, Planck18, LambdaCDM(60, 0.3, 0.5), w0waCDM(70, 0.3, 0.7, -0.8, 0.3)]
)
def test_luminosity_in_any_cosmology(cosmology):
    z = np.geomspace(1e-3, 30, 25)
    distance = (cosmology or DEFAULT).luminosity_distance(z).to_value("cm")
    expected = 4 * np.pi * distance**2 * 1e-8 * (1 + z) ** -0.4
    found = luminosity(z, 1e-11 * units.W / units.m**2, beta=0.6, cosmology=cosmology)
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_exposure_is_volume_over_time_dilation():
    shells = Shells.up_to(5, DEFAULT, survey=2.0)
    per_sr = quad(lambda z: DEFAULT.differential_comoving_volume(z).value / (1 + z), 0, 3)[0]
    assert shells.exposure[shells.z < 3].sum() == pytest.approx(8e-9 * np.pi * per_sr, rel=1e-4)
