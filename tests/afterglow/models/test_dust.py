"""Pei's formula against the measured curves that it was fitted to."""

import astropy.units as u
import numpy as np
import pytest

from grbstat.afterglow.models.dust import extinction
from grbstat.errors import InputError


@pytest.mark.parametrize(
    ("law", "column", "R_V"), [("mw", 0, 3.08), ("lmc", 2, 3.16), ("smc", 4, 2.93)]
)
def test_each_law_follows_its_measured_curve_and_no_other(real_data, law, column, R_V):
    measured = np.loadtxt(real_data / "afterglow" / "pei_extinct.txt")
    nu, expected = measured[:, column] * 2.99792458e14, 1 + measured[:, column + 1] / R_V
    np.testing.assert_allclose(extinction(nu, law), expected, rtol=0.04, atol=0.04)
    assert np.median(extinction(nu, law) / expected) == pytest.approx(1, abs=0.01)
    for other in {"mw", "lmc", "smc"} - {law}:
        assert not np.allclose(extinction(nu, other), expected, rtol=0.04, atol=0.04)


@pytest.mark.parametrize("law", ["mw", "LMC", "smc"])
def test_v_band_is_dimmed_by_about_a_v_and_radio_and_x_rays_not_at_all(law):
    assert extinction(550 * u.nm, law) == pytest.approx(1, abs=0.035)
    assert extinction([8e9, 2.4e17], law) == pytest.approx([0, 0], abs=1e-7)


def test_only_the_milky_way_and_lmc_have_the_bump_at_2175_angstrom():
    for law, has_bump in (("mw", True), ("lmc", True), ("smc", False)):
        at_bump, bluer = extinction([217.5, 195] * u.nm, law)
        assert (at_bump > bluer) == has_bump


@pytest.mark.parametrize(("nu", "law"), [(5e14, "calzetti"), (0, "mw"), (np.nan, "mw")])
def test_bad_input(nu, law):
    with pytest.raises(InputError):
        extinction(nu, law)
