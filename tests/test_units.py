"""A unit, or a number with one, means the same to every reader and every function."""

import numpy as np
import pandas as pd
import pytest
from astropy import units as u
from astropy.table import MaskedColumn
from hypothesis import given
from hypothesis import strategies as st

from grbstat import InputError
from grbstat.quantities import hertz, number, numbers, seconds
from grbstat.units import energy_range, factor, parse_unit


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("DAYS", "d"),
        ("10³ s", "ks"),
        ("ms", "ms"),
        ("Ms", "Ms"),
        (r"$\mu$Jy/beam", "uJy"),
        ("×10⁻³ Jy", "mJy"),
        ("x1e-3 Jy", "mJy"),
        (r"$10^{51}\,\mathrm{erg\,s^{-1}}$", "1e51 erg/s"),
        ("2.5 × 10^-8 ERGS/CM2/SEC", "2.5e-8 erg/(cm2 s)"),
        ("10**(-7) erg·cm⁻²", "1e-7 erg/cm2"),
        ("10-7W", "erg/s"),
        ("erg/s/cm^2/A", "erg/(s cm2 AA)"),
        ("photons cm-2 s-1", "ph/(cm2 s)"),
        ("1/cm2/s", "1/(cm2 s)"),
        ("µas", "uas"),
        ("degrees", "deg"),
        ("Mpc", "Mpc"),
    ],
)
def test_spellings_agree_with_astropy(text, same):
    other = u.Unit(u.Unit(same) * 4)
    assert factor(text, str(other)) == pytest.approx(0.25, rel=1e-12)


def test_a_photon_flux_is_no_flux_density_although_their_dimensions_agree():
    assert factor("keV/cm2/s/keV", "uJy") == pytest.approx(662.607015)  # Planck's constant
    assert factor("cm-2 s-1", "uJy") is factor("uJy", "ph / (cm2 s)") is None


@pytest.mark.parametrize("text", ["cerg/s", "cJy", "dex(mJy)", "0 s", "1e999 s", "10^3", ""])
def test_a_slip_is_no_unit(text):
    assert parse_unit(text) is None


@given(st.text("0123456789.e^-+*/() x⁻²$\\{}ergscmJy", max_size=12))
def test_any_text_is_a_unit_or_none(text):
    assert (unit := parse_unit(text)) is None or unit.size >= 0


@pytest.mark.parametrize("value", [7200, "7200", "2 hr", "2h", "120 Minutes", 2 * u.h])
def test_a_time_means_the_same_everywhere(value):
    assert seconds(value, "t") == number(value, "s", "t") == 7200
    assert numbers([[value], ["30 days"]], "s", "t").tolist() == [[7200], [30 * 86400]]


def test_arrays_may_be_masked_or_hold_text():
    masked = MaskedColumn([1.0, 2.0], mask=[False, True], unit="min")
    np.testing.assert_array_equal(numbers(masked, "s", "t"), [60, np.nan])
    assert numbers(pd.Series(["1 min", 5]), "s", "t").tolist() == [60, 5]
    assert numbers("2 /cm2/s", "ph / (cm2 s)", "flux") == 2


def test_a_frequency_may_be_a_wavelength_or_an_energy():
    for text in ("6 cm", "5500 Angstrom", "1 keV"):
        expected = u.Quantity(text).to_value("Hz", u.spectral())
        assert [hertz(text), number(text, "Hz", "nu")] == pytest.approx([expected] * 2)
    assert hertz("2 d") is hertz("6") is None
    assert energy_range("flux (10 keV – 1 MeV)", kev=1) == (10, 1000)
    assert energy_range("[10-12 keV/cm2/s]") is None


@pytest.mark.parametrize("value", ["3 GHz", "soon", 3 * u.m, True, None, np.nan, [1, 2], 10**400])
def test_what_is_no_time_is_refused(value):
    with pytest.raises(InputError, match="t_min must be"):
        seconds(value, "t_min")
