"""Hydrogen's absorption, against published tables and formulas."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grbstat.afterglow.models import hydrogen


@pytest.mark.parametrize("z", [0.5, 1.5, 3.0, 5.5, 8.0])
def test_the_igm_follows_inoues_table(real_data, z):
    _, lines, *forest = np.loadtxt(real_data / "igm/LAFcoeff.txt").T
    _, _, *damped = np.loadtxt(real_data / "igm/DLAcoeff.txt").T
    wavelength = np.arange(915.1, 1300, 3.7) * (1 + z)
    x = wavelength[:, None] / lines
    laf = np.select(
        [x < 2.2, x < 5.7], [forest[0] * x**1.2, forest[1] * x**3.7], forest[2] * x**5.5
    )
    dla = np.where(x < 3, damped[0] * x**2, damped[1] * x**3)
    expected = ((x < 1 + z) * (laf + dla)).sum(axis=1)
    np.testing.assert_allclose(hydrogen.igm_depth(wavelength, z), expected, rtol=3e-3)


def test_the_forest_is_as_thick_as_quasars_show():
    """Becker et al. (2013): τ = 0.751 [(1 + z) / 4.5]^2.90 − 0.132."""
    z = np.array([2.5, 3.0, 4.0])
    measured = 0.751 * ((1 + z) / 4.5) ** 2.9 - 0.132
    np.testing.assert_allclose(hydrogen.igm_depth(1215.67 * (1 + z), z + 0.1), measured, rtol=0.1)


@pytest.mark.parametrize("column", [20.0, 21.0, 22.0])
def test_the_damped_line_has_the_textbook_width(column):
    """W = 7.3 Å (N / 1e20)^½, as in Draine (2011)."""
    wavelength = np.arange(1060, 3000, 0.05)
    absorbed = 1 - np.exp(-(10**column) * hydrogen.host_cross_section(wavelength))
    assert 0.05 * absorbed.sum() == pytest.approx(7.3 * 10 ** (column / 2 - 10), rel=0.07)


@given(st.floats(0, 12), st.floats(18, 23))
def test_nothing_passes_the_lyman_limit_and_more_gas_passes_less(z, column):
    rest = np.geomspace(300, 1e5, 200)
    passed = hydrogen.transmission(rest * (1 + z), z, column)
    assert (passed[rest < 911] == 0).all()
    assert (passed[rest > 6000] == 1).all()
    assert (hydrogen.transmission(rest * (1 + z), z, column + 1) <= passed).all()
