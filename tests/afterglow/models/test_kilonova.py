"""The kilonova beside a direct integration, and beside AT2017gfo."""

import numpy as np
import pandas as pd
import pytest
from astropy import constants, units
from astropy.modeling.physical_models import BlackBody
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate

from grbstat import InputError, afterglow
from grbstat.afterglow.models import Kilonova

DAY, C, SUN, Z, DISTANCE = 86400.0, 2.99792458e10, 1.9884e33, 0.2, 3e27
NU = np.array([4e12, 1.4e14, 3e14, 6e14])
NAMES = "kn_mass", "kn_speed", "kn_opacity", "kn_floor"
ONE = Kilonova(Z, distance=DISTANCE, components=1)


def direct(t, mass, speed, opacity, floor):
    t = t / (1 + Z)
    delay = np.sqrt(2 * opacity * mass * SUN / (13.7 * speed * C**2))

    def heat(log_t):
        time = np.exp(log_t)
        days = time / DAY / np.sqrt(mass / 0.01) * (speed / 0.1) ** 1.5
        share = 0.36 * (np.exp(-0.56 * days) + np.log1p(0.34 * days**0.74) / (0.34 * days**0.74))
        power = 4e18 * mass * SUN * (0.5 - np.arctan((time - 1.3) / 0.11) / np.pi) ** 1.3
        return share * power * 2 * (time / delay) ** 2 * np.exp((time**2 - t**2) / delay**2)

    start = np.log(max(t**2 - 40 * delay**2, 4.0)) / 2
    light = integrate.quad(heat, start, np.log(t))[0]
    sigma = constants.sigma_sb.cgs.value
    temperature = max((light / (4 * np.pi * sigma * (speed * C * t) ** 2)) ** 0.25, floor)
    planck = BlackBody(temperature * units.K)(NU * (1 + Z) * units.Hz).value
    return 1e26 * (1 + Z) * light * planck / (4 * sigma * temperature**4 * DISTANCE**2)


@given(
    st.floats(0.1, 40),
    st.floats(1e-3, 0.1),
    st.floats(0.03, 0.4),
    st.floats(0.1, 30),
    st.floats(1000, 5000),
)
def test_the_table_follows_a_direct_integration(days, mass, speed, opacity, floor):
    values = mass, speed, opacity, floor
    flux = ONE.flux(days * DAY, NU, **dict(zip(NAMES, values, strict=True)))
    np.testing.assert_allclose(flux, direct(days * DAY, *values), rtol=0.03)


def test_two_components_add():
    t = np.geomspace(1e3, 1e7, 11)[:, None]
    blue, red = (
        dict(zip(NAMES, x, strict=True)) for x in [(0.02, 0.25, 0.5, 4e3), (0.05, 0.1, 5, 1200)]
    )
    both = {f"{k}_{end}": x[k] for end, x in [("blue", blue), ("red", red)] for k in NAMES[:3]}
    flux = Kilonova(Z, distance=DISTANCE).flux(t, NU, **both)
    np.testing.assert_allclose(flux, ONE.flux(t, NU, **blue) + ONE.flux(t, NU, **red), rtol=1e-4)


def test_it_follows_at2017gfo(real_data):
    path = real_data / "bursts/170817A/AT2017gfo_corrected.dat"
    table = afterglow.read(path, trigger="2017-08-17T12:41:04", limits=False).table
    blue = {"kn_mass_blue": 0.028, "kn_speed_blue": 0.21, "kn_opacity_blue": 0.1}
    red = {"kn_mass_red": 0.047, "kn_speed_red": 0.145, "kn_opacity_red": 2.9}
    flux = Kilonova(0.0098, distance="40.7 Mpc").flux(table["t"], table["nu"], **blue, **red)
    assert np.sqrt(np.mean((2.5 * np.log10(flux / table["flux"])) ** 2)) < 0.3


def test_three_components_are_refused():
    with pytest.raises(InputError, match="1 or 2"):
        Kilonova(components=3)


def test_a_fit_of_a_kilonova_alone_is_judged(quick):
    t, nu = np.tile(np.geomspace(1, 10, 6) * DAY, 2), np.repeat(NU[1:3], 6)
    rest = {"kn_speed": 0.2, "kn_opacity": 1, "kn_floor": 2500}
    flux = ONE.flux(t, nu, kn_mass=0.03, **rest)
    table = pd.DataFrame({"t": t, "nu": nu, "flux": flux, "flux_err": 0.05 * flux})
    fit = afterglow.fit(table, ONE, "chi2", priors=rest, sampler=quick, seed=1, progress=False)
    assert fit.samples["kn_mass"].median() == pytest.approx(0.03, rel=0.02)
    assert fit.is_adequate
