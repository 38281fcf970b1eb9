"""The supernova beside SN 1998bw's magnitudes, and how it scales."""

import numpy as np
import pandas as pd
import pytest
from astropy.cosmology import Planck18

from grbstat import InputError, afterglow
from grbstat.afterglow import Jet, Uniform
from grbstat.afterglow.models import Supernova
from grbstat.afterglow.models.supernova import log10_luminosity

DAY, C = 86400.0, 2.99792458e14
SAME = {"sn_luminosity": 1, "sn_stretch": 1}
T, NU = np.geomspace(0.3, 900, 23)[:, None] * DAY, np.geomspace(5e13, 2e15, 17)


def test_it_follows_sn_1998bw(real_data):
    path = real_data / "bursts/980425/GRB980425-SN1998bw_Optical_Master.txt"
    raw = pd.read_csv(path, sep="\t").query("5 <= time <= 60 and band in ['B', 'V', 'R', 'I']")
    # Bessell et al. 1998: wavelength [µm] and flux of magnitude 0 [Jy]; and A/A_V.
    bands = {"B": (0.438, 4063, 1.32), "V": (0.545, 3636, 1), "R": (0.641, 3064, 0.82)}
    wavelength, zero, dust = np.transpose([bands.get(b, (0.798, 2416, 0.6)) for b in raw["band"]])

    def rms(**values):
        flux = Supernova(z=0.0085).flux(raw["time"] * DAY, C / wavelength, **values)
        return np.sqrt(np.mean((0.16 * dust - 2.5 * np.log10(flux / zero / 1e3) - raw["mag"]) ** 2))

    assert len(raw) > 100
    assert rms(**SAME) < 0.1
    assert rms(sn_luminosity=1, sn_stretch=1.3) > 0.15


@pytest.mark.parametrize("z", [0.01, 0.34, 2.0])
def test_redshift_luminosity_stretch_and_colour(z):
    flux = Supernova(z).flux(T, NU, sn_luminosity=0.7, sn_stretch=0.8, sn_colour=0.5)
    wavelength, distance = C / NU / (1 + z), Planck18.luminosity_distance(z).to_value("cm")
    luminosity = 0.7 * 10 ** log10_luminosity(T / DAY / (1 + z) / 0.8, wavelength)
    expected = 1e26 * (1 + z) * luminosity * (0.541 / wavelength) ** 0.5 / (4 * np.pi * distance**2)
    np.testing.assert_allclose(flux, expected, rtol=0.015)


def test_the_ultraviolet_is_blanketed_and_the_radio_and_x_rays_are_dark():
    radio, v, far_uv, xray = Supernova(0.01).flux("15 d", [1e10, 5.5e14, 1.5e15, 2e17], **SAME)
    assert 0.003 * v < far_uv < 0.03 * v
    assert max(radio, xray) < 1e-290


def test_a_fitted_redshift_comes_from_the_sum():
    model = Jet(z=Uniform(0.1, 3)) + Supernova()
    at = model.only("supernova").flux
    for z in (0.15, 1.2):
        np.testing.assert_allclose(at(T, NU, z=z, **SAME), Supernova(z).flux(T, NU, **SAME), 1e-4)
    alone = Supernova(Uniform(0.1, 3))
    assert alone.flux(1e6, 5e14, z=0.5, **SAME) == pytest.approx(at(1e6, 5e14, z=0.5, **SAME))


def test_it_needs_a_distance_and_one_redshift():
    with pytest.raises(InputError, match="needs a redshift"):
        Supernova().flux(1e6, 5e14, **SAME)
    with pytest.raises(InputError, match="disagree on z"):
        afterglow.Jet(z=1) + Supernova(z=0.5)
