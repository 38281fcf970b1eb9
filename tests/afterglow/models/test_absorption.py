"""Hydrogen in a fit: through each filter's curve, at a known or a fitted redshift."""

import numpy as np
import pandas as pd
import pytest
from sedpy import observate

from grbstat.afterglow import Host, Jet, Photometry, Problem, Uniform
from grbstat.afterglow.data.filters import FILTERS
from grbstat.afterglow.models import Hydrogen
from grbstat.afterglow.models.hydrogen import transmission
from grbstat.errors import InputError

SEVEN = ["g", "r", "i", "z", "J", "H", "Ks"]


def photometry(filters, others=(1e10, 2.4e17)):
    rows = [{"filter": name, "nu": FILTERS[name].nu} for name in filters]
    rows += [{"filter": "", "nu": nu} for nu in others]
    table = pd.DataFrame(rows).merge(pd.DataFrame({"t": [1e4, 3e4, 1e5]}), how="cross")
    return Photometry(table.assign(flux=0.01, flux_err=0.001))


def middle(problem, **values):
    x = problem.prior_transform(np.full(len(problem.names), 0.5))
    return np.array([values.get(name, own) for name, own in zip(problem.names, x, strict=True)])


def test_a_straddling_filter_is_kept_and_dimmed_through_its_curve():
    """Lyman α is at 680 nm: g lies blueward, and r's centre does but its red edge does not."""
    data, z = photometry(SEVEN), 4.4
    problem, bare = Problem(data, Jet(z)), Problem(data, Jet(z), lyman_cut=False)
    assert set(data.bands) - set(problem.data.bands) == {"g"}
    assert len(bare.data) == len(data)
    rows, x = data.table.drop_duplicates("band"), middle(problem)
    lost = (problem.log10_flux(rows, x) - bare.log10_flux(rows, x))[0]

    wavelength = np.arange(3000.0, 12000.0)
    for i, name in enumerate("griz"):
        curve, f_lambda = observate.Filter(f"sdss_{name}0"), 1 / wavelength
        dimmed = curve.ab_mag(wavelength, f_lambda * transmission(wavelength, z))
        expected = -0.4 * (dimmed - curve.ab_mag(wavelength, f_lambda))
        assert lost[i] == pytest.approx(expected, abs=0.02 if name == "g" else 0.005)
    assert lost[1] < -0.3
    assert (lost[-2:] == 0).all()  # radio and X-rays


def test_data_that_it_does_not_touch_keep_their_likelihood_exactly():
    problem, bare = (Problem(photometry(SEVEN), Jet(1.0), lyman_cut=cut) for cut in (True, False))
    assert problem.fingerprint() == bare.fingerprint()
    assert problem.log_likelihood(middle(problem)) == bare.log_likelihood(middle(bare))


@pytest.mark.parametrize("z", [0.3, 3.1, 4.77, 7.5])
def test_a_fitted_redshift_keeps_every_band_and_fits_the_dust(z):
    data = photometry(SEVEN)
    free = Problem(data, Jet(z=Uniform(0.1, 10)))
    assert len(free.data) == len(data)
    known = Problem(data, Jet(z) + Hydrogen(), lyman_cut=False, host=Host(A_V=0.2))
    x = middle(known)
    found = free.log10_flux(data.table, middle(free, z=z, host_A_V=0.2))
    expected = known.log10_flux(data.table, x)
    unabsorbed = Problem(data, Jet(z), lyman_cut=False, host=Host(A_V=0.2)).log10_flux(
        data.table, x
    )
    np.testing.assert_allclose(10 ** (found - unabsorbed), 10 ** (expected - unabsorbed), atol=3e-3)
    assert "host_A_V" in free.names
    assert "host_A_V" not in Problem(data, Jet(z=Uniform(0.1, 10)), host=Host()).names


@pytest.mark.parametrize("model", [Jet(4.4), Jet(4.4) + Hydrogen(22.5), Jet(Uniform(1, 8))])
def test_it_is_rebuilt_as_it_was_fitted(model):
    problem = Problem(photometry(SEVEN), model)
    again = Problem.from_settings(problem.data, problem.settings())
    assert again.fingerprint() == problem.fingerprint()
    assert again.data.notes == problem.data.notes


def test_settings_from_before_it_existed_rebuild_without_it():
    problem = Problem(photometry(SEVEN), Jet(4.4))
    old = {key: value for key, value in problem.settings().items() if key != "hydrogen"}
    assert "hydrogen" in problem.whole.label
    assert "hydrogen" not in Problem.from_settings(problem.data, old).whole.label


def test_a_column_must_be_a_logarithm():
    with pytest.raises(InputError, match="between 18 and 24"):
        Hydrogen(3e21)
