"""Jet's interface: units, shapes, errors, and the quantities derived from the flux."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from astropy import units as u
from astropy.cosmology import Planck18
from astropy.table import Column
from scipy.integrate import quad

from grbstat.afterglow import Jet
from grbstat.afterglow.models.jet.radiation import A_STAR_PER_DENSITY
from grbstat.errors import InputError


def test_quantities_equal_plain_numbers(burst):
    plain = Jet(0.01, distance=40.7 * 3.0856775814913673e24).flux(
        [86400, 172800], 2.99792458e14, **burst
    )
    burst |= {"theta_0": (0.1 * u.rad).to(u.deg), "E_iso": 1e46 * u.J, "n_0": 1e6 / u.m**3}
    jet = Jet(0.01, distance=40.7 * u.Mpc)
    for t in ([1, 2] * u.day, Column([24, 48], unit="h")):
        np.testing.assert_allclose(jet.flux(t, 1 * u.um, **burst), plain)


@pytest.mark.parametrize("method", ["table", "direct"])
def test_shapes(method, burst):
    jet, t, nu = Jet(1.0, method=method), np.array([[1e4], [1e5], [1e6]]), [1e9, 1e15]
    grid = jet.flux(t, nu, **burst)
    assert grid.shape == (3, 2)
    assert jet.flux(100_000, 1e15, **burst) == pytest.approx(grid[1, 1])
    assert isinstance(jet.flux(1e5, 1e15, **burst), float)
    assert jet.flux([], 1e15, **burst).shape == jet.breaks([], **burst).nu_m.shape == (0,)
    assert jet.breaks(t, **burst).nu_c.shape == (3, 1)
    assert jet.band_flux(t, nu, 1e16, **burst).shape == (3, 2)


def test_distance_follows_the_redshift_unless_given():
    assert replace(Jet(1.0), z=2.0).luminosity_distance == pytest.approx(
        Planck18.luminosity_distance(2.0).to_value(u.cm)
    )
    assert Jet(1.0, distance=1e26).luminosity_distance == 1e26


def test_settings_and_pickles_give_an_equal_jet():
    jet = Jet(np.float64(0.5), medium="Wind", structure="top-hat", distance=1 * u.Gpc)
    assert (jet.medium, jet.structure) == ("wind", "tophat")
    assert Jet(**jet.settings()) == pickle.loads(pickle.dumps(jet)) == jet
    assert len(pickle.dumps(jet)) < 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "redshift z above 0, or a distance"),
        ({"z": -1}, "z must be between"),
        ({"z": np.nan}, "z must be between"),
        ({"distance": 40.7}, "distance is in cm"),
        ({"distance": 3 * u.s}, "units like cm"),
        ({"z": 1, "medium": "bubble"}, "ism or wind"),
    ],
)
def test_bad_jets(options, message):
    with pytest.raises(InputError, match=message):
        Jet(**options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"theta_0": 0.005}, "theta_0 must be between 0.01"),
        ({"theta_0": 5.0}, "theta_0 must be between"),
        ({"E_iso": 53}, "E_iso must be between"),
        ({"p": 1.0}, "p must be above 1"),
        ({"n_0": np.nan}, "n_0 must be between"),
        ({"p": [2.2, 2.4], "t": [1e4, 1e5, 1e6]}, "do not broadcast"),
        ({"eps_e": 0.1}, "eps_e is unknown"),
        ({"t": [1e4, 0]}, "t must be positive"),
        ({"nu": np.nan}, "nu must be positive"),
        ({"t": 3 * u.m}, "units like s"),
        ({"t": [1, 2, 3], "nu": [1e9, 1e10]}, "do not broadcast"),
    ],
)
def test_bad_arguments(change, message, burst):
    with pytest.raises(InputError, match=message):
        Jet(1.0).flux(**{"t": 1e5, "nu": 1e9} | burst | change)


def test_xi_is_required(burst):
    del burst["xi_N"]
    with pytest.raises(InputError, match="xi_N is missing"):
        Jet(1.0).flux(1e5, 1e9, **burst)


@pytest.mark.parametrize("band", [(7.25e16, 2.42e18), (1e8, 1e19)])
def test_band_flux_is_the_integral(band, burst):
    jet = Jet(1.0)
    exact = quad(lambda x: np.exp(x) * jet.flux(1e5, np.exp(x), **burst), *np.log(band), limit=200)
    low, high = (band * u.Hz).to(u.AA, u.spectral())[::-1]
    assert jet.band_flux(1e5, low, high, **burst) / 1e-26 == pytest.approx(exact[0], rel=1e-3)


@pytest.mark.parametrize("method", ["table", "direct"])
@pytest.mark.parametrize("medium", ["ism", "wind"])
def test_breaks_rebuild_the_spectrum(method, medium, burst):
    burst |= {"theta_0": 0.5, "n_0": 0.001, "eps_B": 1e-5, "eps_e_bar": 0.3}
    jet = Jet(2.0, medium=medium, method=method, physics="boxfit")
    nu_a, nu_m, nu_c, peak = jet.breaks(1e4, **burst)
    nu = np.array([nu_a / 30, (nu_a * nu_m) ** 0.5, (nu_m * nu_c) ** 0.5, nu_c * 1e3])
    sharp = peak * np.minimum(nu / nu_a, 1) ** (5 / 3) * np.minimum(nu / nu_m, 1) ** (1 / 3)
    sharp *= np.maximum(nu / nu_m, 1) ** -0.7 * np.maximum(nu / nu_c, 1) ** -0.5
    absorbed, *thin = np.log10(jet.flux(1e4, nu, **burst) / sharp)
    np.testing.assert_allclose(thin, 0, atol=0.05)
    # The image darkens from its middle outward, so ν² is only slowly approached.
    assert abs(absorbed) < 0.2


@pytest.mark.parametrize("medium", ["ism", "wind"])
def test_the_light_curve_steepens_at_the_jet_break(medium, burst):
    jet = Jet(1.0, medium=medium, physics="boxfit")
    t = jet.jet_break(**burst) * np.array([1e-4, 1e-3, 3, 10])
    flux = np.log(jet.flux(t, 1e22, **burst))
    before, _, after = np.diff(flux) / np.diff(np.log(t))
    assert before == pytest.approx(-1.3, abs=0.1)
    assert after < -2
    assert jet.jet_break(**burst | {"theta_0": 1.6}) == np.inf


def test_jet_break_matches_sari_piran_and_halpern(burst):
    burst |= {"E_iso": 1e52, "theta_obs": 0.0}
    assert Jet(1.0).jet_break(**burst) == pytest.approx(2 * 6.2 * 3600, rel=0.1)


def test_a_star():
    assert pytest.approx(1, rel=0.01) == 29.9 * A_STAR_PER_DENSITY
